//! Speech synthesis.

mod azure;
mod command;
mod command_files;
pub(crate) mod kokoro;
mod openai;
mod pace;
mod service;
mod voice;

use std::time::Duration;

pub use voice::Voice;

use crate::audio::Audio;
use crate::mandarin::G2p;
use crate::util::error::Result;

/// The key in a voice's settings for the hashes of the files that its program uses.
pub(crate) const VOICE_FILES: &str = "files_sha256";

/// A speech synthesiser. A run calls one from several threads at once, never from tokio's.
pub trait Tts: Send + Sync {
    /// All that decides the sound, such as model hashes and the speaker, and no secret.
    /// Stored audio is reused exactly when these settings and the spoken form are equal.
    fn settings(&self) -> Result<serde_json::Value>;

    /// Turns text into what [`speak`](Self::speak) takes. By default that is the text itself.
    fn prepare(&self, text: &str) -> Result<Spoken> {
        Ok(Spoken::new(text))
    }

    /// As [`prepare`](Self::prepare), under a run's accent and lexicon.
    #[doc(hidden)]
    fn prepare_with(&self, text: &str, g2p: &G2p) -> Result<Spoken> {
        let (text, pinyin_ignored) = g2p.respell(text);
        Ok(Spoken { pinyin_ignored, ..self.prepare(&text)? })
    }

    /// Gets ready to speak. Not called when all the audio that a run needs is stored.
    fn load(&self) -> Result<()> {
        Ok(())
    }

    /// Speaks a prepared form. Return [`Error::Take`](crate::Error::Take) to fail this take alone.
    fn speak(&self, form: &str) -> Result<Audio>;

    /// For a voice that runs elsewhere: the most calls of [`speak`](Self::speak) to have under way.
    /// By default each call takes one of this machine's cores.
    fn concurrency(&self) -> Option<usize> {
        None
    }

    /// The bytes that [`load`](Self::load) would download, for an estimate.
    fn bytes_to_download(&self) -> u64 {
        0
    }
}

/// A backend's options, from its voice file's keys.
fn options<T: serde::de::DeserializeOwned>(settings: toml::Table) -> Result<T, String> {
    settings.try_into().map_err(|cause| cause.to_string().replace('\n', " "))
}

/// A text as a voice will say it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spoken {
    /// What [`Tts::speak`] is given: text, phonemes or markup.
    pub form: String,
    /// Characters of the text that will not be heard. Any flags the take `unspoken`.
    pub unspoken: Vec<char>,
    /// Words that will be said letter by letter. Any flags the take `spelled_out`.
    pub spelled_out: Vec<String>,
    /// Words whose sound is guessed from their spelling.
    guessed: Vec<String>,
    /// Whether the lexicon gives pinyin for a word, and the voice takes only text.
    pinyin_ignored: bool,
    /// The least that the speech should last, where another program may silently leave some out.
    shortest: Duration,
}

impl Spoken {
    /// A form that leaves nothing out.
    pub fn new(form: impl Into<String>) -> Self {
        Self { form: form.into(), ..Self::default() }
    }

    fn by_another_program(text: &str) -> Self {
        Self { shortest: pace::shortest(text, 1.0), ..Self::new(text) }
    }

    /// What a user should know about how the text will sound, if anything.
    pub(crate) fn caveat(&self) -> Option<String> {
        let unspoken =
            (!self.unspoken.is_empty()).then(|| format!("{:?} cannot be spoken", String::from_iter(&self.unspoken)));
        let spelled = (!self.spelled_out.is_empty())
            .then(|| format!("{:?} is said letter by letter", self.spelled_out.join(" ")));
        let guessed =
            (!self.guessed.is_empty()).then(|| format!("the sound of {:?} is a guess", self.guessed.join(" ")));
        let ignored = self.pinyin_ignored.then(|| "this voice cannot be given the lexicon's pinyin".into());
        [unspoken, spelled, guessed, ignored]
            .into_iter()
            .flatten()
            .reduce(|first, second| format!("{first}, and {second}"))
    }

    pub(crate) fn warnings(&self) -> TtsWarnings {
        let flags = [
            ("unspoken", !self.unspoken.is_empty()),
            ("spelled_out", !self.spelled_out.is_empty()),
            ("guessed", !self.guessed.is_empty()),
            ("pinyin_ignored", self.pinyin_ignored),
        ];
        let raised = flags.into_iter().filter(|(_, raised)| *raised).map(|(name, _)| name.into()).collect();
        TtsWarnings { raised, shortest: self.shortest }
    }
}

/// What a take's flags need to know of its [`Spoken`].
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct TtsWarnings {
    raised: Vec<String>,
    shortest: Duration,
}

impl TtsWarnings {
    /// For a take whose speech lasts `seconds`.
    pub fn flags(&self, seconds: f64) -> Vec<String> {
        let short = seconds < self.shortest.as_secs_f64();
        short.then(|| "short_audio".into()).into_iter().chain(self.raised.iter().cloned()).collect()
    }
}
