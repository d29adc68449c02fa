//! Tasks made ready to send, each with the speech that the run already has for it.

use mishear_base::error::Result;

use super::messages::{Envelope, Request, Route, fail};
use crate::pipeline::execute::task::SpeechSource;
use crate::pipeline::plan::context::RunContext;
use crate::pipeline::plan::todo::Todo;
use crate::pipeline::writer::Made;
use crate::store::audio::AudioBundle;

const BATCH_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Batch {
    pub requests: Vec<Envelope>,
    /// The takes that fail without a worker.
    pub failed: Vec<Made>,
    /// How many tasks it has taken.
    pub tasks: usize,
}

impl Batch {
    /// Takes as many of `tasks` as fit one call.
    pub fn of(context: &RunContext, tasks: Vec<(Vec<Todo>, Route)>) -> Result<Self> {
        let (mut batch, mut bytes) = (Self::default(), 0);
        for (takes, route) in tasks {
            let (task, source) = context.task(&takes);
            let request = source?.and_then(|source| {
                let stored = match &source {
                    SpeechSource::Text(request) => context.audio_store.pack(request.cache_keys()),
                    SpeechSource::Recording(_) => AudioBundle::default(),
                };
                Envelope::seal(&Request { task: task.clone(), source, stored })
            });
            match request {
                Ok(request) => {
                    bytes += request.bytes();
                    batch.requests.push(request.routed(route));
                }
                Err(failure) => batch.failed.extend(fail(&task, &failure)),
            }
            batch.tasks += 1;
            if bytes >= BATCH_BYTES {
                break;
            }
        }
        Ok(batch)
    }
}
