//! A user's own readings, which override the dictionaries and the rules for numbers.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use mishear_base::error::Result;
use mishear_base::files;
use unicode_normalization::UnicodeNormalization;

use super::prepare::prepare;
use super::sentence::Sentence;
use super::syllable::Syllable;
use crate::lang::lexicon_file::{self, cells, is_header, no_entry};
use crate::unicode::is_han;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Said {
    /// One syllable for each character.
    Pinyin(Vec<Syllable>),
    /// Another text, to be read in the usual way.
    Text(String),
}

#[derive(Debug, Default)]
pub struct Lexicon {
    /// By what is written, as [`prepare`] leaves it.
    entries: BTreeMap<Vec<char>, Said>,
    longest: usize,
    /// The header line, if it has the form of an entry. It is never applied, but stored runs have it in their hash.
    header: Option<(Vec<char>, Said)>,
}

impl Lexicon {
    pub fn read(path: &Path) -> Result<Self> {
        lexicon_file::read(path, Self::parse)
    }

    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let mut lexicon = Self::default();
        let mut lines = lexicon_file::lines(text).peekable();
        if let Some((_, header)) =
            lines.next_if(|&(number, line)| is_header(number, line, &String::from_iter(prepare(line))))
        {
            lexicon.header = entry(header).ok();
        }
        for (number, line) in lines {
            let (written, said) = entry(line).map_err(|cause| format!("line {number}: {cause}"))?;
            lexicon.longest = lexicon.longest.max(written.len());
            if lexicon.entries.insert(written.clone(), said.clone()).is_some_and(|earlier| earlier != said) {
                return Err(format!("line {number}: {:?} already has another reading", String::from_iter(written)));
            }
        }
        if lexicon.entries.is_empty() { Err("it has no entries".into()) } else { Ok(lexicon) }
    }

    /// A hash of the entries, whatever their order and comments. `None` if there are none.
    pub fn sha256(&self) -> Option<String> {
        let line = |(written, said): (&Vec<char>, &Said)| match said {
            Said::Pinyin(syllables) => {
                let syllables: String = syllables.iter().map(Syllable::to_string).collect();
                format!("{}\t\t{syllables}\n", String::from_iter(written))
            }
            Said::Text(text) => format!("{}\t{text}\n", String::from_iter(written)),
        };
        let header = self.header.iter().map(|(written, said)| (written, said));
        let lines: BTreeMap<_, _> = header.chain(&self.entries).collect();
        (!lines.is_empty()).then(|| files::sha256(lines.into_iter().map(line).collect::<String>()))
    }

    /// Where its entries apply in a text, from the left. An entry for one character leaves the dictionary's words
    /// alone: one for 和 is not meant for 暖和.
    pub fn matches(&self, text: &[char]) -> Vec<(Range<usize>, &Said)> {
        let sentence = LazyCell::new(|| Sentence::new(text));
        let (mut matches, mut at) = (Vec::new(), 0);
        while at < text.len() {
            let applies =
                |&(length, _): &(usize, _)| length > 1 || !is_han(text[at]) || sentence.piece(at).entry.is_none();
            let found = self.find(text, at).filter(applies);
            matches.extend(found.map(|(length, said)| (at..at + length, said)));
            at += found.map_or(1, |(length, _)| length);
        }
        matches
    }

    /// The longest entry that starts at `text[at]`, and its length. None begins or ends inside an
    /// English word or a number.
    fn find(&self, text: &[char], at: usize) -> Option<(usize, &Said)> {
        let cuts = |at: usize| {
            let pair = at.checked_sub(1).and_then(|before| text.get(before..=at)).unwrap_or(&[' ']);
            pair.iter().all(char::is_ascii_alphabetic) || pair.iter().all(char::is_ascii_digit)
        };
        let ends = (at + 1..=text.len().min(at + self.longest)).rev().filter(|&end| !cuts(at) && !cuts(end));
        ends.into_iter().find_map(|end| Some((end - at, self.entries.get(&text[at..end])?)))
    }
}

