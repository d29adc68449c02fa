//! Regular expressions that a run stores.

use std::ops::Range;

use mishear_base::{Message, Remedy, message};
use regex::Regex;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Patterns(Vec<Regex>);

impl Patterns {
    /// `option` is the one that gave them.
    pub fn new(patterns: Vec<String>, option: Remedy) -> Result<Self, Message> {
        patterns.try_into().map_err(|cause| message!("{option} has a bad pattern: {cause}"))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The bytes of each match, one pattern after another.
    pub fn find(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().flat_map(move |pattern| pattern.find_iter(text).map(|found| found.range()))
    }
}

impl TryFrom<Vec<String>> for Patterns {
    type Error = regex::Error;

    fn try_from(patterns: Vec<String>) -> Result<Self, regex::Error> {
        patterns.iter().map(|pattern| Regex::new(pattern)).collect::<Result<_, _>>().map(Self)
    }
}

impl From<Patterns> for Vec<String> {
    fn from(patterns: Patterns) -> Self {
        patterns.0.iter().map(Regex::to_string).collect()
    }
}
