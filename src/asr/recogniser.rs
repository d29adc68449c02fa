//! What a run needs of any recogniser.

use std::sync::Arc;

use mishear_base::Remedy::JobAlternatives;
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_text::lang::Language;
use mishear_text::transcript::{Details, Transcript};

use crate::engine::Capabilities;
use crate::run::Resources;

/// A speech recogniser. A run calls one from several threads at once, never from tokio's.
pub trait Asr: Send + Sync {
    /// All that decides a transcript, such as model hashes and decoding options, and no secret.
    /// It is stored with the run, and a run is resumed only with equal settings.
    fn settings(&self) -> Result<serde_json::Value>;

    /// The names of those settings that are versions of its own code, as for [a voice](crate::Tts::versions).
    fn versions(&self) -> &[&str] {
        &[]
    }

    /// The same recogniser, listening for a run's language. By default it is used as it is. An error refuses the run.
    fn in_language(&self, _language: &dyn Language) -> Result<Option<Arc<dyn Asr>>> {
        Ok(None)
    }

    /// The same recogniser, giving these too from [`transcribe_batch`](Self::transcribe_batch). It is called only where a
    /// run asks for some. By default it is used as it is, and a take fails if its transcript lacks them. An error refuses
    /// the run.
    fn with_details(&self, _details: Details) -> Result<Option<Arc<dyn Asr>>> {
        Ok(None)
    }

    /// Whether its [settings](Self::settings) change whenever its results may. If not, it must make a stored take again,
    /// and the same, before a run is resumed with it.
    fn is_identified(&self) -> bool {
        true
    }

    /// Gets ready to transcribe and names the compute backend really in use, such as `cpu`.
    /// Not called when a run has nothing left to do.
    fn load(&self) -> Result<String>;

    /// Transcribes 16 kHz mono samples. Return [`Error::Take`] to fail this
    /// take alone.
    fn transcribe(&self, samples: &[f32]) -> Result<String>;

    /// Gives a result for each clip, in order. No result may depend on the other clips. A run calls
    /// only this, and by default it calls [`transcribe`](Self::transcribe) on each.
    fn transcribe_batch(&self, clips: &[&[f32]]) -> Vec<Result<Transcript>> {
        clips.iter().map(|samples| self.transcribe(samples).map(Transcript::from)).collect()
    }

    /// What it needs while it works: by default a core for each clip. Called after [`load`](Self::load).
    fn resources(&self) -> Resources {
        Resources::CPU
    }

    /// Facts for the run's record that do not decide a transcript, such as a model's name.
    /// Called after [`load`](Self::load).
    fn notes(&self) -> serde_json::Value {
        serde_json::Value::Null
    }

    /// What else a run may do with it.
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    /// The bytes that [`load`](Self::load) would download, for an estimate.
    fn bytes_to_download(&self) -> u64 {
        0
    }
}

pub fn for_run(asr: &Arc<dyn Asr>, language: &dyn Language, details: Details) -> Result<Arc<dyn Asr>> {
    let (asked, most) = (details.alternatives, Details::MOST_ALTERNATIVES);
    if asked > most {
        return Err(Error::Input(message!("{JobAlternatives} is {asked}, but can be at most {most}")));
    }
    let asr = asr.in_language(language)?.unwrap_or_else(|| Arc::clone(asr));
    Ok(if details.is_none() { None } else { asr.with_details(details)? }.unwrap_or(asr))
}
