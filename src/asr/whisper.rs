//! The built-in recogniser.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use mishear_base::error::Result;
use mishear_base::threads::{granted_cores, with_cores};
use mishear_text::lang::{self, Language};
use mishear_text::transcript::{Details, Transcript};
use mishear_whisper::{
    DEFAULT_MODEL, Decoding, Device, Engine, SEARCH_VERSION, VERSION, has_fast_kernels, whisper_cpp_version,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::options::RecogniserOptions;
use super::recogniser::Asr;
use crate::engine::{Capabilities, EngineFile};
use crate::run::Resources;

const BACKEND: &str = "whisper.cpp";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    model: Option<String>,
    trim_encoder: Option<bool>,
    beam_size: Option<usize>,
    #[serde(default)]
    initial_prompt: String,
    timestamps: Option<bool>,
}

pub(super) fn from_file(file: EngineFile, asked: &RecogniserOptions) -> Result<Arc<dyn Asr>> {
    let Options { model, trim_encoder, beam_size, initial_prompt, timestamps } = file.options()?;
    let whisper = Whisper::named_in(file.folder(), model.as_deref().unwrap_or(DEFAULT_MODEL), asked);
    let whisper = (whisper.trim_encoder(trim_encoder.unwrap_or(asked.trim_encoder)).beam_size(beam_size.unwrap_or(1)))
        .initial_prompt(initial_prompt)
        .timestamps(timestamps.unwrap_or(true));
    whisper.decoding.check()?;
    Ok(Arc::new(whisper))
}

/// The built-in recogniser: greedy by default, in the run's language, with one copy of the weights for all threads.
pub struct Whisper {
    engine: Arc<Engine>,
    decoding: Decoding,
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
        Self { engine: Engine::new(model.into()).into(), decoding: Decoding::default() }
    }

    /// For a name in a file of this folder, where its paths start.
    pub(crate) fn named_in(folder: &Path, model: &str, options: &RecogniserOptions) -> Self {
        let whisper = match folder.join(model) {
            path if path.exists() || model.starts_with('.') => Self::new(path.to_string_lossy()),
            _ => Self::new(model),
        };
        whisper.gpus(options.gpus.clone()).device(options.device).trim_encoder(options.trim_encoder)
    }

    /// The one that a run's settings and the notes of its first build describe, if they describe a Whisper.
    pub(crate) fn recorded(settings: &Value, notes: &Value, options: &RecogniserOptions) -> Option<Self> {
        let model = notes["model"].as_str().filter(|_| settings["backend"] == BACKEND)?;
        Some(Self {
            decoding: Decoding::recorded(&settings["decoding"]),
            ..Self::named_in(Path::new(""), model, options)
        })
    }

    /// Chooses where it runs.
    #[must_use]
    pub fn device(self, device: Device) -> Self {
        let gpus = self.engine.gpus.clone();
        self.placed(device, gpus)
    }

    /// Runs on these GPUs, numbered as [`diagnose`](crate::diagnose) lists them, in place of the first.
    /// It implies [`Device::Gpu`].
    #[must_use]
    pub fn gpus(self, numbers: impl IntoIterator<Item = usize>) -> Self {
        self.placed(Device::Gpu, BTreeSet::from_iter(numbers).into_iter().collect())
    }

    fn placed(self, device: Device, gpus: Vec<usize>) -> Self {
        let mut engine = Engine::new(self.engine.model.clone());
        (engine.device, engine.gpus) = (device, gpus);
        Self { engine: engine.into(), ..self }
    }

    /// Encodes only as much of the 30 s window as each clip needs. That is several times quicker and
    /// about as accurate, but many transcripts differ from OpenAI's.
    #[must_use]
    pub fn trim_encoder(mut self, trimmed: bool) -> Self {
        self.decoding.trimmed = trimmed;
        self
    }

    /// Takes the transcript from OpenAI's beam search with this many hypotheses, up to 20. The default, 1, is greedy.
    #[must_use]
    pub fn beam_size(mut self, size: usize) -> Self {
        self.decoding.beam_size = size;
        self
    }

    /// Has Whisper take this text to have come before each clip, which steers its script and its spelling of names.
    #[must_use]
    pub fn initial_prompt(mut self, prompt: impl Into<String>) -> Self {
        self.decoding.prompt = prompt.into();
        self
    }

    /// Whether Whisper decodes with timestamps, as it does by default. A fine-tuned checkpoint may be meant to go without.
    #[must_use]
    pub fn timestamps(mut self, timestamps: bool) -> Self {
        self.decoding.timestamps = timestamps;
        self
    }

    /// Whether a recogniser's settings are those of one with a trimmed encoder, or of a recogniser that wraps it.
    pub(crate) fn is_trimmed(settings: &Value) -> bool {
        Decoding::recorded(&settings["decoding"]).trimmed
    }

    fn with(&self, decoding: Decoding) -> Result<Option<Arc<dyn Asr>>> {
        Ok(Some(Arc::new(Self { engine: Arc::clone(&self.engine), decoding })))
    }

    fn hear(&self, samples: &[f32]) -> Result<Transcript> {
        with_cores(granted_cores().min(self.engine.needs()?.threads), || {
            self.engine.transcribe(samples, &self.decoding)
        })
    }
}

impl Asr for Whisper {
    fn settings(&self) -> Result<Value> {
        self.decoding.check()?;
        let hashes = self.engine.hashes()?;
        self.engine.require_language(self.decoding.language)?;
        let mut settings = json!({
            "backend": BACKEND,
            "version": VERSION,
            "model": hashes,
            "decoding": self.decoding.to_json(),
        });
        if self.decoding.beam_size > 1 || !self.decoding.details.is_none() {
            settings["search_version"] = SEARCH_VERSION.into();
        }
        if self.decoding.details.tokens {
            settings["alignment_heads"] = json!(self.engine.alignment_heads()?);
        }
        Ok(settings)
    }

    fn versions(&self) -> &[&str] {
        &["version", "search_version"]
    }

    fn in_language(&self, language: &dyn Language) -> Result<Option<Arc<dyn Asr>>> {
        self.with(Decoding { language: lang::find(language.code())?, ..self.decoding.clone() })
    }

    fn with_details(&self, details: Details) -> Result<Option<Arc<dyn Asr>>> {
        self.with(Decoding { details, ..self.decoding.clone() })
    }

    fn load(&self) -> Result<String> {
        self.engine.prompt_tokens(&self.decoding.prompt)?;
        self.engine.load()
    }

    fn transcribe(&self, samples: &[f32]) -> Result<String> {
        Ok(self.hear(samples)?.text)
    }

    fn transcribe_batch(&self, clips: &[&[f32]]) -> Vec<Result<Transcript>> {
        clips.iter().map(|samples| self.hear(samples)).collect()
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

    fn capabilities(&self) -> Capabilities {
        let (shared_bytes, bytes_a_call) =
            self.engine.needs().map_or((0, 0), |needs| (needs.shared_bytes, needs.bytes_a_call));
        Capabilities { trial: Some(self.engine.relative_size()), shared_bytes, bytes_a_call, ..Capabilities::default() }
    }

    fn bytes_to_download(&self) -> u64 {
        self.engine.bytes_to_download()
    }
}
