//! The texts that nobody would speak, and that are left as written.

use mishear_base::Message;
use mishear_base::Remedy::ReadLeaveMatching;
use mishear_base::message;
use mishear_text::unicode::is_han;
use regex::RegexSet;
use serde::{Deserialize, Serialize};

use crate::schema::options::ReadOptions;

/// As a run stores it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Leave {
    without_han: bool,
    shorter_than: usize,
    matching: Vec<String>,
}

impl Leave {
    pub fn of(options: &ReadOptions) -> Option<Self> {
        let (without_han, shorter_than) = (options.leave_without_han, options.leave_shorter_than);
        Some(Self { without_han, shorter_than, matching: options.leave_matching.clone() })
            .filter(|leave| *leave != Self::default())
    }

    /// A function that tells whether a text is left.
    pub fn test(&self) -> Result<impl Fn(&str) -> bool + use<>, Message> {
        let &Self { without_han, shorter_than, .. } = self;
        let patterns = RegexSet::new(&self.matching)
            .map_err(|cause| message!("{ReadLeaveMatching} has a bad pattern: {cause}"))?;
        Ok(move |text: &str| {
            without_han && !text.contains(is_han)
                || text.trim().chars().count() < shorter_than
                || patterns.is_match(text)
        })
    }
}
