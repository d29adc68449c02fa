//! The work on one take, in two blocking stages: get its audio, then hear it.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use serde_json::{Value, json};

use super::plan::{Plan, Todo};
use crate::asr::Asr;
use crate::audio::{self, Clip, Shelf};
use crate::corpus::{Corpus, Utterance};
use crate::error::{Error, Result};
use crate::files;
use crate::score::{Norm, Score};
use crate::store::{Failure, Heard, Take};
use crate::threads::panic_message;
use crate::tts::{Spoken, Voice};

/// All that the workers share.
pub struct Stages {
    pub corpus: Corpus,
    pub plan: Plan,
    pub voices: Vec<Voice>,
    pub asr: Arc<dyn Asr>,
    pub settings: Value,
    pub shelf: Shelf,
}

/// A take's audio, stored and ready to be heard.
pub struct Sound {
    clip: Clip,
    sha256: String,
    flags: Vec<&'static str>,
}

/// The inner error fails one take. The outer one stops the run.
pub type Attempt<T> = Result<Result<T, Failure>>;

impl Stages {
    pub fn voice(&self, todo: Todo) -> Option<&Voice> {
        self.voices.get(usize::from(todo.voice?))
    }

    /// What the voice will say, and the recipe that its audio is looked up by.
    pub fn script(&self, voice: &Voice, text: &str) -> Result<(Spoken, String)> {
        let spoken = voice.tts.prepare(text)?;
        let mut recipe =
            json!({ "form": spoken.form, "voice": self.settings["voices"][&voice.name], "resampler": audio::VERSION });
        recipe.sort_all_objects();
        Ok((spoken, files::sha256(recipe.to_string())))
    }

    /// The voices with something to say that is not on the shelf.
    pub fn voices_needed(&self) -> Result<Vec<&Voice>> {
        let mut needed = BTreeSet::new();
        for &todo in &self.plan.todo {
            let Some(voice) = self.voice(todo).filter(|_| !needed.contains(&todo.voice)) else { continue };
            let utterance = self.corpus.utterance(todo.row);
            let script = attempt("speak", || check(&utterance).and_then(|()| self.script(voice, &utterance.text)))?;
            if script.is_ok_and(|(_, recipe)| self.shelf.find(&recipe).is_none()) {
                needed.insert(todo.voice);
            }
        }
        Ok(needed.into_iter().flatten().map(|index| &self.voices[usize::from(index)]).collect())
    }

    /// `core` waits for the voice's turn, which is held until its result is dropped.
    pub fn sound<Core>(&self, todo: Todo, utterance: &Utterance, core: impl Fn() -> Result<Core>) -> Attempt<Sound> {
        if let Err(failure) = attempt("read", || check(utterance))? {
            return Ok(Err(failure));
        }
        let Some(voice) = self.voice(todo) else { return attempt("read", || self.recording(todo, utterance)) };
        attempt("speak", || {
            let (spoken, recipe) = self.script(voice, &utterance.text)?;
            let (clip, sha256) = self.shelf.find_or_make(&recipe, || {
                let _core = core()?;
                Clip::from_audio(voice.tts.speak(&spoken.form)?)
            })?;
            if let Some(caveat) = spoken.caveat() {
                tracing::warn!("row {:?}: {caveat}", utterance.id);
            }
            Ok(Sound { flags: spoken.flags(clip.seconds()), clip, sha256 })
        })
    }

    fn recording(&self, todo: Todo, utterance: &Utterance) -> Result<Sound> {
        let path = self.corpus.locate(utterance.recording.as_deref().unwrap_or_default());
        let failure = |cause: &dyn std::fmt::Display| Error::Take(format!("the recording {}: {cause}", path.display()));
        let bytes = std::fs::read(&path).map_err(|cause| failure(&cause))?;
        if self.plan.recordings.get(&todo.row) != Some(&files::sha256(&bytes)) {
            return Err(failure(&"it changed while the run was going"));
        }
        let clip = audio::decode(&bytes).and_then(Clip::from_audio).map_err(|cause| failure(&cause))?;
        Ok(Sound { sha256: self.shelf.put(&clip)?, clip, flags: Vec::new() })
    }

    pub fn hear(&self, utterance: &Utterance, sound: Sound, backend: &str) -> Attempt<Take> {
        attempt("transcribe", || {
            let asr_text = self.asr.transcribe(&sound.clip.samples())?;
            let (score, flags) = Score::with_flags(&utterance.text, &asr_text)?;
            let heard =
                Heard { audio_sha256: sound.sha256, seconds: sound.clip.seconds(), backend: backend.to_owned() };
            Ok(Take { asr_text, score, flags: [sound.flags, flags].concat(), heard: Some(heard) })
        })
    }
}

/// Fails a row that could not be read, or that no transcript could be scored against.
pub fn check(utterance: &Utterance) -> Result<()> {
    match &utterance.fault {
        Some(fault) => Err(Error::Take(fault.clone())),
        None if Norm::Surface.apply(&utterance.text)?.is_empty() => {
            Err(Error::Take("the text is only punctuation: there is nothing to speak or score".into()))
        }
        None => Ok(()),
    }
}

fn attempt<T>(stage: &str, work: impl FnOnce() -> Result<T>) -> Attempt<T> {
    let reason = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(value)) => return Ok(Ok(value)),
        Ok(Err(Error::Take(reason))) => reason,
        Ok(Err(fatal)) => return Err(fatal),
        Err(panic) => format!("internal error: {}", panic_message(&*panic)),
    };
    Ok(Err(Failure { stage: stage.into(), reason }))
}
