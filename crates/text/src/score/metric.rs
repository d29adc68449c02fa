//! What an error rate counts: a normaliser, and a unit.

use std::fmt;
use std::str::FromStr;

use mishear_base::error::{Error, Result};
use mishear_base::message;

use super::norm::Norm;

/// What counts as one error, and as one unit of a reference's length.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorUnit {
    /// A character: the character error rate (CER).
    Char,
    /// Whatever stands between spaces: the word error rate (WER).
    Word,
    /// A Han character, a Latin word or a number: the mixed error rate (MER) of code-switching papers.
    Mixed,
    /// Whichever the language counts: characters in Chinese, and words in English.
    #[default]
    Auto,
}

impl ErrorUnit {
    const ALL: [Self; 4] = [Self::Char, Self::Word, Self::Mixed, Self::Auto];

    /// Itself, or for [`Auto`](Self::Auto) what is stored under this normaliser.
    #[must_use]
    pub fn under(self, norm: Norm) -> Self {
        if self == Self::Auto { norm.unit() } else { self }
    }

    #[doc(hidden)]
    pub fn rate(self) -> &'static str {
        ["CER", "WER", "MER", "error rate"][self as usize]
    }

    #[doc(hidden)]
    pub fn rate_in_full(self) -> &'static str {
        ["Character error rate", "Word error rate", "Mixed error rate", "Error rate"][self as usize]
    }

    #[doc(hidden)]
    pub fn plural(self) -> &'static str {
        ["characters", "words", "mixed units", "units"][self as usize]
    }
}

/// `char`, `word`, `mixed` or `auto`.
impl fmt::Display for ErrorUnit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["char", "word", "mixed", "auto"][*self as usize])
    }
}

mishear_base::serde_as_text!(ErrorUnit);

impl FromStr for ErrorUnit {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let unknown = || Error::Input(message!("there is no unit {name:?}; use char, word or mixed"));
        Self::ALL.into_iter().find(|unit| unit.to_string() == name).ok_or_else(unknown)
    }
}

impl Norm {
    /// What the scores that are stored under it count.
    pub fn unit(self) -> ErrorUnit {
        self.language().unit()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Metric {
    pub norm: Norm,
    pub unit: ErrorUnit,
}

impl Metric {
    /// Whether it counts the words of a language whose own unit they are.
    pub fn has_own_words(self) -> bool {
        self.unit == ErrorUnit::Word && self.norm.unit() == ErrorUnit::Word
    }
}

/// What the scores that are stored under it count.
impl From<Norm> for Metric {
    fn from(norm: Norm) -> Self {
        Self { norm, unit: norm.unit() }
    }
}

/// For a title: `standard@3`, or `standard@3, words`.
impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.unit {
            ErrorUnit::Char => self.norm.fmt(f),
            unit => write!(f, "{}, {}", self.norm, unit.plural()),
        }
    }
}
