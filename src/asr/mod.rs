//! Speech recognition.

pub(crate) mod openai;
pub(crate) mod whisper;

pub use whisper::{Device, Whisper};

use crate::util::error::Result;

/// A speech recogniser. A run calls one from several threads at once, never from tokio's.
pub trait Asr: Send + Sync {
    /// All that decides a transcript, such as model hashes and decoding options, and no secret.
    /// It is stored with the run, and a run is resumed only with equal settings.
    fn settings(&self) -> Result<serde_json::Value>;

    /// Gets ready to transcribe and names the compute backend really in use, such as `cpu`.
    /// Not called when a run has nothing left to do.
    fn load(&self) -> Result<String>;

    /// Transcribes 16 kHz mono samples. Return [`Error::Take`](crate::Error::Take) to fail this
    /// take alone.
    fn transcribe(&self, samples: &[f32]) -> Result<String>;

    /// Facts for the run's record that do not decide a transcript, such as a model's name.
    /// Called after [`load`](Self::load).
    fn notes(&self) -> serde_json::Value {
        serde_json::Value::Null
    }

    /// The bytes that [`load`](Self::load) would download, for an estimate.
    fn bytes_to_download(&self) -> u64 {
        0
    }
}
