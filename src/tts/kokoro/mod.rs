//! The built-in backend: Kokoro-82M, run in this process.

mod en;
pub(crate) mod front_ends;
mod lines;
mod phonemiser;
mod timing;
mod zh;

use std::path::PathBuf;
use std::sync::Arc;

use mishear_audio::{self as audio, Audio};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::models::Cache;
use mishear_kokoro::{CLAUSE, Engine, RATE, Source, Speaker};
use mishear_text::lang::{self, Accent, FrontEnd};
use once_cell::sync::OnceCell;
use serde::Deserialize;
use serde_json::{Value, json};

use super::manner::Manner;
use super::runtime::SpeechRuntime;
use super::spoken::Spoken;
use super::synthesiser::Tts;
use crate::engine::{Capabilities, EngineFile};
use crate::run::Resources;
use phonemiser::Phonemiser;

pub(super) const BACKEND: &str = "kokoro";
const FRONT_END_VERSION: &str = "front_end_version";
const VOCODER_VERSION: &str = "vocoder_version";

/// Any fixed number would do. Another would only hide the speech that is stored.
const FRONT_END_IN_KEYS: u32 = 3;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    voice: String,
    speed: Option<f64>,
    /// A folder to use in place of the download.
    model: Option<PathBuf>,
}

struct Kokoro {
    voice: String,
    speed: f64,
    source: Source,
    phonemiser: &'static dyn Phonemiser,
    runtime: SpeechRuntime,
    loaded: OnceCell<(Arc<Engine>, Speaker)>,
}

pub(super) fn from_file(file: EngineFile) -> Result<Arc<dyn Tts>> {
    let Options { voice, speed, model } = file.options()?;
    let speed = speed.unwrap_or(1.0);
    if !(0.5..=2.0).contains(&speed) {
        return Err(Error::Input(message!("speed is {speed}, but must be from 0.5 to 2")));
    }
    let source = match model {
        Some(model) => Source::in_folder(&file.folder().join(model), &voice)?,
        None => Source::published(&voice)?,
    };
    Kokoro::shared(voice, speed, source)
}

pub(super) fn published(voice: &str) -> Result<Arc<dyn Tts>> {
    Kokoro::shared(voice.into(), 1.0, Source::published(voice)?)
}

impl Kokoro {
    fn shared(voice: String, speed: f64, source: Source) -> Result<Arc<dyn Tts>> {
        let phonemiser = front_ends::of_voice(&voice);
        Ok(Arc::new(Self { source, voice, speed, phonemiser, runtime: Default::default(), loaded: OnceCell::new() }))
    }

    fn loaded(&self) -> Result<&(Arc<Engine>, Speaker)> {
        self.loaded.get_or_try_init(|| {
            let cache = Cache::from_env()?;
            let speaker = self.source.speaker(&cache)?;
            Ok((Engine::shared(&self.source.model, &self.runtime.0, &cache)?, speaker))
        })
    }
}

impl Tts for Kokoro {
    fn settings(&self) -> Result<Value> {
        Ok(self.runtime.recorded_in(json!({
            "backend": BACKEND,
            "voice": self.voice,
            "speed": self.speed,
            "model_sha256": self.source.model.sha256,
            "tokenizer_sha256": self.source.tokenizer.sha256,
            "voice_sha256": self.source.styles.sha256,
            FRONT_END_VERSION: self.phonemiser.version(),
            VOCODER_VERSION: mishear_kokoro::VERSION,
        })))
    }

    fn versions(&self) -> &[&str] {
        &[FRONT_END_VERSION, VOCODER_VERSION]
    }

    fn speech_key(&self, mut settings: Value) -> Value {
        // The form holds all that the front end decides, so its version keeps one value in every key.
        settings[FRONT_END_VERSION] = FRONT_END_IN_KEYS.into();
        settings
    }

    fn prepare(&self, text: &str) -> Result<Spoken> {
        self.prepare_with(text, &*lang::find(self.phonemiser.language())?.front_end(Accent::default(), None)?)
    }

    fn prepare_with(&self, text: &str, front_end: &dyn FrontEnd) -> Result<Spoken> {
        self.prepare_as(text, front_end, &Manner::default())
    }

    fn prepare_as(&self, text: &str, front_end: &dyn FrontEnd, manner: &Manner) -> Result<Spoken> {
        self.phonemiser.spell(text, front_end, manner)
    }

    fn clause_form(&self, clause: &str) -> String {
        format!("{CLAUSE}{clause}")
    }

    fn load(&self) -> Result<()> {
        self.loaded().map(drop)
    }

    fn speak(&self, form: &str) -> Result<Audio> {
        let (engine, speaker) = self.loaded()?;
        let mut samples = Vec::new();
        for phonemes in form.lines() {
            let part = engine.speak(&speaker.input(phonemes, self.speed as f32)?)?;
            if audio::is_silent(&part) {
                return Err(Error::Take(format!("Kokoro gave silent audio for {phonemes:?}")));
            }
            samples.extend(part);
        }
        Ok(Audio::new(samples, RATE))
    }

    fn resources(&self) -> Resources {
        // A voice whose speech is all stored is never loaded.
        let calls = self.loaded.get().and_then(|(engine, _)| engine.calls_on_gpus());
        calls.map_or(Resources::CPU, |calls| Resources::OFFLOADED.concurrency(calls))
    }

    fn capabilities(&self) -> Capabilities {
        let only_language = Some(self.phonemiser.language());
        Capabilities {
            trial: Some(1.0),
            warms_up: true,
            follows_speech_device: true,
            follows_manner: true,
            only_language,
            ..Capabilities::default()
        }
    }

    fn compute_backend(&self) -> Option<String> {
        Some(self.runtime.compute_backend().into())
    }

    fn on_runtime(&self, runtime: &SpeechRuntime) -> Option<Arc<dyn Tts>> {
        let (voice, source, runtime) = (self.voice.clone(), self.source.clone(), runtime.clone());
        (runtime != self.runtime)
            .then(|| Arc::new(Self { voice, source, runtime, loaded: OnceCell::new(), ..*self }) as _)
    }

    fn bytes_to_download(&self) -> u64 {
        Cache::from_env().map_or(0, |cache| cache.bytes_to_download(&self.source.model))
    }
}
