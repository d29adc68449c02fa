//! A user's own readings of English words: other words to say, or sounds between slashes.

use std::collections::BTreeMap;
use std::ops::Range;

use mishear_base::files;

use super::expressions::prepare;
use super::sound::VOWELS;
use crate::lang::lexicon_file::{cells, is_header, lines};

/// From the International Phonetic Alphabet to Kokoro's, in order.
#[rustfmt::skip]
const FROM_IPA: [(&str, &str); 19] = [
    ("\u{361}", ""), (".", ""), ("'", "ˈ"), (":", "ː"), ("eɪ", "A"), ("aɪ", "I"), ("oʊ", "O"), ("əʊ", "Q"), ("aʊ", "W"),
    ("ɔɪ", "Y"), ("tʃ", "ʧ"), ("dʒ", "ʤ"), ("ɚ", "əɹ"), ("ɝ", "ɜɹ"), ("r", "ɹ"), ("g", "ɡ"), ("e", "ɛ"), ("o", "O"), ("ɫ", "l"),
];
const OTHER_SOUNDS: &str = "bdfhjklmnpstvwzðŋɡɹɾʃʒʤʧθʔTˈˌː ";
const LONGEST_SOUNDS: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub enum Said {
    Sounds(String),
    /// To be read in the usual way.
    Text(String),
}

/// By what is written. One in lower case is for any case.
#[derive(Default)]
pub struct Lexicon(BTreeMap<String, Said>);

impl Lexicon {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (mut entries, mut lines) = (BTreeMap::new(), lines(text).peekable());
        lines.next_if(|&(number, line)| is_header(number, line, line));
        for (number, line) in lines {
            let entry = cells(line).and_then(|(written, said)| Ok((prepare(written), reading(said)?)));
            let (written, said) = entry.map_err(|cause| format!("line {number}: {cause}"))?;
            if entries.insert(written.clone(), said.clone()).is_some_and(|earlier| earlier != said) {
                return Err(format!("line {number}: {written:?} already has another reading"));
            }
        }
        if entries.is_empty() { Err("it has no entries".into()) } else { Ok(Self(entries)) }
    }

    /// A hash of the entries, whatever their order and comments. `None` if there are none.
    pub fn sha256(&self) -> Option<String> {
        let line = |(written, said): (&String, &Said)| match said {
            Said::Sounds(sounds) => format!("{written}\t\t{sounds}\n"),
            Said::Text(text) => format!("{written}\t{text}\n"),
        };
        (!self.0.is_empty()).then(|| files::sha256(self.0.iter().map(line).collect::<String>()))
    }

    /// Where its entries apply, from the left: the longest, and none inside a word.
    pub fn matches(&self, text: &str) -> Vec<(Range<usize>, &Said)> {
        let is_edge = |&at: &usize| {
            !(text[..at].ends_with(char::is_alphanumeric) && text[at..].starts_with(char::is_alphanumeric))
        };
        let places = text.char_indices().map(|(at, _)| at).chain([text.len()]);
        let edges = Vec::from_iter(places.take_while(|_| !self.0.is_empty()).filter(is_edge));
        let (mut found, mut done) = (Vec::new(), 0);
        for (index, &start) in edges.iter().enumerate() {
            let forms = |end: usize| [prepare(&text[start..end]), prepare(&text[start..end]).to_lowercase()];
            let begins_one =
                |form: &String| self.0.range::<String, _>(form..).next().is_some_and(|(own, _)| own.starts_with(form));
            let ends = edges[index + 1..].iter().take_while(|&&end| start >= done && forms(end).iter().any(begins_one));
            if let Some((end, said)) =
                ends.filter_map(|&end| Some((end, forms(end).iter().find_map(|form| self.0.get(form))?))).last()
            {
                found.push((start..end, said));
                done = end;
            }
        }
        found
    }
}

fn reading(said: &str) -> Result<Said, String> {
    let Some(written) = said.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        return match said
            .chars()
            .find(|&c| !c.is_ascii() && c != 'æ' && (VOWELS.contains(c) || OTHER_SOUNDS.contains(c)))
        {
            Some(_) => Err(format!("{said:?} looks like sounds; put them between slashes")),
            None => Ok(Said::Text(said.into())),
        };
    };
    let (mut sounds, mut stress) = (String::new(), None);
    for sound in FROM_IPA.iter().fold(written.trim().to_owned(), |sounds, (ipa, own)| sounds.replace(ipa, own)).chars()
    {
        match sound {
            // Kokoro has it just before the vowel, and not before the syllable.
            'ˈ' | 'ˌ' => stress = Some(sound),
            _ if VOWELS.contains(sound) => sounds.extend(stress.take().into_iter().chain([sound])),
            _ if OTHER_SOUNDS.contains(sound) => sounds.push(sound),
            _ => return Err(format!("{sound:?} in {said:?} is not a sound of English")),
        }
    }
    match sounds.chars().count() {
        1..=LONGEST_SOUNDS => Ok(Said::Sounds(sounds)),
        _ => Err(format!("a reading must have from 1 to {LONGEST_SOUNDS} sounds")),
    }
}
