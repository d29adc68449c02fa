//! The ways to say one expression.

use crate::lang::zh::Script;
use crate::lang::zh::numbers::{DIGITS, one_by_one};
use crate::score::unit::is_plain_han;

#[derive(Debug, Clone, PartialEq)]
pub enum Pattern {
    Text(String),
    /// A text that is compared as it stands, and not folded.
    Exact(String),
    /// Han numerals that stand one for one for written digits.
    Digits(String),
    Sequence(Vec<Pattern>),
    /// Any one of these. The first is the usual one.
    Any(Vec<Pattern>),
}

impl Pattern {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn digits(digits: &str) -> Self {
        Self::Digits(one_by_one(digits))
    }

    /// Any of the ways that `|` parts, where each of the capitals in `slots` stands for its pattern.
    pub fn of(ways: &str, slots: &[(char, &Self)]) -> Self {
        let part = |c| slots.iter().find(|(name, _)| *name == c).map_or_else(|| Self::text(c), |slot| slot.1.clone());
        let way = |way: &str| Self::Sequence(way.chars().map(part).collect());
        Self::Any(ways.split('|').map(way).collect())
    }

    pub fn words(ways: &str) -> Self {
        Self::Any(ways.split('|').map(Self::text).collect())
    }

    /// In the characters that texts are compared in.
    pub fn folded(self, script: &Script) -> Self {
        let each = |patterns: Vec<Self>| patterns.into_iter().map(|pattern| pattern.folded(script)).collect();
        match self {
            Self::Text(text) => Self::Text(text.chars().map(|c| comparable(script.fold_alone(c))).collect()),
            Self::Exact(_) | Self::Digits(_) => self,
            Self::Sequence(parts) => Self::Sequence(each(parts)),
            Self::Any(ways) => Self::Any(each(ways)),
        }
    }

    /// The ways that do not have this character, if any are left.
    pub fn without(&self, c: char) -> Option<Self> {
        match self {
            Self::Text(text) | Self::Exact(text) | Self::Digits(text) => (!text.contains(c)).then(|| self.clone()),
            Self::Sequence(parts) => {
                parts.iter().map(|part| part.without(c)).collect::<Option<_>>().map(Self::Sequence)
            }
            Self::Any(ways) => {
                let ways = Vec::from_iter(ways.iter().filter_map(|way| way.without(c)));
                (!ways.is_empty()).then_some(Self::Any(ways))
            }
        }
    }

    pub fn usual(&self) -> String {
        match self {
            Self::Text(text) | Self::Exact(text) | Self::Digits(text) => text.clone(),
            Self::Sequence(parts) => parts.iter().map(Self::usual).collect(),
            Self::Any(ways) => ways.first().map(Self::usual).unwrap_or_default(),
        }
    }
}

/// One character for each Han or Arabic digit, and for each letter.
pub fn comparable(c: char) -> char {
    match c {
        '0'..='9' => DIGITS[c as usize - '0' as usize],
        '两' => '二',
        _ if is_plain_han(c) => c,
        _ => c.to_lowercase().next().unwrap_or(c),
    }
}
