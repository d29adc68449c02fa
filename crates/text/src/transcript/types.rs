//! What a run asks of a recogniser, and what that gives.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// What a run asks of its recogniser besides the text.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Details {
    /// How many distinct hypotheses to give, the transcript among them. With 0, no list is kept.
    pub alternatives: usize,
    /// Whether to give each token's log probability and times.
    pub tokens: bool,
}

impl Details {
    /// The longest list that can be asked for.
    pub const MOST_ALTERNATIVES: usize = 20;

    #[doc(hidden)]
    pub fn new(alternatives: usize, tokens: bool) -> Self {
        Self { alternatives, tokens }
    }

    /// Whether the text alone is wanted.
    pub fn is_none(self) -> bool {
        self == Self::default()
    }
}

/// What a recogniser heard. Make one from a `String`, and add what was [asked for](Details).
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Transcript {
    /// The text, exactly as the recogniser wrote it.
    pub text: String,
    /// In order, and covering the whole text. Empty where they were not asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tokens: Vec<Token>,
    /// Best first. Empty where they were not asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<Alternative>,
}

impl From<String> for Transcript {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

/// One hypothesis of an N-best list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Alternative {
    /// Its text.
    pub text: String,
    /// Higher is better. The built-in Whisper's is the mean log probability of a token.
    pub score: Option<f64>,
}

/// One of the recogniser's own units. It may hold only some of a character's bytes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Token {
    /// Its place in the transcript's UTF-8.
    pub bytes: Range<usize>,
    /// The natural logarithm of its probability, if the recogniser gave one.
    pub logprob: Option<f64>,
    /// When it starts, in seconds from the start of the audio, if the recogniser said.
    pub start: Option<f64>,
    /// When it ends.
    pub end: Option<f64>,
}