fn entry(line: &str) -> Result<(Vec<char>, Said), String> {
    let (written, said) = cells(line)?;
    let written = Some(prepare(written)).filter(|written| !written.is_empty()).ok_or_else(|| no_entry(line))?;
    // K7 is a text, and Ji2 a syllable.
    let is_toned = |part: &str| {
        let has_number = part.ends_with(|c: char| c.is_ascii_digit()) && part.contains(char::is_lowercase);
        !part.contains(is_han) && (has_number || part.nfc().any(|c| c.is_lowercase() && !c.is_ascii()))
    };
    let syllable = |part: &str| {
        let syllable = Syllable::parse(&part.to_lowercase().replace("u:", "v")).filter(Syllable::exists);
        syllable.ok_or_else(|| format!("{part:?} is not a syllable of pinyin"))
    };
    let syllables: Result<Vec<_>, _> = said.split_whitespace().map(syllable).collect();
    let left = String::from_iter(&written);
    if said.chars().all(is_han) && left.split(' ').all(|part| is_toned(part) && syllable(part).is_ok()) {
        return Err(format!("{line:?} has its pinyin first; the word comes first"));
    }
    let is_bare = |syllables: &Vec<_>| syllables.len() == written.len() && !said.contains(char::is_uppercase);
    let syllables = match (written.iter().all(|&c| is_han(c)), said.split_whitespace().any(is_toned)) {
        (true, true) => syllables?,
        (true, false) if syllables.as_ref().is_ok_and(is_bare) => {
            return Err(format!("{said:?} has no tones; write them as numbers, with 5 for the neutral tone"));
        }
        _ => return Ok((written, Said::Text(said.into()))),
    };
    if syllables.len() != written.len() {
        return Err(format!("{line:?} has {} characters but {} syllables", written.len(), syllables.len()));
    }
    Ok((written, Said::Pinyin(syllables)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_line_is_refused_with_its_number_and_cause() {
        let cases = [
            ("# note\n銀行", "line 2: \"銀行\" is not a word and its reading"),
            ("銀行\tyin2", "2 characters but 1 syllables"),
            ("銀行\tyin2 hagn2", "\"hagn2\" is not a syllable"),
            ("銀行\tyin2 hang7", "\"hang7\" is not a syllable"),
            ("銀行\tyin2hang2", "\"yin2hang2\" is not a syllable"),
            ("行=xing2\n行=hang2", "line 2: \"行\" already has another reading"),
            ("銀行=yin hang", "has no tones"),
            ("yin2 hang2=銀行", "the word comes first"),
            ("# only a note", "no entries"),
        ];
        for (text, cause) in cases {
            let error = Lexicon::parse(text).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn a_header_is_no_entry_but_a_first_entry_is() {
        let count = |first: &str| Lexicon::parse(&format!("# note\n{first}\n行=hang2")).map(|all| all.entries.len());
        let headers = "word\treading|Word = Pinyin|\"TERM\"\t\"Pronunciation\"|written_form\tspoken_form|from=to|key=value|\
            text\tsay as|Brand\tReadings|詞\t讀音|詞彙＝拼音|词语\t读音|原文\t替換文字|地名\t唸法|詞語\tpinyin|word\t讀音|\
            詞 (word)\t拼音 (pinyin)|ｗｏｒｄ\tｒｅａｄｉｎｇ|pinyin\tword";
        let entries = "Uni\t優|Word\t沃德|Text=文字|Reading=閱讀|pinyin=拼音|詞\tci2|拼音\tpin1 yin1|2=to|Key=鑰匙|iPhone=愛瘋|\
            哀鳳=i phone|名古屋=Nagoya|原价=原價|字節=位元組";
        let wrong = |lines: &'static str, right| lines.split('|').filter(move |line| count(line) != Ok(right));
        assert_eq!(wrong(headers, 1).chain(wrong(entries, 2)).collect::<Vec<_>>(), [""; 0]);
        assert_eq!(Lexicon::parse("word=reading\nword=reading").unwrap().entries.len(), 1);
        assert!(Lexicon::parse("word\treading").unwrap_err().contains("no entries"));
    }

    #[test]
    fn a_header_stays_in_the_hash_that_stored_runs_have() {
        let hash = Lexicon::parse("word\treading\nUni\t優").unwrap().sha256();
        assert_eq!(hash, Some(files::sha256("Uni\t優\nword\treading\n")));
    }

    #[test]
    fn only_the_entries_decide_the_hash() {
        let hash = |text| Lexicon::parse(text).unwrap().sha256();
        assert_eq!(hash("行\tháng\nK7\tK七"), hash("# note\r\nＫ７ = K七\r\n行=Hang2\r\n"));
        assert_eq!(hash("行=hang2"), hash("\"行\"\t\"hang2\""));
        assert_eq!(hash("行=hang2"), hash("行=ha\u{301}ng"));
        assert_ne!(hash("行=hang2"), hash("行=xing2"));
    }
}
