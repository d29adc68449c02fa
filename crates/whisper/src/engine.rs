//! A model on its device. Nothing is read or downloaded until it is needed.

use std::sync::Mutex;

use mishear_audio::RATE;
use mishear_base::Remedy::JobLanguage;
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::models::Cache;
use mishear_base::threads::lock;
use mishear_text::lang::Language;
use mishear_text::transcript::Transcript;
use once_cell::sync::OnceCell;
use serde_json::{Value, json};

use super::checkpoint::Checkpoint;
use super::decoding::{Decoding, too_long};
use super::ggml::Header;
use super::gpus::{Device, Gpu};
use super::mel::{self, Mel};
use super::rules::Rules;
use super::states::{States, state_bytes_on_cpu};
use super::vocabulary::{LONGEST_PROMPT, TokenId, Vocabulary};
use super::windows::Listener;
use super::{abi, ffi, ggml, kernels, pieces, trim};

/// Raise this when the same samples and model could give another transcript.
pub const VERSION: u32 = 4;

/// Raise this when they could give other alternatives or tokens, or another transcript by beam search.
pub const SEARCH_VERSION: u32 = 1;

/// Whisper-base's. A wider model has enough work in each operation for several threads.
const SMALL_WIDTH: u32 = 512;
const MOST_THREADS: usize = 8;

/// whisper.cpp answers 100 ms or less with no text and no error.
const FEWEST_SAMPLES: usize = 11 * mel::HOP;

/// Whether the CPU does the heavy arithmetic with our kernels, and not with ggml's.
pub fn has_fast_kernels() -> bool {
    kernels::is_usable() && abi::is_switched_off().is_ok_and(|is_off| !is_off)
}

/// What a model takes of the machine when it runs on the CPU.
pub struct Needs {
    /// The bytes of its weights, which all calls share.
    pub shared_bytes: u64,
    pub bytes_a_call: u64,
    /// The most threads that one call can keep busy.
    pub threads: usize,
}

/// One copy of the weights, for all threads.
pub struct Engine {
    /// A hub name (`org/name` or `org/name@revision`), a checkpoint's folder or a ggml file.
    pub model: String,
    pub device: Device,
    /// Their numbers, where it is not to run on the first.
    pub gpus: Vec<usize>,
    checkpoint: OnceCell<Checkpoint>,
    header: OnceCell<Header>,
    heads: OnceCell<Vec<(usize, usize)>>,
    loaded: OnceCell<Loaded>,
}

struct Loaded {
    gpus: Vec<Gpu>,
    mel: Mel,
    states: States,
    vocabulary: Vocabulary,
    suppressed: (Vec<TokenId>, Option<TokenId>),
    last_prompt: Mutex<(String, Vec<TokenId>)>,
}

impl Engine {
    pub fn new(model: String) -> Self {
        let (checkpoint, header, heads, loaded) = Default::default();
        Self { model, device: Device::Auto, gpus: Vec::new(), checkpoint, header, heads, loaded }
    }

    fn checkpoint(&self) -> Result<&Checkpoint> {
        self.checkpoint.get_or_try_init(|| Checkpoint::find(&self.model, &Cache::from_env()?))
    }

    fn loaded(&self) -> Result<&Loaded> {
        self.loaded.get_or_try_init(|| {
            let gpus = Gpu::choose(self.device, &self.gpus)?;
            let path = self.checkpoint()?.to_ggml(&Cache::from_env()?)?;
            let header = ggml::verify(&path)?;
            let (states, mel) = (States::load(&path, &header, &gpus)?, Mel::new(header.mels as usize));
            let vocabulary = states.with_one(|state| Ok(state.vocabulary()))?;
            Ok(Loaded {
                gpus,
                mel,
                states,
                suppressed: vocabulary.suppressed(),
                vocabulary,
                last_prompt: Mutex::default(),
            })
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

    /// The heads whose attention gives the tokens their times.
    pub fn alignment_heads(&self) -> Result<&[(usize, usize)]> {
        Ok(self.heads.get_or_try_init(|| self.checkpoint()?.alignment_heads(&self.model, &Cache::from_env()?))?)
    }

    /// Loads the model, and refuses a prompt that it would cut short.
    pub fn prompt_tokens(&self, prompt: &str) -> Result<Vec<TokenId>> {
        if prompt.trim().is_empty() {
            return Ok(Vec::new());
        }
        let Loaded { vocabulary, last_prompt, .. } = self.loaded()?;
        let mut last = lock(last_prompt);
        if last.0 != prompt {
            *last = (prompt.into(), vocabulary.of_prompt(prompt)?);
        }
        if last.1.len() > LONGEST_PROMPT { Err(too_long(last.1.len(), "tokens")) } else { Ok(last.1.clone()) }
    }

    /// Refuses a language that the model does not know. No weights are downloaded for it.
    pub fn require_language(&self, language: &dyn Language) -> Result<()> {
        let (model, code) = (&self.model, language.whisper_code());
        match self.header()?.knows(ffi::language_number(code)) {
            true => Ok(()),
            false if self.header()?.is_multilingual() => {
                Err(Error::Input(message!("the model {model:?} does not know the language {code:?}")))
            }
            false => Err(Error::Input(message!(
                "{model:?} is an English-only model, and the language is {code:?}; choose another model, or set {JobLanguage}"
            ))),
        }
    }

    fn header(&self) -> Result<&Header> {
        self.header.get_or_try_init(|| self.checkpoint()?.header(&Cache::from_env()?))
    }

    /// It uses as many threads as it was [granted](mishear_base::threads::with_cores).
    pub fn transcribe(&self, samples: &[f32], decoding: &Decoding) -> Result<Transcript> {
        if samples.len() < FEWEST_SAMPLES {
            let millis = samples.len() * 1000 / RATE as usize;
            return Err(Error::Take(format!("the audio lasts {millis} ms, too short for Whisper to transcribe")));
        }
        decoding.check()?;
        let Loaded { mel: spectrogram, states, vocabulary, suppressed, .. } = self.loaded()?;
        self.require_language(decoding.language)?;
        let language = ffi::language_number(decoding.language.whisper_code()).unwrap_or_default();
        let task = [vocabulary.start, vocabulary.start + 1 + language, vocabulary.transcribe];
        let listener = Listener {
            task: if self.header()?.is_multilingual() { &task } else { &task[..1] },
            decoding,
            rules: Rules { vocabulary, suppressed, timestamps: decoding.timestamps },
            prompt: &self.prompt_tokens(&decoding.prompt)?,
            heads: if decoding.details.tokens { self.alignment_heads()? } else { &[] },
        };
        let mut whole = Transcript::default();
        for (start, piece) in pieces::split(samples) {
            let mel = spectrogram.of(piece)?;
            let heard = states.with_one(|state| {
                state.set_mel(&mel, spectrogram.bands())?;
                let mut hear = |positions| listener.hear(state, piece.len() / mel::HOP, positions);
                if decoding.trimmed { trim::transcribe(piece.len(), hear) } else { Ok(hear(None)?.transcript) }
            })?;
            whole.append(|_, _| "", heard, start as f64 / f64::from(RATE));
        }
        let mut whole = whole.trimmed();
        whole.keep_distinct(decoding.details.alternatives, decoding.language);
        Ok(whole)
    }

    /// No weights are downloaded for it.
    pub fn needs(&self) -> Result<Needs> {
        let header = self.header()?;
        let threads = if header.encoder.width > SMALL_WIDTH { MOST_THREADS } else { 1 };
        Ok(Needs { shared_bytes: header.weight_bytes(), bytes_a_call: state_bytes_on_cpu(header), threads })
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
