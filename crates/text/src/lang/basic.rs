//! Whisper's other languages. Each has its basic normaliser, and nothing that knows how the language sounds.

use std::path::Path;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use unicode_normalization::UnicodeNormalization;

use super::accent::Accent;
use super::front_end::FrontEnd;
use super::language::Language;
use super::passage;
use super::traced::{Traced, is_sign};
use super::{en, zh};
use crate::score::{ErrorUnit, Unit};
use crate::unicode::is_han;

/// What the name of each one's normaliser starts with.
pub const PREFIX: &str = "basic-";

const WITHOUT_SPACES: [&str; 7] = ["bo", "ja", "km", "lo", "my", "th", "yue"];
const WITH_HAN: [&str; 2] = ["ja", "yue"];

#[derive(Clone, Copy)]
pub struct Basic {
    code: &'static str,
    normaliser: &'static str,
}

macro_rules! languages {
    ($($code:ident)*) => {
        &[$(Basic { code: stringify!($code), normaliser: concat!("basic-", stringify!($code)) }),*]
    };
}

pub static ALL: &[Basic] = languages!(
    af am ar as az ba be bg bn bo br bs ca cs cy da de el es et eu fa fi fo fr gl gu ha haw he hi hr ht hu hy id is it ja
    jw ka kk km kn ko la lb ln lo lt lv mg mi mk ml mn mr ms mt my ne nl nn no oc pa pl ps pt ro ru sa sd si sk sl sn so
    sq sr su sv sw ta te tg th tk tl tr tt uk ur uz vi yi yo yue
);

impl Language for Basic {
    fn code(&self) -> &'static str {
        self.code
    }

    fn front_end(&self, accent: Accent, lexicon: Option<&Path>) -> Result<Box<dyn FrontEnd>> {
        accent.require_default(self.code)?;
        match lexicon {
            Some(path) => Err(Error::Input(message!("{:?} takes no lexicon, such as {}", self.code, path.display()))),
            None => Ok(Box::new(*self)),
        }
    }

    fn normaliser(&self) -> (&'static str, u32) {
        (self.normaliser, 1)
    }

    fn normalise(&self, text: &str, _: u32) -> Result<Vec<Unit>> {
        let plain = |cluster: &str, out: &mut Vec<char>| {
            out.extend(cluster.nfkc().map(|c| if is_sign(c) { ' ' } else { c }).flat_map(char::to_lowercase));
        };
        Ok(Traced::without_asides(text).map(plain).to_units(self.keeps_spaces()))
    }

    fn keeps_spaces(&self) -> bool {
        !WITHOUT_SPACES.contains(&self.code)
    }

    fn unit(&self) -> ErrorUnit {
        if self.keeps_spaces() { ErrorUnit::Word } else { ErrorUnit::Char }
    }

    fn is_language_of(&self, texts: &[String]) -> Option<bool> {
        let is = |other: &dyn Language| other.is_language_of(texts) == Some(true);
        (is(&en::English) || is(&zh::Mandarin) && !WITH_HAN.contains(&self.code)).then_some(false)
    }

    fn split_passage<'a>(&self, text: &'a str) -> Vec<&'a str> {
        // Most alphabets have a letter for each sound, as English has.
        let weight = |c: char| if is_han(c) || c.is_numeric() || !self.keeps_spaces() { 3 } else { 1 };
        passage::split(text, weight, |before| before.rsplit(' ').next().is_some_and(|word| word.chars().count() < 4))
    }
}

impl FrontEnd for Basic {
    fn seconds(&self, text: &str) -> Result<f64> {
        Ok(text.chars().count() as f64 / if self.keeps_spaces() { 15.0 } else { 7.0 })
    }
}

#[cfg(test)]
mod tests {
    use crate::score::{Norm, Score};

    #[test]
    fn it_counts_words_without_case_signs_or_asides_and_characters_where_there_are_no_spaces() {
        let [french, japanese] = ["basic-fr", "basic-ja@1"].map(|name| name.parse::<Norm>().unwrap());
        assert_eq!(french.text("L'Été (rires), c’est [bruit] ŒUF-3 !").unwrap(), "l été c est œuf 3");
        assert_eq!(Score::of("C'est l'été.", "c est l ete", french).unwrap(), Score::new(1, 4));
        assert_eq!(Score::of("今日は、ｶﾞｽ。", "今日 わガス", japanese).unwrap(), Score::new(1, 5));
    }
}
