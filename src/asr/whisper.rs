//! The built-in recogniser.

use std::collections::BTreeSet;

use mishear_base::error::Result;
use mishear_whisper::{DEFAULT_MODEL, Decoding, Device, Engine, VERSION, has_fast_kernels, whisper_cpp_version};
use serde_json::{Value, json};

use super::recogniser::Asr;
use crate::run::Resources;

/// The built-in recogniser: Mandarin, greedy, with one copy of the weights for all threads.
pub struct Whisper {
    engine: Engine,
    trimmed: bool,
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
        Self { engine: Engine::new(model.into()), trimmed: false }
    }

    /// Chooses where it runs.
    #[must_use]
    pub fn device(mut self, device: Device) -> Self {
        self.engine.device = device;
        self
    }

    /// Runs on these GPUs, numbered as [`diagnose`](crate::diagnose) lists them, in place of the first.
    /// It implies [`Device::Gpu`].
    #[must_use]
    pub fn gpus(mut self, numbers: impl IntoIterator<Item = usize>) -> Self {
        self.engine.gpus = BTreeSet::from_iter(numbers).into_iter().collect();
        self.device(Device::Gpu)
    }

    /// Encodes only as much of the 30 s window as each clip needs. That is several times quicker and
    /// about as accurate, but many transcripts differ from OpenAI's.
    #[must_use]
    pub fn trim_encoder(mut self, trimmed: bool) -> Self {
        self.trimmed = trimmed;
        self
    }

    fn decoding(&self) -> Decoding<'_> {
        Decoding { language: "zh", trimmed: self.trimmed }
    }
}

impl Asr for Whisper {
    fn settings(&self) -> Result<Value> {
        Ok(json!({
            "backend": "whisper.cpp",
            "version": VERSION,
            "model": self.engine.hashes()?,
            "decoding": self.decoding().to_json(),
        }))
    }

    fn load(&self) -> Result<String> {
        self.engine.load()
    }

    fn transcribe(&self, samples: &[f32]) -> Result<String> {
        self.engine.transcribe(samples, self.decoding())
    }

    fn resources(&self) -> Resources {
        self.engine.calls_on_gpus().map_or(Resources::CPU, |calls| Resources::OFFLOADED.concurrency(calls))
    }

    fn notes(&self) -> Value {
        json!({
            "model": self.engine.model,
            "device": self.engine.device_names(),
            "whisper_cpp": whisper_cpp_version(),
            "fast_kernels": has_fast_kernels(),
        })
    }

    fn relative_size(&self) -> Option<f64> {
        Some(self.engine.relative_size())
    }

    fn bytes_to_download(&self) -> u64 {
        self.engine.bytes_to_download()
    }
}
