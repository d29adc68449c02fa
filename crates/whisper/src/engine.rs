//! A model on its device. Nothing is read or downloaded until it is needed.

use std::ffi::CString;

use mishear_audio::RATE;
use mishear_base::error::{Error, Result};
use mishear_base::models::Cache;
use once_cell::sync::OnceCell;
use serde_json::{Value, json};

use super::checkpoint::Checkpoint;
use super::gpus::{Device, Gpu};
use super::mel::{self, Mel};
use super::states::States;
use super::{abi, ggml, kernels, pieces, trim};

/// Raise this when the same samples and model could give another transcript.
pub const VERSION: u32 = 3;

/// whisper.cpp answers 100 ms or less with no text and no error.
const FEWEST_SAMPLES: usize = 11 * mel::HOP;

/// Whether the CPU does the heavy arithmetic with our kernels, and not with ggml's.
pub fn has_fast_kernels() -> bool {
    kernels::is_usable() && abi::is_switched_off().is_ok_and(|is_off| !is_off)
}

/// How a clip is heard.
#[derive(Clone, Copy)]
pub struct Decoding<'a> {
    /// Whisper's code for it, such as `zh`.
    pub language: &'a str,
    /// Whether only as much of the 30 s window is encoded as the clip needs.
    pub trimmed: bool,
}

impl Decoding<'_> {
    /// As a run records it.
    pub fn to_json(self) -> Value {
        json!({
            "language": self.language,
            "strategy": "greedy",
            "temperature": 0,
            "fallback": false,
            "suppress_non_speech_tokens": true,
            "audio_context": if self.trimmed { "trimmed" } else { "full" },
        })
    }
}

/// One copy of the weights, for all threads.
pub struct Engine {
    /// A hub name (`org/name` or `org/name@revision`), a checkpoint's folder or a ggml file.
    pub model: String,
    pub device: Device,
    /// Their numbers, where it is not to run on the first.
    pub gpus: Vec<usize>,
    checkpoint: OnceCell<Checkpoint>,
    loaded: OnceCell<Loaded>,
}

struct Loaded {
    gpus: Vec<Gpu>,
    mel: Mel,
    states: States,
}

impl Engine {
    pub fn new(model: String) -> Self {
        Self { model, device: Device::Auto, gpus: Vec::new(), checkpoint: OnceCell::new(), loaded: OnceCell::new() }
    }

    fn checkpoint(&self) -> Result<&Checkpoint> {
        self.checkpoint.get_or_try_init(|| Checkpoint::find(&self.model, &Cache::from_env()?))
    }

    fn loaded(&self) -> Result<&Loaded> {
        self.loaded.get_or_try_init(|| {
            let gpus = Gpu::choose(self.device, &self.gpus)?;
            let path = self.checkpoint()?.to_ggml(&Cache::from_env()?)?;
            let header = ggml::verify(&path)?;
            Ok(Loaded { states: States::load(&path, &header, &gpus)?, mel: Mel::new(header.mels as usize), gpus })
        })
    }

    /// The hashes of the model's files.
    pub fn hashes(&self) -> Result<Value> {
        // Refused here too, so that it is refused before any download and when nothing is left to do.
        if self.device == Device::Gpu {
            Gpu::choose(self.device, &self.gpus)?;
        }
        Ok(json!(self.checkpoint()?.hashes()))
    }

    /// Loads the model, and names the arithmetic that it runs on.
    pub fn load(&self) -> Result<String> {
        let cpu = if has_fast_kernels() { "cpu" } else { "cpu-ggml" };
        Ok(self.loaded()?.gpus.first().map_or(cpu, |gpu| &gpu.backend).to_owned())
    }

    pub fn transcribe(&self, samples: &[f32], decoding: Decoding) -> Result<String> {
        if samples.len() < FEWEST_SAMPLES {
            let millis = samples.len() * 1000 / RATE as usize;
            return Err(Error::Take(format!("the audio lasts {millis} ms, too short for Whisper to transcribe")));
        }
        let (loaded, mut text) = (self.loaded()?, String::new());
        let language = CString::new(decoding.language).map_err(|cause| Error::Engine(cause.to_string()))?;
        for piece in pieces::split(samples) {
            let mel = loaded.mel.of(piece)?;
            text += &loaded.states.with_one(|state| {
                let mut hear = |positions| state.transcribe(&mel, loaded.mel.bands(), &language, positions);
                if decoding.trimmed { trim::transcribe(piece.len(), hear) } else { hear(None) }
            })?;
        }
        Ok(text.trim().to_owned())
    }

    /// How many calls keep its GPUs busy, if it runs on any.
    pub fn calls_on_gpus(&self) -> Option<usize> {
        self.loaded().ok()?.states.calls_on_gpus()
    }

    /// The names of its GPUs, or `cpu`.
    pub fn device_names(&self) -> String {
        let gpus: Vec<_> = self.loaded().iter().flat_map(|loaded| &loaded.gpus).map(|gpu| &*gpu.description).collect();
        if gpus.is_empty() { "cpu".into() } else { gpus.join(", ") }
    }

    /// Its work for a clip, where Whisper-base's is 1.
    pub fn relative_size(&self) -> f64 {
        self.checkpoint().map_or(1.0, Checkpoint::relative_size)
    }

    pub fn bytes_to_download(&self) -> u64 {
        let missing = || Some(self.checkpoint().ok()?.bytes_to_download(&Cache::from_env().ok()?));
        missing().unwrap_or(0)
    }
}
