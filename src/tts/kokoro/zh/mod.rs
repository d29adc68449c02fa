//! Kokoro's front end for Mandarin.

mod english;
mod phonemes;
mod slips;

use std::any::Any;

use mishear_base::error::{Error, Result};
use mishear_text::lang::FrontEnd;
use mishear_text::lang::zh::{self, G2p, Mandarin, Token, mergers};

use super::phonemiser::Phonemiser;
use crate::tts::{Manner, Spoken};

pub struct Pinyin;

impl Phonemiser for Pinyin {
    fn language(&self) -> &'static str {
        Mandarin::CODE
    }

    fn version(&self) -> u32 {
        zh::VERSION
    }

    fn spell(&self, text: &str, front_end: &dyn FrontEnd, manner: &Manner) -> Result<Spoken> {
        let tokens = merged(g2p(front_end)?.read_aloud(text)?, &manner.mergers);
        phonemes::spell(&slips::make(tokens.collect(), manner), manner)
    }

    fn show_readings(&self, line: &str, front_end: &dyn FrontEnd, mergers: &[String]) -> Result<String> {
        let tokens = merged(g2p(front_end)?.read(line)?, mergers);
        Ok(show(tokens.filter(|token| !matches!(token, Token::Latin(_) | Token::Pause(_)))))
    }

    fn show_sounds(&self, line: &str, front_end: &dyn FrontEnd, mergers: &[String]) -> Result<String> {
        Ok(show(merged(g2p(front_end)?.read_aloud(line)?, mergers)))
    }
}

fn g2p(front_end: &dyn FrontEnd) -> Result<&G2p> {
    (front_end as &dyn Any).downcast_ref().ok_or_else(|| Error::input("this voice speaks only Mandarin"))
}

fn merged(tokens: Vec<Token>, names: &[String]) -> impl Iterator<Item = Token> {
    tokens.into_iter().map(|mut token| {
        if let Token::Word(word) = &mut token {
            word.iter_mut().for_each(|(_, syllable)| mergers::apply(syllable, names));
        }
        token
    })
}

fn show(tokens: impl Iterator<Item = Token>) -> String {
    let mut items = Vec::new();
    for token in tokens {
        match token {
            Token::Word(word) => items.extend(word.iter().map(|(c, syllable)| format!("{c}/{syllable}"))),
            Token::Unspoken(c) => tracing::warn!("{c:?} cannot be spoken"),
            Token::Guess(written) => tracing::warn!("the reading of {written:?} is a guess"),
            Token::Latin(letters) => items.push(format!("{letters}/{}", english::read(&letters).words.join("-"))),
            Token::Pause(mark) => items.push(mark.into()),
        }
    }
    items.join(" ")
}
