//! English as a [`Language`].

use std::path::Path;

use mishear_base::error::Result;

use super::dictionary::Dialect;
use super::front_end::Reader;
use super::words::is_function_word;
use super::{abbreviations, mergers, normaliser, sound};
use crate::lang::{Accent, FrontEnd, Language, Merger, passage};
use crate::score::cause::Cause;
use crate::score::{ErrorUnit, Unit};
use crate::unicode::{is_han, is_latin};

/// It is not taken from the corpus, so that a take depends on no other row.
const BABBLE: [&str; 8] = [
    "we made a huge pot of soup last night and everybody said it was far too salty so today I am adding more water",
    "they say it will turn cold next week so remember to get the thick coats and blankets out and give them an airing",
    "the ending of that film took me completely by surprise and my sister and I were still arguing about it at midnight",
    "our teacher wants us to give a talk in groups but so far we have not even managed to agree on a subject",
    "fruit has gone up a lot lately although my mother thinks the peaches should be cheaper once the summer comes",
    "they were behind for the whole first half and then scored three times in the last few minutes to win the match",
    "the office is changing over to a new system next year so every department has to send two people on a course",
    "our neighbours have been digging up their garden since the spring and nobody can work out what they are building",
];

/// Phrases from the subtitles that Whisper learnt on, as `english` spells them.
const CREDITS: [&str; 11] = [
    "thanks for watching",
    "thank you for watching",
    "please subscribe",
    "like and subscribe",
    "subscribe to my channel",
    "see you in the next video",
    "see you next time",
    "subtitles by",
    "captions by",
    "transcribed by",
    "amara org",
];

const CAUSES: [Cause; 6] =
    [Cause::Homophone, Cause::NearSound, Cause::WordBoundary, Cause::Inflection, Cause::FunctionWord, Cause::Other];

/// Fewer words than this tell nothing of which language they are in.
const FEWEST_WORDS: usize = 8;

/// English, American or British.
pub struct English;

impl English {
    pub const CODE: &str = "en";
}

impl Language for English {
    fn code(&self) -> &'static str {
        Self::CODE
    }

    fn front_end(&self, accent: Accent, lexicon: Option<&Path>) -> Result<Box<dyn FrontEnd>> {
        accent.require_default(Self::CODE)?;
        Ok(Box::new(Reader::new(lexicon)?))
    }

    fn normaliser(&self) -> (&'static str, u32) {
        ("english", 1)
    }

    fn normalise(&self, text: &str, _: u32) -> Result<Vec<Unit>> {
        normaliser::apply(text)
    }

    fn keeps_spaces(&self) -> bool {
        true
    }

    fn unit(&self) -> ErrorUnit {
        ErrorUnit::Word
    }

    fn is_language_of(&self, texts: &[String]) -> Option<bool> {
        let letters = || texts.iter().flat_map(|text| text.chars()).filter(|c| c.is_alphabetic());
        let others: usize = letters().filter(|&c| !is_latin(c)).map(|c| if is_han(c) { 3 } else { 1 }).sum();
        if others > letters().filter(|&c| is_latin(c)).count() {
            return Some(false);
        }
        let words = texts.iter().flat_map(|text| text.split(|c: char| !c.is_alphabetic()));
        // A name is in no language, and any language has short words that English has too.
        let is_name = |word: &str| word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
        let words = Vec::from_iter(words.filter(|word| word.len() > 2 && !is_name(word)).map(str::to_lowercase));
        let share =
            |is_it: fn(&str) -> bool| words.iter().filter(|word| is_it(word)).count() as f64 / words.len() as f64;
        match words.len() {
            ..FEWEST_WORDS => None,
            _ if share(is_function_word) > 0.2 => Some(true),
            _ => Some(share(|word| Dialect::American.look_up(word).is_some()))
                .filter(|known| !(0.55..0.85).contains(known))
                .map(|known| known > 0.55),
        }
    }

    fn causes(&self) -> &'static [Cause] {
        &CAUSES
    }

    fn sound_distance(&self, said: &str, heard: &str, _: u32) -> Result<Cause> {
        Ok(sound::cause(said, heard))
    }

    fn is_same_but_for_boundaries(&self, said: &[String], heard: &[String]) -> bool {
        sound::is_cut_otherwise(said, heard)
    }

    fn split_passage<'a>(&self, text: &'a str) -> Vec<&'a str> {
        passage::split(text, |c| if c.is_ascii_digit() { 4 } else { 1 }, abbreviations::ends_in_one)
    }

    fn babble(&self) -> &'static [&'static str] {
        &BABBLE
    }

    fn mergers(&self) -> &'static [Merger] {
        &mergers::ALL
    }

    fn hallucinations(&self) -> &'static [&'static str] {
        &CREDITS
    }

    fn lone_hallucinations(&self) -> &'static [&'static str] {
        &["you", "thank you", "thank you very much", "bye", "the end"]
    }
}
