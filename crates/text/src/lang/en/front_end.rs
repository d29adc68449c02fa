//! From English text to the sounds of its words.
//!
//! A user's lexicon comes first. Then expressions become words, and each word that the dictionary lacks is given its
//! sounds. misaki's rules read the sentence that is left, choosing each word's reading by its part of speech.

use std::path::Path;
use std::sync::LazyLock;

use mishear_base::error::{Error, Result};
use mishear_base::pattern;
use regex::Regex;

use super::analogy::Analogy;
use super::dictionary::Dialect;
use super::expressions::{prepare, spell_out};
use super::lexicon::{Lexicon, Said};
use crate::lang::{FrontEnd, lexicon_file};
use crate::score::unit::is_content;

const CHARACTERS_A_SECOND: f64 = 14.0;
const PAUSES: &str = ",.!?;:";
/// A longer run of letters is read in pieces.
const LONGEST_WORD: usize = 24;

/// A word as it is said.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Word {
    /// Its spelling, once numbers and abbreviations are written out.
    pub written: String,
    /// In misaki's alphabet.
    pub sounds: String,
    /// The mark of a pause after it, or nothing.
    pub marks: String,
}

/// A text as it is said.
#[derive(Debug, Default)]
pub struct Reading {
    /// Its words.
    pub words: Vec<Word>,
    /// Characters that have no sound.
    pub unspoken: Vec<char>,
    /// What looks like a word, and is said letter by letter.
    pub spelled_out: Vec<String>,
    /// Words that are sounded out from their spelling, and expressions that have another likely reading.
    pub guessed: Vec<String>,
}

/// English's front end.
#[derive(Default)]
pub struct Reader {
    lexicon: Lexicon,
}

impl Reader {
    pub(super) fn new(lexicon: Option<&Path>) -> Result<Self> {
        Ok(Self {
            lexicon: lexicon.map(|path| lexicon_file::read(path, Lexicon::parse)).transpose()?.unwrap_or_default(),
        })
    }

    /// The last word always has a mark, so that the voice ends its sentence.
    pub fn read(&self, text: &str, dialect: Dialect) -> Result<Reading> {
        // Capitals are initials only beside lower case.
        let is_shouted =
            !text.contains(char::is_lowercase) && text.split_whitespace().filter(|word| word.len() > 1).count() > 2;
        let mut sentence = Sentence { dialect, is_shouted, reading: Reading::default() };
        let (mut plain, mut end) = (String::new(), 0);
        for (bytes, said) in self.lexicon.matches(text) {
            plain += &text[end..bytes.start];
            end = bytes.end;
            match said {
                Said::Text(other) => plain += other,
                Said::Sounds(sounds) => {
                    sentence.add_text(&std::mem::take(&mut plain));
                    let ending = ["'s", "’s"].into_iter().find(|ending| text[end..].starts_with(ending));
                    end += ending.map_or(0, str::len);
                    sentence.add_sounds(&prepare(&text[bytes]), sounds, ending.is_some());
                }
            }
        }
        sentence.add_text(&(plain + &text[end..]));
        sentence.read()
    }
}

impl FrontEnd for Reader {
    fn lexicon_sha256(&self) -> Option<String> {
        self.lexicon.sha256()
    }

    fn respell(&self, text: &str) -> (String, bool) {
        let (mut respelt, mut has_sounds) = (text.to_owned(), false);
        for (bytes, said) in self.lexicon.matches(text).into_iter().rev() {
            match said {
                Said::Text(other) => respelt.replace_range(bytes, other),
                Said::Sounds(_) => has_sounds = true,
            }
        }
        (respelt, has_sounds)
    }

    fn seconds(&self, text: &str) -> Result<f64> {
        Ok(spell_out(&prepare(text), Dialect::American, &mut Vec::new()).len() as f64 / CHARACTERS_A_SECOND + 0.5)
    }
}

struct Sentence {
    dialect: Dialect,
    is_shouted: bool,
    /// The words that misaki is to read have no sounds yet.
    reading: Reading,
}

