//! Whisper through whisper.cpp, fed so that it hears what OpenAI's implementation hears.

mod checkpoint;
mod convert;
mod engine;
mod ggml;
#[cfg(test)]
mod gpu_tests;
mod gpus;
mod log;
mod mel;
mod no_speech;
mod pieces;
mod states;
mod trim;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::recogniser::Asr;
use crate::audio::RATE;
use crate::models::Cache;
use crate::run::Resources;
use crate::util::error::{Error, Result};
use crate::util::threads::Lazy;
use checkpoint::Checkpoint;
use checkpoint::DEFAULT_MODEL;
pub(crate) use engine::version as whisper_cpp_version;
pub use gpus::Device;
pub(crate) use gpus::{Gpu, why_none as why_no_gpu};
use mel::Mel;
pub(crate) use mishear_whisper::is_usable as has_fast_kernels;
use states::States;

/// Raise this when the same samples and model could give another transcript.
const VERSION: u32 = 3;

/// whisper.cpp answers 100 ms or less with no text and no error.
const FEWEST_SAMPLES: usize = 11 * mel::HOP;

/// The built-in recogniser: Mandarin, greedy, with one copy of the weights for all threads.
pub struct Whisper {
    model: String,
    device: Device,
    gpus: Vec<usize>,
    trimmed: bool,
    checkpoint: Lazy<Checkpoint>,
    loaded: Lazy<Loaded>,
}

struct Loaded {
    gpus: Vec<Gpu>,
    mel: Mel,
    states: States,
}

impl Default for Whisper {
    /// `openai/whisper-base`, at a pinned revision.
    fn default() -> Self {
        Self::new(DEFAULT_MODEL)
    }
}

impl Whisper {
    /// The model that is used unless another is named.
    pub const DEFAULT_MODEL: &str = DEFAULT_MODEL;

    /// `model` is a hub name (`org/name` or `org/name@revision`), a checkpoint's folder or a ggml
    /// file. Nothing is read or downloaded until it is needed.
    pub fn new(model: impl Into<String>) -> Self {
        Self {
            model: model.into(),
            device: Device::Auto,
            gpus: Vec::new(),
            trimmed: false,
            checkpoint: Lazy::new(),
            loaded: Lazy::new(),
        }
    }

    /// Chooses where it runs.
    #[must_use]
    pub fn device(mut self, device: Device) -> Self {
        self.device = device;
        self
    }

    /// Runs on these GPUs, numbered as [`diagnose`](crate::diagnose) lists them, in place of the first.
    /// It implies [`Device::Gpu`].
    #[must_use]
    pub fn gpus(self, numbers: impl IntoIterator<Item = usize>) -> Self {
        Self { device: Device::Gpu, gpus: BTreeSet::from_iter(numbers).into_iter().collect(), ..self }
    }

    /// Encodes only as much of the 30 s window as each clip needs. That is several times quicker and
    /// about as accurate, but many transcripts differ from OpenAI's.
    #[must_use]
    pub fn trim_encoder(mut self, trimmed: bool) -> Self {
        self.trimmed = trimmed;
        self
    }

    fn checkpoint(&self) -> Result<&Checkpoint> {
        self.checkpoint.get_or_try(|| Checkpoint::find(&self.model, &Cache::from_env()?))
    }

    fn loaded(&self) -> Result<&Loaded> {
        self.loaded.get_or_try(|| {
            let gpus = Gpu::choose(self.device, &self.gpus)?;
            let path = self.checkpoint()?.to_ggml(&Cache::from_env()?)?;
            let header = ggml::verify(&path)?;
            Ok(Loaded { states: States::load(&path, &header, &gpus)?, mel: Mel::new(header.mels as usize), gpus })
        })
    }
}

impl Asr for Whisper {
    fn settings(&self) -> Result<Value> {
        // Refused here too, so that it is refused before any download and when nothing is left to do.
        if self.device == Device::Gpu {
            Gpu::choose(self.device, &self.gpus)?;
        }
        Ok(json!({
            "backend": "whisper.cpp",
            "version": VERSION,
            "model": self.checkpoint()?.hashes(),
            "decoding": engine::decoding(self.trimmed),
        }))
    }

    fn load(&self) -> Result<String> {
        Ok(self.loaded()?.gpus.first().map_or("cpu", |gpu| &gpu.backend).to_owned())
    }

    fn transcribe(&self, samples: &[f32]) -> Result<String> {
        if samples.len() < FEWEST_SAMPLES {
            let millis = samples.len() * 1000 / RATE as usize;
            return Err(Error::Take(format!("the audio lasts {millis} ms, too short for Whisper to transcribe")));
        }
        let (loaded, mut text) = (self.loaded()?, String::new());
        for piece in pieces::split(samples) {
            let mel = loaded.mel.of(piece)?;
            text += &loaded.states.with_one(|state| {
                let mut hear = |positions| state.transcribe(&mel, loaded.mel.bands(), positions);
                if self.trimmed { trim::transcribe(piece.len(), hear) } else { hear(None) }
            })?;
        }
        Ok(text.trim().to_owned())
    }

    fn resources(&self) -> Resources {
        self.loaded().map_or(Resources::CPU, |loaded| loaded.states.resources())
    }

    fn notes(&self) -> Value {
        let gpus: Vec<_> = self.loaded().iter().flat_map(|loaded| &loaded.gpus).map(|gpu| &*gpu.description).collect();
        json!({
            "model": self.model,
            "device": if gpus.is_empty() { "cpu".into() } else { gpus.join(", ") },
            "whisper_cpp": whisper_cpp_version(),
            "fast_kernels": has_fast_kernels(),
        })
    }

    fn relative_size(&self) -> Option<f64> {
        Some(self.checkpoint().map_or(1.0, Checkpoint::relative_size))
    }

    fn bytes_to_download(&self) -> u64 {
        let missing = || Some(self.checkpoint().ok()?.bytes_to_download(&Cache::from_env().ok()?));
        missing().unwrap_or(0)
    }
}
