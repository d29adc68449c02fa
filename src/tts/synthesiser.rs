//! What a run needs of any voice backend.

use std::sync::Arc;

use mishear_audio::Audio;
use mishear_base::error::Result;
use mishear_text::lang::zh::G2p;

use super::runtime::Runtime;
use super::spoken::Spoken;
use crate::run::Resources;

/// The key in a voice's settings for the hashes of the files that its program uses.
pub(crate) const VOICE_FILES: &str = "files_sha256";

/// A speech synthesiser. A run calls one from several threads at once, never from tokio's.
pub trait Tts: Send + Sync {
    /// All that decides the sound, such as model hashes and the speaker, and no secret.
    /// Stored audio is reused exactly when these settings and the spoken form are equal.
    fn settings(&self) -> Result<serde_json::Value>;

    /// Whether its [settings](Self::settings) change whenever its results may. If not, it must make a stored take again,
    /// and the same, before a run is resumed with it.
    fn is_identified(&self) -> bool {
        true
    }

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

    /// What it needs while it works. By default that follows from [`concurrency`](Self::concurrency).
    fn resources(&self) -> Resources {
        self.concurrency().map_or(Resources::CPU, |calls| Resources::OFFLOADED.concurrency(calls))
    }

    /// The compute backend that it speaks on, such as `cpu`, if it knows. A run records it.
    fn compute_backend(&self) -> Option<String> {
        None
    }

    /// For a built-in voice: the same voice, run by `runtime`.
    #[doc(hidden)]
    fn on_runtime(&self, _runtime: &Runtime) -> Option<Arc<dyn Tts>> {
        None
    }

    /// The bytes that [`load`](Self::load) would download, for an estimate.
    fn bytes_to_download(&self) -> u64 {
        0
    }
}

/// A backend's options, from its voice file's keys.
pub(super) fn options<T: serde::de::DeserializeOwned>(settings: toml::Table) -> Result<T, String> {
    settings.try_into().map_err(|cause| cause.to_string().replace('\n', " "))
}
