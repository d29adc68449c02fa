//! What a run needs of any voice backend.

use std::sync::Arc;

use mishear_audio::Audio;
use mishear_base::error::Result;
use mishear_text::lang::FrontEnd;

use serde_json::Value;

use super::manner::Manner;
use super::runtime::SpeechRuntime;
use super::spoken::Spoken;
use crate::engine::Capabilities;
use crate::run::Resources;

/// A speech synthesiser. A run calls one from several threads at once, never from tokio's.
pub trait Tts: Send + Sync {
    /// All that decides the sound, such as model hashes and the speaker, and no secret.
    /// Stored audio is reused exactly when these settings and the spoken form are equal.
    fn settings(&self) -> Result<Value>;

    /// The names of those settings that are versions of its own code. Where only they differ, a finished run stays as it
    /// is, and [`Job::update`](crate::Job::update) brings it up to date. Any other difference calls for another run.
    fn versions(&self) -> &[&str] {
        &[]
    }

    /// What its stored speech is found by, beside the spoken form: by default all of these, its settings.
    fn speech_key(&self, settings: Value) -> Value {
        settings
    }

    /// The built-in voice that it sounds like, which is then left out of the babble around it. By default that is the
    /// `voice` among its settings.
    fn speaker(&self) -> Result<Option<String>> {
        Ok(self.settings()?["voice"].as_str().map(String::from))
    }

    /// Whether its [settings](Self::settings) change whenever its results may. If not, it must make a stored take again,
    /// and the same, before a run is resumed with it.
    fn is_identified(&self) -> bool {
        true
    }

    /// Turns text into what [`speak`](Self::speak) takes. By default that is the text itself.
    fn prepare(&self, text: &str) -> Result<Spoken> {
        Ok(Spoken::new(text))
    }

    /// As [`prepare`](Self::prepare), with the front end of a run's language, which has its accent and lexicon.
    /// By default it gives `prepare` the text with the lexicon's respellings.
    fn prepare_with(&self, text: &str, front_end: &dyn FrontEnd) -> Result<Spoken> {
        let (text, pinyin_ignored) = front_end.respell(text);
        Ok(Spoken { pinyin_ignored, ..self.prepare(&text)? })
    }

    /// As [`prepare_with`](Self::prepare_with), in a speaker's manner. A run calls only this. By default the manner is
    /// ignored: a voice that heeds it says so in its [capabilities](Capabilities::follows_manner).
    fn prepare_as(&self, text: &str, front_end: &dyn FrontEnd, _manner: &Manner) -> Result<Spoken> {
        self.prepare_with(text, front_end)
    }

    /// The form for one clause of a prepared form, when a run [joins clauses](crate::Job::reuse_clauses). The silence at
    /// the ends of its speech is then cut off, so a voice may save itself making that. By default it is the clause.
    fn clause_form(&self, clause: &str) -> String {
        clause.into()
    }

    /// Gets ready to speak. Not called when all the audio that a run needs is stored.
    fn load(&self) -> Result<()> {
        Ok(())
    }

    /// Speaks a prepared form. Return [`Error::Take`](crate::Error::Take) to fail this take alone.
    fn speak(&self, form: &str) -> Result<Audio>;

    /// What it needs while it works: by default a core for each call.
    fn resources(&self) -> Resources {
        Resources::CPU
    }

    /// What else a run may do with it.
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    /// The compute backend that it speaks on, such as `cpu`, if it knows. A run records it.
    fn compute_backend(&self) -> Option<String> {
        None
    }

    /// The same voice on this runtime, if it [follows the speech device](Capabilities::follows_speech_device) and is
    /// not there already.
    fn on_runtime(&self, _runtime: &SpeechRuntime) -> Option<Arc<dyn Tts>> {
        None
    }

    /// The bytes that [`load`](Self::load) would download, for an estimate.
    fn bytes_to_download(&self) -> u64 {
        0
    }
}
