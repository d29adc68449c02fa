//! The built-in backend: Kokoro-82M, run in this process.

pub(crate) mod english;
pub(crate) mod phonemes;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mishear_audio::{self as audio, Audio};
use mishear_base::error::{Error, Result};
use mishear_base::models::Cache;
use mishear_kokoro::{Engine, RATE, Source, Speaker};
use mishear_text::lang::zh::{self, G2p};
use once_cell::sync::OnceCell;
use serde::Deserialize;
use serde_json::{Value, json};

use super::runtime::{PROVIDER, Runtime};
use super::spoken::Spoken;
use super::synthesiser::{Tts, options};
use crate::run::Resources;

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
    runtime: Runtime,
    loaded: OnceCell<(Arc<Engine>, Speaker)>,
}

pub(super) fn from_file(settings: toml::Table, folder: &Path, _: &str) -> Result<Arc<dyn Tts>, String> {
    let Options { voice, speed, model } = options(settings)?;
    let speed = speed.unwrap_or(1.0);
    if !(0.5..=2.0).contains(&speed) {
        return Err(format!("speed is {speed}, but must be from 0.5 to 2"));
    }
    let source = match model {
        Some(model) => Source::in_folder(&folder.join(model), &voice),
        None => Source::published(&voice),
    };
    let source = source.map_err(|cause| cause.to_string())?;
    Ok(Arc::new(Kokoro { source, voice, speed, runtime: Runtime::BuiltIn, loaded: OnceCell::new() }))
}

impl Kokoro {
    fn loaded(&self) -> Result<&(Arc<Engine>, Speaker)> {
        self.loaded.get_or_try_init(|| {
            let cache = Cache::from_env()?;
            let speaker = self.source.speaker(&cache)?;
            Ok((Engine::shared(&self.source.model, &self.runtime, &cache)?, speaker))
        })
    }
}

impl Tts for Kokoro {
    fn settings(&self) -> Result<Value> {
        let mut settings = json!({
            "backend": "kokoro",
            "voice": self.voice,
            "speed": self.speed,
            "model_sha256": self.source.model.sha256,
            "tokenizer_sha256": self.source.tokenizer.sha256,
            "voice_sha256": self.source.styles.sha256,
            "front_end_version": zh::VERSION,
            "vocoder_version": mishear_kokoro::VERSION,
        });
        if let Some(provider) = self.runtime.provider() {
            settings[PROVIDER] = provider.into();
        }
        Ok(settings)
    }

    fn prepare(&self, text: &str) -> Result<Spoken> {
        self.prepare_with(text, &G2p::default())
    }

    fn prepare_with(&self, text: &str, g2p: &G2p) -> Result<Spoken> {
        phonemes::spell(&g2p.read_aloud(text)?)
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

    fn compute_backend(&self) -> Option<String> {
        Some(self.runtime.provider().unwrap_or("cpu").into())
    }

    fn on_runtime(&self, runtime: &Runtime) -> Option<Arc<dyn Tts>> {
        let (voice, source, runtime) = (self.voice.clone(), self.source.clone(), runtime.clone());
        (runtime != self.runtime)
            .then(|| Arc::new(Self { voice, source, runtime, loaded: OnceCell::new(), ..*self }) as _)
    }

    fn bytes_to_download(&self) -> u64 {
        Cache::from_env().map_or(0, |cache| cache.bytes_to_download(&self.source.model))
    }
}
