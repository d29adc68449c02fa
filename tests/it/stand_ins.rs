//! Quick engines for testing all that surrounds the real ones.
//!
//! The voice writes a text's bytes as samples and the recogniser reads them back, hearing 店 as 電.
//! So a transcript shows which audio was heard.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use mishear::{Asr, Audio, Error, Job, Result, Tts, Voice};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::harness::Folder;
use crate::mock::Mock;

#[derive(Clone, Default)]
pub struct Engines {
    pub loads: Arc<AtomicUsize>,
    pub spoken: Arc<Mutex<Vec<String>>>,
    pub heard: Arc<AtomicUsize>,
    /// Text with this in it cannot be spoken.
    pub refuse: Option<&'static str>,
    /// Text with this in it finds the service down.
    pub outage: Option<&'static str>,
    pub accent: &'static str,
    pub gpu: bool,
}

impl Engines {
    pub fn install(&self, job: Job) -> Job {
        job.voices([Voice::new("stand-in", self.clone())]).asr(self.clone())
    }

    /// What was spoken since the last call, sorted.
    pub fn take_spoken(&self) -> Vec<String> {
        let mut spoken = std::mem::take(&mut *self.spoken.lock().unwrap());
        spoken.sort();
        spoken
    }
}

pub fn samples(text: &str) -> Vec<i16> {
    [-1000].into_iter().chain(text.bytes().map(i16::from)).collect()
}

impl Tts for Engines {
    fn settings(&self) -> Result<Value> {
        Ok(json!({ "accent": self.accent }))
    }

    fn load(&self) -> Result<()> {
        self.loads.fetch_add(1, Ordering::SeqCst);
        Ok(())
    }

    fn compute_backend(&self) -> Option<String> {
        Some("cpu".into())
    }

    fn speak(&self, text: &str) -> Result<Audio> {
        assert!(!text.contains("panic"), "the voice broke");
        if self.refuse.is_some_and(|word| text.contains(word)) {
            return Err(Error::Take("the voice refuses".into()));
        }
        if self.outage.is_some_and(|word| text.contains(word)) {
            return Err(Error::Engine("the service is down".into()));
        }
        self.spoken.lock().unwrap().push(text.into());
        let scale = if text.contains("NaN") { f32::NAN } else { 32_768.0 };
        Ok(Audio::new(
            samples(&format!("{text}{}", self.accent)).into_iter().map(|sample| f32::from(sample) / scale).collect(),
            16_000,
        ))
    }
}

impl Asr for Engines {
    fn settings(&self) -> Result<Value> {
        Ok(json!({ "backend": "stand-in" }))
    }

    fn load(&self) -> Result<String> {
        self.loads.fetch_add(1, Ordering::SeqCst);
        Ok(if self.gpu { "cuda" } else { "cpu" }.into())
    }

    fn transcribe(&self, samples: &[f32]) -> Result<String> {
        self.heard.fetch_add(1, Ordering::SeqCst);
        let bytes = samples.iter().filter(|&&sample| sample > 0.0).map(|sample| (sample * 32_768.0) as u8).collect();
        Ok(String::from_utf8(bytes).unwrap().replace('店', "電").replace("聽不見", ""))
    }
}

/// Their like behind HTTP, for the binary. The voice refuses 拒絕, and takes 鑰匙 for a wrong key.
pub struct Services {
    /// The options that choose the recogniser, and those that choose the voice too.
    pub asr: String,
    pub options: String,
}

impl Services {
    /// `listening` is called before each transcript is given.
    pub fn start(folder: &Folder, listening: impl Fn() + Send + 'static) -> Self {
        let voice = Mock::start(|_, asked| {
            match serde_json::from_str::<Value>(&asked.body).unwrap_or_default()["input"].as_str() {
                Some("鑰匙") => (401, Vec::new()),
                Some("拒絕") | None => (400, Vec::new()),
                // Raw samples, which must not pass for text.
                Some(text) => (200, [b"\x80\x80<<", hex::encode(text).as_bytes(), b">>"].concat()),
            }
        });
        let recogniser = Mock::start(move |_, asked| {
            listening();
            let said = || String::from_utf8(hex::decode(asked.body.split_once("<<")?.1.split_once(">>")?.0).ok()?).ok();
            // Altered audio is heard as its hash, taken without the boundary, which is random.
            let boundary = asked.headers["content-type"].split_once("boundary=").unwrap().1;
            let hash = || hex::encode(&Sha256::digest(asked.body.replace(boundary, ""))[..4]);
            let text = said().map_or_else(hash, |text| text.replace('店', "電"));
            (200, json!({ "text": text }).to_string().into())
        });
        let file =
            format!("backend = 'openai'\nbase_url = '{}'\nmodel = 'm'\nvoice = 'v'\npcm_rate = 16000", voice.url);
        folder.write("service.toml", file);
        let asr = format!("--asr-url {} --model m", recogniser.url);
        Self { options: format!("--voice service.toml {asr}"), asr }
    }
}
