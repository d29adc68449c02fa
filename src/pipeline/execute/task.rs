//! The unit of work: one utterance in one voice, spoken once and heard under each condition that it lacks.

use mishear_audio::Clip;
use serde::{Deserialize, Serialize};

use super::synthesis::SynthesisRequest;

/// One of an utterance's takes, by indices among the run's voices and conditions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Variant {
    /// `None` for a recording.
    pub voice: Option<u16>,
    pub condition: u16,
}

/// A take, by its indices in the corpus and the sweep. Keys sort in the order of the work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    pub row: u32,
    pub variant: Variant,
}

/// What the takes of one task have in common: the row and the voice.
pub type TaskId = (u32, Option<u16>);

impl Key {
    pub fn task(self) -> TaskId {
        (self.row, self.variant.voice)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Task {
    pub id: TaskId,
    /// What the transcripts are scored against.
    pub text: String,
    /// Each take's condition, and the seed of its draws.
    pub takes: Vec<(u16, u64)>,
}

impl Task {
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        let (row, voice) = self.id;
        self.takes.iter().map(move |&(condition, _)| Key { row, variant: Variant { voice, condition } })
    }
}

/// Where a task's speech comes from.
#[derive(Serialize, Deserialize)]
pub enum SpeechSource {
    Text(SynthesisRequest),
    Recording(Clip),
}
