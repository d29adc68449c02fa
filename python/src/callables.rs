//! A Python function as a run's recogniser or as one of its voices.

use std::sync::Arc;

use mishear::{Asr, Audio, Details, Error, Resources, Result, Transcript, Tts};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use serde_json::{Value, json};

use super::task::Task;

const BACKEND: &str = "python";

#[derive(Clone)]
pub struct Recogniser {
    pub name: String,
    pub batch_size: usize,
    pub details: Details,
    pub task: Task,
}

impl Asr for Recogniser {
    fn settings(&self) -> Result<Value> {
        Ok(json!({ "backend": BACKEND, "model": self.name }))
    }

    fn is_identified(&self) -> bool {
        false
    }

    fn with_details(&self, details: Details) -> Result<Option<Arc<dyn Asr>>> {
        Ok(Some(Arc::new(Self { details, ..self.clone() })))
    }

    fn load(&self) -> Result<String> {
        Ok(BACKEND.into())
    }

    fn transcribe(&self, samples: &[f32]) -> Result<String> {
        self.transcribe_batch(&[samples]).into_iter().map(|heard| Ok(heard?.text)).collect()
    }

    fn transcribe_batch(&self, clips: &[&[f32]]) -> Vec<Result<Transcript>> {
        let bytes = |clip: &&[f32]| Vec::from_iter(clip.iter().flat_map(|sample| sample.to_ne_bytes()));
        let sent = Vec::from_iter(clips.iter().map(bytes));
        let asked = [("tokens", self.details.tokens), ("alternatives", self.details.alternatives > 0)];
        let keys = Vec::from_iter(asked.into_iter().filter(|(_, is_asked)| *is_asked).map(|(key, _)| key));
        let heard = self.task.call(move |host| {
            let clips = Vec::from_iter(sent.iter().map(|clip| PyBytes::new(host.py(), clip)));
            host.call_method1("transcribe", (clips, keys))?.extract::<Vec<(bool, String)>>()
        });
        let transcript = |(is_heard, text): (bool, String)| match serde_json::from_str::<Value>(&text) {
            Ok(reply) if is_heard => Transcript::from(reply["text"].as_str().unwrap_or_default().to_owned())
                .with_details_of(&reply, self.details),
            _ => Err(Error::Take(text)),
        };
        match heard {
            Ok(heard) => heard.into_iter().map(transcript).collect(),
            Err(stopped) => clips.iter().map(|_| Err(Error::Conflict(stopped.to_string().into()))).collect(),
        }
    }

    fn resources(&self) -> Resources {
        Resources::OFFLOADED.concurrency(1).batch_size(self.batch_size)
    }
}

pub struct Speaker {
    pub name: String,
    pub task: Task,
}

#[derive(FromPyObject)]
enum Speech {
    Failed(String),
    /// The samples, and their rate.
    Made(PyBackedBytes, u32),
}

impl Tts for Speaker {
    fn settings(&self) -> Result<Value> {
        Ok(json!({ "backend": BACKEND, "voice": self.name }))
    }

    fn is_identified(&self) -> bool {
        false
    }

    fn speak(&self, form: &str) -> Result<Audio> {
        let arguments = (self.name.clone(), form.to_owned());
        self.task.call(move |host| {
            Ok(match host.call_method1("speak", arguments)?.extract()? {
                Speech::Failed(reason) => Err(Error::Take(reason)),
                Speech::Made(bytes, rate) => {
                    Ok(Audio::new(bytes.as_chunks().0.iter().map(|&sample| f32::from_ne_bytes(sample)).collect(), rate))
                }
            })
        })?
    }

    fn resources(&self) -> Resources {
        Resources::OFFLOADED.concurrency(1)
    }
}
