//! The texts that nobody would speak, and that are left as written.

use mishear_base::Message;
use mishear_base::Remedy::ReadLeaveMatching;
use mishear_text::unicode::is_han;
use serde::{Deserialize, Serialize};

use crate::schema::options::ReadOptions;
use crate::schema::patterns::Patterns;

/// As a run stores it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Leave {
    without_han: bool,
    shorter_than: usize,
    matching: Patterns,
}

impl Leave {
    pub fn is_asked(options: &ReadOptions) -> bool {
        options.leave_without_han || options.leave_shorter_than > 0 || !options.leave_matching.is_empty()
    }

    pub fn of(options: &ReadOptions) -> Result<Option<Self>, Message> {
        let (without_han, shorter_than) = (options.leave_without_han, options.leave_shorter_than);
        let matching = Patterns::new(options.leave_matching.clone(), ReadLeaveMatching)?;
        Ok(Self::is_asked(options).then_some(Self { without_han, shorter_than, matching }))
    }

    pub fn leaves(&self, text: &str) -> bool {
        self.without_han && !text.contains(is_han)
            || text.trim().chars().count() < self.shorter_than
            || self.matching.find(text).next().is_some()
    }
}
