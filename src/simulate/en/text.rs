//! A text as the words that are counted.

use std::ops::Range;

use mishear_base::error::Result;
use mishear_text::lang::en::English;
use mishear_text::lang::en::words::is_function_word;
use mishear_text::score::{Norm, Unit};

use crate::simulate::counts::Context;
use crate::simulate::example::{self, Tokens};

pub type Example<'a> = example::Example<Text<'a>>;

pub struct Word {
    /// As the normaliser spells it.
    pub counted: String,
    /// The bytes that it was written with. The two words of won't share theirs.
    pub source: Range<usize>,
}

pub struct Text<'a> {
    pub written: &'a str,
    pub words: Vec<Word>,
}

pub fn norm() -> Norm {
    Norm::newest(&English)
}

pub fn is_number(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit())
}

impl<'a> Text<'a> {
    pub fn new(written: &'a str) -> Result<Self> {
        let word = |units: &[Unit]| {
            Some(Word { counted: Unit::join(units), source: units.first()?.source.start..units.last()?.source.end })
        };
        Ok(Self { written, words: norm().apply(written)?.split(|unit| unit.c == ' ').filter_map(word).collect() })
    }

    pub fn source(&self, at: usize) -> &'a str {
        &self.written[self.words[at].source.clone()]
    }

    /// What is written before this word, or after the last.
    pub fn gap(&self, at: usize) -> &'a str {
        let start = at.checked_sub(1).map_or(0, |before| self.words[before].source.end);
        self.written
            .get(start..self.words.get(at).map_or(self.written.len(), |word| word.source.start))
            .unwrap_or_default()
    }
}

impl Tokens for Text<'_> {
    type Token = String;

    fn written(&self) -> &str {
        self.written
    }

    fn token(&self, at: usize) -> String {
        self.words[at].counted.clone()
    }

    fn start(&self, at: usize) -> usize {
        self.words[at].source.start
    }

    fn link(&self, at: usize) -> Option<usize> {
        (at > 0 && !self.gap(at).contains([',', '.', ';', ':', '!', '?']))
            .then(|| usize::from(self.gap(at).contains(' ')))
    }

    /// Its class is that of function words, of numbers, or of the others of about its length.
    fn contexts(&self, at: usize) -> [Context<String>; 4] {
        let word = || self.token(at);
        let class = match &*self.words[at].counted {
            word if is_function_word(word) => 0,
            word if is_number(word) => 1,
            word => 2 + word.len().min(8) as u32 / 2,
        };
        let [left, right] = [at.wrapping_sub(1), at + 1]
            .map(|at| self.words.get(at).map(|word| word.counted.clone()).unwrap_or_default());
        [Context::Class(class), Context::Token(word()), Context::Left(left, word()), Context::Right(word(), right)]
    }
}
