//! A run's takes in one voice, under one condition, or both.

use super::{Column, Pair, Run};
use crate::util::error::{Error, Result};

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
        let is = |column: Column, wanted: &str| column.is(wanted, run, pair, pair.score.severity());
        let is_recording = || run.corpus.layout.audio.is_some() && is(Column::voice(run), "");
        self.voice.as_ref().is_none_or(|voice| is(Column::voice(run), voice) || is_recording())
            && self.condition.as_ref().is_none_or(|condition| is(Column::condition(run), condition))
    }
}

/// Refuses a voice or a condition that neither the run nor its corpus has.
pub fn require_known(run: &Run, voices: &[String], conditions: &[String]) -> Result<()> {
    let kinds = [
        ("voice", voices, run.voices(), &run.own_voices),
        ("condition", conditions, run.conditions(), &run.own_conditions),
    ];
    for (kind, asked, mut known, own) in kinds {
        known.extend(own.iter().map(String::as_str));
        if let Some(name) = asked.iter().find(|name| !known.contains(&name.as_str())) {
            return Err(Error::Input(format!("the run {:?} has no {kind} {name:?}, only {known:?}", run.name)));
        }
    }
    Ok(())
}
