//! Whisper through whisper.cpp, fed so that it hears what OpenAI's implementation hears.

mod backend;
mod checkpoint;
mod convert;
mod engine;
mod ggml;
mod mel;
mod pieces;
mod trim;

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::recogniser::Asr;
use crate::audio::RATE;
use crate::models::Cache;
use crate::run::Resources;
use crate::util::error::{Error, Result};
use crate::util::threads::{Lazy, lock};
use checkpoint::Checkpoint;
use checkpoint::DEFAULT_MODEL;
pub(crate) use engine::Build;
use engine::{Model, State};
use mel::Mel;

/// Raise this when the same samples and model could give another transcript.
const VERSION: u32 = 2;

/// whisper.cpp answers 100 ms or less with no text and no error.
const FEWEST_SAMPLES: usize = 11 * mel::HOP;

/// Where Whisper runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// A GPU if this build can use one, and otherwise the CPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// A GPU. Having none is an error.
    Gpu,
}

/// The built-in recogniser: Mandarin, greedy, with one copy of the weights for all threads.
pub struct Whisper {
    model: String,
    device: Device,
    trimmed: bool,
    checkpoint: Lazy<Checkpoint>,
    loaded: Lazy<Loaded>,
}

struct Loaded {
    model: Arc<Model>,
    mel: Mel,
    /// Decoder states that no thread is using.
    idle: Mutex<Vec<State>>,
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
        Self { model: model.into(), device: Device::Auto, trimmed: false, checkpoint: Lazy::new(), loaded: Lazy::new() }
    }

    /// Chooses where it runs.
    #[must_use]
    pub fn device(mut self, device: Device) -> Self {
        self.device = device;
        self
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
            let gpu = engine::choose_gpu(self.device)?;
            let path = self.checkpoint()?.to_ggml(&Cache::from_env()?)?;
            let mel = Mel::new(ggml::verify(&path)?.mels as usize);
            let model = Arc::new(Model::load(&path, gpu)?);
            Ok(Loaded { idle: Mutex::new(vec![State::new(&model)?]), model, mel })
        })
    }
}

impl Asr for Whisper {
    fn settings(&self) -> Result<Value> {
        // Refused here too, so that it is refused before any download and when nothing is left to do.
        if self.device == Device::Gpu {
            engine::choose_gpu(self.device)?;
        }
        Ok(json!({
            "backend": "whisper.cpp",
            "version": VERSION,
            "model": self.checkpoint()?.hashes(),
            "decoding": engine::decoding(self.trimmed),
        }))
    }

    fn load(&self) -> Result<String> {
        Ok(self.loaded()?.model.gpu.as_ref().map_or("cpu", |gpu| &gpu.backend).to_owned())
    }

    fn transcribe(&self, samples: &[f32]) -> Result<String> {
        if samples.len() < FEWEST_SAMPLES {
            let millis = samples.len() * 1000 / RATE as usize;
            return Err(Error::Take(format!("the audio lasts {millis} ms, too short for Whisper to transcribe")));
        }
        let loaded = self.loaded()?;
        let idle = lock(&loaded.idle).pop();
        let mut state = idle.map_or_else(|| State::new(&loaded.model), Ok)?;
        let mut text = String::new();
        for piece in pieces::split(samples) {
            let mel = loaded.mel.of(piece)?;
            let mut hear = |positions| state.transcribe(&mel, loaded.mel.bands(), positions);
            text += &if self.trimmed { trim::transcribe(piece.len(), hear) } else { hear(None) }?;
        }
        lock(&loaded.idle).push(state);
        Ok(text.trim().to_owned())
    }

    fn resources(&self) -> Resources {
        if self.loaded().is_ok_and(|loaded| loaded.model.gpu.is_some()) { Resources::OFFLOADED } else { Resources::CPU }
    }

    fn notes(&self) -> Value {
        let build = Build::describe();
        let gpu = self.loaded().ok().and_then(|loaded| loaded.model.gpu.as_ref());
        json!({
            "model": self.model,
            "device": gpu.map_or("cpu", |gpu| &gpu.description),
            "whisper_cpp": build.version,
            "fast_kernels": build.fast_kernels,
        })
    }

    fn bytes_to_download(&self) -> u64 {
        let missing = || Some(self.checkpoint().ok()?.bytes_to_download(&Cache::from_env().ok()?));
        missing().unwrap_or(0)
    }
}
