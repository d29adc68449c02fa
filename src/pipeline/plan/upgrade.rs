//! What has changed behind a run's back: a stage's version, or a file that an engine's program uses.
//!
//! The user asks for the same run as before, so these differences do not call for another name.

use std::fmt;

use mishear_audio::conditions::{Condition, StepKind};
use mishear_base::Remedy::JobName;
use mishear_base::error::{Error, Result};
use mishear_base::message;

use crate::engine::program_settings;
use crate::pipeline::execute::stages::Stages;
use crate::run::{Difference, RunSettings};
use crate::store::Run;
use crate::tts::Voice;

#[derive(Default)]
pub struct Upgrade(Vec<Difference>);

impl Upgrade {
    /// Refuses any other difference, so as not to put results made in two ways under one name.
    pub fn of(run: &Run, asked: &RunSettings, stages: &Stages) -> Result<Self> {
        let (upgrades, others): (Vec<_>, Vec<_>) = asked
            .differences_from(&run.settings)
            .into_iter()
            .partition(|difference| is_version(difference, stages) || is_program_file(difference));
        if others.is_empty() {
            return Ok(Self(upgrades));
        }
        Err(Error::Conflict(message!(
            "the run {:?} was made with other settings:{}\nRepeat those settings, or start another run with {JobName}",
            run.name,
            Self(others)
        )))
    }

    pub fn any(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(ToString::to_string)
    }

    /// Whether the user has edited a program's file. Even a finished run is then not what was asked for.
    pub fn has_edits(&self) -> bool {
        self.0.iter().any(|change| is_program_file(change) && !change.was.is_null() && !change.now.is_null())
    }

    /// Whether the same audio may now be heard otherwise.
    pub fn changes_hearing(&self) -> bool {
        self.0.iter().any(|change| change.path[0] == "asr")
    }

    /// Whether such a take may now come out otherwise. A recording has no voice.
    pub fn concerns(&self, voice: Option<&str>, condition: &Condition) -> bool {
        self.0.iter().any(|change| match change.keys()[..] {
            ["voices", name, ..] => voice == Some(name),
            ["clauses_version"] | ["speakers", ..] => voice.is_some(),
            ["acoustics", "talkers", ..] => condition.steps.iter().any(|step| step.kind == StepKind::Babble),
            ["acoustics", ..] => !condition.steps.is_empty(),
            _ => true,
        })
    }
}

/// Each difference on a line of its own.
impl fmt::Display for Upgrade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines().try_for_each(|line| write!(f, "\n  {line}"))
    }
}

/// Whether it is a version of the run's own stages, or one that its engine declares.
fn is_version(difference: &Difference, stages: &Stages) -> bool {
    let declares = |voice: Option<&Voice>, key| voice.is_some_and(|voice| voice.tts.versions().contains(&key));
    let is_declared = match difference.keys()[..] {
        ["clauses_version" | "resampler_version"] | ["acoustics" | "speakers", "version"] => true,
        ["acoustics", "talkers", name, key] => declares(stages.acoustics.talker(name), key),
        ["voices", name, key] => declares(stages.voices.iter().find(|voice| voice.name == name), key),
        ["asr", key] => stages.asr.versions().contains(&key),
        _ => false,
    };
    // A stage that only one of them has is another choice, and no other version.
    is_declared && !difference.was.is_null() && !difference.now.is_null()
}

fn is_program_file(difference: &Difference) -> bool {
    matches!(&difference.keys()[..], ["voices", _, own @ ..] | ["asr", own @ ..] if program_settings::is_file_hash(own))
}
