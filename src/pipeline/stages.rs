//! The work on one take, in two blocking stages: get its audio, then hear it.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::acoustics::Acoustics;
use super::clock::Clock;
use super::plan::{Plan, Todo};
use super::script::Script;
use super::settings;
use super::sweep::Sweep;
use crate::asr::Asr;
use crate::audio::{self, Clip, Shelf};
use crate::corpus::{Corpus, Utterance};
use crate::error::{Error, Result};
use crate::files;
use crate::mandarin::Reader;
use crate::score::{Norm, Score};
use crate::store::{Failure, Heard, Take};
use crate::threads::{lock, panic_message};
use crate::tts::Voice;

/// All that the workers share.
pub struct Stages {
    pub corpus: Corpus,
    pub plan: Plan,
    pub sweep: Sweep,
    /// In the order of the sweep.
    pub voices: Vec<Voice>,
    pub acoustics: Acoustics,
    pub asr: Arc<dyn Asr>,
    pub reader: Reader,
    pub settings: Value,
    pub shelf: Shelf,
    pub clock: Clock,
    /// Each caveat is logged for its first row only. The flags mark them all.
    pub warned: Mutex<BTreeSet<String>>,
}

/// A take's audio, stored and ready to be heard.
pub struct Sound {
    clip: Clip,
    sha256: Option<String>,
    /// The stored speech that it was made from.
    speech: Vec<String>,
    flags: Vec<&'static str>,
    draws: Option<Value>,
}

impl Sound {
    fn new(clip: Clip) -> Self {
        Self { clip, sha256: None, speech: Vec::new(), flags: Vec::new(), draws: None }
    }
}

/// The inner error fails one take. The outer one stops the run.
pub type Attempt<T> = Result<Result<T, Failure>>;

impl Stages {
    pub fn voice(&self, todo: Todo) -> Option<&Voice> {
        self.voices.get(usize::from(todo.variant.voice?))
    }

    pub fn script(&self, voice: &Voice, utterance: &Utterance) -> Result<Script> {
        let spoken = voice.tts.prepare_with(&self.corpus.layout.to_say(utterance), &self.reader)?;
        Ok(Script::new(spoken, &self.settings["voices"][&voice.name], settings::reuses_clauses(&self.settings)))
    }

    /// The voices with something to say that is not on the shelf.
    pub fn voices_needed(&self) -> Result<Vec<&Voice>> {
        let mut needed = BTreeSet::new();
        for &todo in &self.plan.todo {
            let Some(voice) = self.voice(todo).filter(|_| !needed.contains(&todo.variant.voice)) else { continue };
            let utterance = self.corpus.utterance(todo.row);
            let script = attempt("speak", || check(&utterance).and_then(|()| self.script(voice, &utterance)))?;
            if script.is_ok_and(|script| !script.is_on(&self.shelf)) {
                needed.insert(todo.variant.voice);
            }
        }
        Ok(needed.into_iter().flatten().map(|index| &self.voices[usize::from(index)]).collect())
    }

    /// `core` waits for the voice's turn, which is held until its result is dropped.
    pub fn sound<Core>(&self, todo: Todo, utterance: &Utterance, core: impl Fn() -> Result<Core>) -> Attempt<Sound> {
        if let Err(failure) = attempt("read", || check(utterance))? {
            return Ok(Err(failure));
        }
        let sound = match self.voice(todo) {
            Some(voice) => attempt("speak", || self.speech(voice, utterance, core))?,
            None => attempt("read", || self.recording(todo, utterance).map(Sound::new))?,
        };
        let mut sound = match sound {
            Ok(sound) => sound,
            Err(failure) => return Ok(Err(failure)),
        };
        attempt("condition", || {
            let condition = &self.acoustics.conditions[usize::from(todo.variant.condition)];
            let seed = self.sweep.seed_of(utterance, todo.variant);
            (sound.clip, sound.draws) =
                self.acoustics.apply(condition, sound.clip, self.voice(todo), seed, &self.shelf)?;
            sound.sha256 = self.shelf.put(&sound.clip)?;
            sound.speech.retain(|piece| Some(piece) != sound.sha256.as_ref());
            Ok(sound)
        })
    }

    fn speech<Core>(&self, voice: &Voice, utterance: &Utterance, core: impl Fn() -> Result<Core>) -> Result<Sound> {
        let script = self.script(voice, utterance)?;
        let (clip, speech) = script.clip(&self.shelf, |form| {
            let _core = core()?;
            let clip = self.clock.time(|times| &mut times.speaking, || Clip::from_audio(voice.tts.speak(form)?))?;
            self.clock.add(|times| &mut times.speech, clip.seconds());
            Ok(clip)
        })?;
        if let Some(caveat) = script.spoken.caveat().filter(|caveat| lock(&self.warned).insert(caveat.clone())) {
            tracing::warn!("row {:?}: {caveat}", utterance.id);
        }
        Ok(Sound { speech, flags: script.spoken.flags(clip.seconds()), ..Sound::new(clip) })
    }

    pub fn recording(&self, todo: Todo, utterance: &Utterance) -> Result<Clip> {
        let path = self.corpus.locate(utterance.recording.as_deref().unwrap_or_default());
        let failure = |cause: &dyn std::fmt::Display| Error::Take(format!("the recording {}: {cause}", path.display()));
        let bytes = std::fs::read(&path).map_err(|cause| failure(&cause))?;
        if self.plan.recordings.get(&todo.row) != Some(&files::sha256(&bytes)) {
            return Err(failure(&"it changed while the run was going"));
        }
        audio::decode(&bytes).and_then(Clip::from_audio).map_err(|cause| failure(&cause))
    }

    pub fn hear(&self, utterance: &Utterance, sound: Sound, backend: &str) -> Attempt<Take> {
        attempt("transcribe", || {
            let asr_text =
                self.clock.time(|times| &mut times.transcribing, || self.asr.transcribe(&sound.clip.samples()))?;
            let (score, flags) = Score::with_flags(&utterance.text, &asr_text)?;
            let heard = Heard {
                audio_sha256: sound.sha256,
                speech: sound.speech,
                seconds: sound.clip.seconds(),
                backend: backend.to_owned(),
                draws: sound.draws,
            };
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
