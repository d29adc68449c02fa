//! A text as it is said: its characters without punctuation, with their sounds and their words.

use std::cell::RefCell;
use std::ops::Range;

use mishear_base::error::Result;
use mishear_text::lang::zh::numbers::DIGITS;
use mishear_text::lang::zh::{JIEBA, Script, read_word};
use mishear_text::score::{Norm, Unit};
use mishear_text::unicode::is_han;
use rustc_hash::FxHashMap;

use super::vocabulary::{Sound, Vocabulary};
use crate::simulate::counts::Context;
use crate::simulate::example::{self, Tokens};

pub type Example<'a> = example::Example<Text<'a>>;

pub struct Token {
    /// In Simplified script. A number is spelt out, so 15 is two tokens.
    pub c: char,
    pub sound: Option<&'static Sound>,
    /// The bytes that it was written with.
    pub source: Range<usize>,
    /// Whether a mark or a space, or the start of the text, comes before it.
    pub follows_gap: bool,
    pub starts_word: bool,
    pub word_length: usize,
}

pub struct Text<'a> {
    pub written: &'a str,
    pub tokens: Vec<Token>,
}

impl<'a> Text<'a> {
    pub fn new(written: &'a str) -> Result<Self> {
        Ok(Self::of_units(written, &Norm::Standard2.apply(written)?))
    }

    pub fn of_units(written: &'a str, units: &[Unit]) -> Self {
        let (vocabulary, mut end) = (Vocabulary::shared(), None);
        let token = |Unit { c, source }: &Unit| {
            // The normaliser counts 兩 as 二, which it does not sound like.
            let own = written[source.clone()].chars().next().filter(|&own| *c == '二' && is_han(own));
            let c = own.map(|own| Script::shared().fold_alone(own)).filter(|&own| own == '两').unwrap_or(*c);
            // An alignment may leave a misheard number in digits.
            let c = c.to_digit(10).map_or(c, |digit| DIGITS[digit as usize]);
            let follows_gap = end.replace(source.end).is_none_or(|end| end < source.start);
            let sound = vocabulary.sounds(c).next();
            Token { c, sound, source: source.clone(), follows_gap, starts_word: true, word_length: 1 }
        };
        let mut tokens = Vec::from_iter(units.iter().map(token));
        tokens.chunk_by_mut(|_, next| !next.follows_gap).for_each(find_words);
        Self { written, tokens }
    }

    /// The tokens on each side of this one, where no gap parts them.
    pub fn neighbours(&self, at: usize) -> [Option<&Token>; 2] {
        let left = (!self.tokens[at].follows_gap).then(|| &self.tokens[at - 1]);
        [left, self.tokens.get(at + 1).filter(|next| !next.follows_gap)]
    }

    /// What is written before this token, or after the last. Empty where two tokens share their source.
    pub fn gap(&self, at: usize) -> &'a str {
        let start = at.checked_sub(1).map_or(0, |before| self.tokens[before].source.end);
        let end = self.tokens.get(at).map_or(self.written.len(), |token| token.source.start);
        self.written.get(start..end).unwrap_or_default()
    }

    pub fn source(&self, token: &Token) -> &'a str {
        &self.written[token.source.clone()]
    }

    /// Whether a token is a Han character that was written with digits or a sign.
    pub fn is_spelt_out(&self, token: &Token) -> bool {
        is_han(token.c) && !self.source(token).chars().all(is_han)
    }
}

impl Tokens for Text<'_> {
    type Token = char;

    fn written(&self) -> &str {
        self.written
    }

    fn token(&self, at: usize) -> char {
        self.tokens[at].c
    }

    fn start(&self, at: usize) -> usize {
        self.tokens[at].source.start
    }

    fn link(&self, at: usize) -> Option<usize> {
        (!self.tokens[at].follows_gap).then_some(usize::from(self.tokens[at].starts_word))
    }

    /// Its class is its syllable.
    fn contexts(&self, at: usize) -> [Context<char>; 4] {
        let Token { c, sound, .. } = self.tokens[at];
        let [left, right] = self.neighbours(at).map(|token| token.map_or(' ', |token| token.c));
        let syllable = Context::Class(sound.map_or(0, |sound| sound.syllable));
        [syllable, Context::Token(c), Context::Left(left, c), Context::Right(c, right)]
    }
}

fn find_words(clause: &mut [Token]) {
    let text = String::from_iter(clause.iter().map(|token| token.c));
    for found in JIEBA.cut(&text, false) {
        let word = &mut clause[found.start..found.end];
        for (index, token) in word.iter_mut().enumerate() {
            (token.starts_word, token.word_length) = (index == 0, found.end - found.start);
        }
        if word.len() > 1 && word.iter().any(|token| Vocabulary::shared().character(token.c).is_polyphone()) {
            read_polyphones(found.word, word);
        }
    }
}

fn read_polyphones(written: &str, word: &mut [Token]) {
    thread_local! {
        static KNOWN: RefCell<FxHashMap<String, Vec<Option<&'static Sound>>>> = RefCell::default();
    }
    let vocabulary = Vocabulary::shared();
    KNOWN.with_borrow_mut(|known| {
        if !known.contains_key(written) {
            let syllables = read_word(written).unwrap_or_default();
            known.insert(written.into(), syllables.iter().map(|syllable| vocabulary.sound(syllable)).collect());
        }
        for (token, sound) in word.iter_mut().zip(&known[written]) {
            token.sound = sound.filter(|_| vocabulary.character(token.c).is_polyphone()).or(token.sound);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_spelt_out_and_a_polyphone_is_read_by_its_word() {
        let text = Text::new("兩家銀行，行走15步").unwrap();
        assert_eq!(String::from_iter(text.tokens.iter().map(|token| token.c)), "两家银行行走十五步");
        let syllable = |c| Vocabulary::shared().sounds(c).next().unwrap().syllable;
        assert_eq!([3, 4].map(|at| text.tokens[at].sound.unwrap().syllable), ['航', '形'].map(syllable));
        assert_eq!([4, 7].map(|at| text.gap(at)), ["，", ""]);
    }
}