impl Sentence {
    fn add_text(&mut self, text: &str) {
        /// Initials, a word, a pause, or any other character.
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
            let initials = r"\b(?:[A-Za-z]\.)+[A-Za-z]\b\.?|\b[A-HJ-Za-z]\.(?: [A-Za-z]\.)*(?: |$)";
            pattern(&format!(r"({initials})|([A-Za-z]+(?:['-][A-Za-z]+)*)|([{PAUSES}()\[\]–—]|--| - |\n)|\S"))
        });
        let text = if self.is_shouted { text.to_lowercase() } else { text.into() };
        let spoken = spell_out(&prepare(&text), self.dialect, &mut self.reading.guessed);
        for found in TOKEN.captures_iter(&spoken) {
            let token = &found[0];
            match (1..=3).find(|&group| found.get(group).is_some()) {
                Some(1) => self.add_letters(token, false),
                Some(2) => self.add_word(token),
                Some(_) => self.add_pause(if PAUSES.contains(token) { token } else { "," }),
                None => self.reading.unspoken.extend(token.chars().filter(|&c| is_content(c))),
            }
        }
    }

    /// Any other mark takes the place of a comma.
    fn add_pause(&mut self, mark: &str) {
        if let Some(word) = self.reading.words.last_mut().filter(|word| matches!(&*word.marks, "" | ",")) {
            word.marks = mark.into();
        }
    }

    fn add(&mut self, written: &str, sounds: &str) {
        self.reading.words.push(Word { written: written.into(), sounds: sounds.into(), marks: String::new() });
    }

    fn add_sounds(&mut self, written: &str, sounds: &str, has_s: bool) {
        match has_s {
            true => self.add(&format!("{written}'s"), &self.dialect.rules().lexicon.append_s(sounds)),
            false => self.add(written, sounds),
        }
    }

    fn add_letters(&mut self, written: &str, has_s: bool) {
        let letters = Vec::from_iter(written.to_uppercase().chars().filter(char::is_ascii_alphabetic));
        for letters in letters.chunks(LONGEST_WORD / 2) {
            let dotted = String::from_iter(letters.iter().flat_map(|&letter| [letter, '.']));
            let sounds = self.dialect.look_up(if letters.len() > 1 { &dotted } else { &dotted[..1] });
            self.add_sounds(&String::from_iter(letters), &sounds.unwrap_or_default(), has_s);
        }
    }

    fn add_word(&mut self, word: &str) {
        let (stem, has_s) = word.strip_suffix("'s").map_or((word, false), |stem| (stem, true));
        let (dialect, letters) = (self.dialect, stem.as_bytes());
        let is_listed = |word: &str| !dialect.readings(word).is_empty();
        // misaki spells out any that it lacks, as in PDF, PDFs and iOS.
        let is_capitals = letters.len() > 1 && !stem[1..].contains(char::is_lowercase);
        let case_change =
            (1..letters.len()).find(|&at| letters[at - 1].is_ascii_lowercase() && letters[at].is_ascii_uppercase());
        let is_known = match is_capitals {
            true => is_listed(stem) || dialect.look_up(&stem.to_lowercase()).is_some(),
            false => dialect.look_up(word).is_some(),
        };
        if word == "i" {
            self.add("I", "");
        } else if is_known && word.len() <= 2 * LONGEST_WORD {
            self.add(word, "");
        } else if word.contains('-') {
            word.split('-').for_each(|part| self.add_word(part));
        } else if word.len() > LONGEST_WORD {
            let pieces = word.as_bytes().chunks(LONGEST_WORD).map(String::from_utf8_lossy);
            pieces.for_each(|piece| self.add_word(&piece));
        } else if let Some(at) = case_change.filter(|&at| !matches!(&stem[..at], "Mc" | "Mac")) {
            self.add_word(&word[..at]);
            self.add_word(&word[at..]);
        } else if letters.len() > 1 && is_listed(&stem.to_uppercase()) {
            self.add_sounds(stem, &dialect.look_up(&stem.to_uppercase()).unwrap_or_default(), has_s);
        } else if can_be_said(stem, is_capitals) {
            self.reading.guessed.push(stem.into());
            self.add_sounds(stem, &Analogy::of(dialect).guess(stem), has_s);
        } else {
            self.reading.spelled_out.extend((!is_capitals).then(|| stem.into()));
            self.add_letters(stem, has_s);
        }
    }

    fn read(mut self) -> Result<Reading> {
        self.add_pause(".");
        let (rules, words) = (self.dialect.rules(), &mut self.reading.words);
        // A word that has its sounds still decides how its neighbours are read.
        let marked_up =
            |Word { written, sounds, marks }: &Word| match written.replace(|c: char| !c.is_ascii_alphabetic(), "") {
                _ if sounds.is_empty() => format!("{written}{marks}"),
                letters => format!("[{}](/{sounds}/){marks}", if letters.is_empty() { "it" } else { &letters }),
            };
        let tokens = rules.g2p(&Vec::from_iter(words.iter().map(marked_up)).join(" "));
        let tokens = tokens.map_err(|cause| Error::Take(format!("the text cannot be read aloud: {cause}")))?.1;
        let of_each = tokens.split_inclusive(|token| !token.whitespace.is_empty());
        for (word, tokens) in words.iter_mut().zip(of_each).filter(|(word, _)| word.sounds.is_empty()) {
            let sounds = tokens.iter().filter_map(|token| token.phonemes.as_deref()).flat_map(str::chars);
            word.sounds = sounds.filter(|&c| !PAUSES.contains(c)).collect();
            // The tagger can take a word for a mark, or for a part of speech that it has no reading as.
            if word.sounds.is_empty() || word.sounds.contains(&rules.unk) {
                word.sounds = self
                    .dialect
                    .look_up(&word.written)
                    .unwrap_or_else(|| Analogy::of(self.dialect).guess(&word.written));
            }
        }
        // The dictionaries have a flap and a glottal stop, which Kokoro learnt as these.
        words.iter_mut().for_each(|word| word.sounds = word.sounds.replace('ɾ', "T").replace('ʔ', "t"));
        Ok(self.reading)
    }
}

/// Whether an unknown word is said as a word, and not by its letters.
fn can_be_said(word: &str, is_capitals: bool) -> bool {
    let letters =
        Vec::from_iter(word.bytes().filter(u8::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase()));
    let is_vowel = |letter: &u8| b"aeiouy".contains(letter);
    let most_consonants = letters.split(is_vowel).map(<[u8]>::len).max().unwrap_or_default();
    match letters.len() {
        _ if !letters.iter().any(is_vowel) => false,
        ..5 if is_capitals => false,
        _ if is_capitals => most_consonants <= 2,
        ..4 => most_consonants < 2 || word.starts_with(char::is_uppercase),
        _ => most_consonants <= 5,
    }
}

#[cfg(test)]
mod tests;
