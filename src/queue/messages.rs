//! What the coordinator and the workers tell each other. No message holds anything that a worker
//! would run, open or call.

use std::collections::BTreeSet;

use mishear_base::Message;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::pipeline::execute::task::{SpeechSource, Task};
use crate::pipeline::writer::Made;
use crate::run::{Failure, RunSettings};
use crate::store::audio::AudioBundle;

/// Raise this when a message changes its form or its meaning.
pub const PROTOCOL: u32 = 7;

/// The stage of a failure that no engine caused.
pub const QUEUE_STAGE: &str = "queue";

/// A run, for workers to take or refuse.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct RunManifest {
    pub protocol: u32,
    pub run: String,
    /// Differs each time that a coordinator starts.
    pub round: String,
    /// Only ever compared with a worker's own.
    pub settings: RunSettings,
    /// The voices that have something to say.
    pub voices: BTreeSet<u16>,
    pub keep_audio: bool,
    /// The compute backend that takes must come from, once that is settled.
    pub backend: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub task: Task,
    pub source: SpeechSource,
    /// The speech that the run already has for it.
    pub stored: AudioBundle,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Made {
        takes: Vec<Made>,
        audio: AudioBundle,
        build: Value,
    },
    /// Why a worker refuses the run or has left it.
    Notice(Message),
}

/// A message as it is queued. The body is JSON inside a string, because `jsonb` would reorder its
/// keys and refuse a NUL in its text. Only the body is required, so that a manifest of any protocol can be refused by name.
#[derive(Serialize, Deserialize)]
pub struct Envelope {
    body: String,
    /// How many workers took this task and did not finish it, before it was last queued.
    #[serde(default)]
    pub attempts: u32,
    /// What stopped the last of them, if it lived to say.
    pub cause: Option<String>,
    #[serde(default)]
    pub route: Route,
}

/// Whom a message is from, and whom it is for.
#[derive(Default, Serialize, Deserialize)]
pub struct Route {
    /// That of the coordinator that sent the task.
    pub round: String,
    /// The worker that sent a reply.
    pub worker: Option<String>,
    /// Whether the task's takes have failed before, in this round or another.
    pub failed_before: bool,
    /// The workers that are to leave the task to others, and how often they have.
    pub not_for: Vec<String>,
    pub passes: u32,
}

impl Envelope {
    pub fn seal(message: &impl Serialize) -> Result<Self, Failure> {
        /// PostgreSQL holds a string of up to 256 MiB in `jsonb`.
        const LARGEST: usize = 200 << 20;
        let body = serde_json::to_string(message).map_err(|cause| failure(cause.to_string()))?;
        if body.len() > LARGEST {
            let size = body.len() >> 20;
            return Err(failure(format!("its audio makes a message of {size} MiB; run this row without a queue")));
        }
        Ok(Self { body, attempts: 0, cause: None, route: Route::default() })
    }

    pub fn routed(self, route: Route) -> Self {
        Self { route, ..self }
    }

    pub fn open<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(&self.body)
    }

    pub fn bytes(&self) -> usize {
        self.body.len()
    }
}

pub fn failure(reason: String) -> Failure {
    Failure { stage: QUEUE_STAGE.into(), reason }
}

/// The same failure for each of a task's takes.
pub fn fail(task: &Task, failure: &Failure) -> Vec<Made> {
    task.keys().map(|key| (key, Err(failure.clone()))).collect()
}
