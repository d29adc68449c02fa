//! A run's takes in one voice, under one condition, or both.

use super::{Column, Pair, Run};
use crate::error::{Error, Result};

#[derive(Debug, Clone, Default)]
pub struct Subset {
    pub voice: Option<String>,
    pub condition: Option<String>,
}

impl Subset {
    /// Refuses a name that the run does not have.
    pub fn check(&self, run: &Run) -> Result<()> {
        require_known(run, self.voice.as_slice(), self.condition.as_slice())
    }

    /// A recording that names no speaker belongs with every voice.
    pub fn holds(&self, run: &Run, pair: &Pair) -> bool {
        let value = |column: Column| column.value(pair, pair.score.severity());
        self.voice.as_ref().is_none_or(|voice| ["", voice].contains(&&*value(Column::voice(run))))
            && self.condition.as_ref().is_none_or(|condition| *condition == value(Column::condition(run)))
    }
}

/// Refuses a voice or a condition that the run does not have, unless its corpus names its own.
pub fn require_known(run: &Run, voices: &[String], conditions: &[String]) -> Result<()> {
    let kinds = [
        ("voice", voices, Column::voice(run), run.voices()),
        ("condition", conditions, Column::condition(run), run.conditions()),
    ];
    for (kind, asked, column, known) in kinds {
        if let Some(name) = asked.iter().find(|name| !column.is_of_the_corpus() && !known.contains(&name.as_str())) {
            return Err(Error::Input(format!("the run {:?} has no {kind} {name:?}, only {known:?}", run.name)));
        }
    }
    Ok(())
}
