//! A run's takes in one voice, under one condition, or both.

use super::{Pair, Run};
use crate::error::Result;

#[derive(Debug, Clone, Default)]
pub struct Subset {
    pub voice: Option<String>,
    pub condition: Option<String>,
}

impl Subset {
    /// Refuses a name that the run does not have.
    pub fn check(&self, run: &Run) -> Result<()> {
        self.voice.iter().try_for_each(|voice| run.require_voice(voice))?;
        self.condition.iter().try_for_each(|condition| run.require_condition(condition))
    }

    /// A recording belongs with every voice.
    pub fn holds(&self, pair: &Pair) -> bool {
        (self.voice.is_none() || pair.voice.is_none() || pair.voice == self.voice)
            && self.condition.as_ref().is_none_or(|condition| *condition == pair.condition)
    }
}
