//! A run's conditions, with the recordings and the talkers that they need.

use std::collections::hash_map::{Entry, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use mishear_audio::Clip;
use mishear_audio::conditions::CLEAN;
use mishear_audio::conditions::{self, Condition, Recordings, Sources, StepKind};
use mishear_base::Remedy;
use mishear_base::Remedy::{JobImpulseDir, JobNoiseDir};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::threads::{self, lock};
use mishear_text::lang::Language;
use once_cell::sync::OnceCell;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::synthesis::SynthesisRequest;
use crate::run::RunSettings;
use crate::store::audio::{AudioCache, AudioStore};
use crate::tts::Voice;

/// The steps that draw on a folder: their kind, their form and the folder's option.
const NOISES: (StepKind, &str, Remedy) = (StepKind::Noise, "noise:SNR", JobNoiseDir);
const IMPULSES: (StepKind, &str, Remedy) = (StepKind::Impulses, "reverb:files", JobImpulseDir);

/// As a user asks for them.
pub struct Asked {
    pub conditions: Vec<String>,
    pub folders: Folders,
}

#[derive(Default)]
pub struct Folders {
    pub noises: Option<PathBuf>,
    pub impulses: Option<PathBuf>,
}

impl Default for Asked {
    fn default() -> Self {
        Self { conditions: vec![CLEAN.into()], folders: Folders::default() }
    }
}

/// All that decides the sound of the conditions, as a run records it.
#[derive(Default, Serialize, Deserialize)]
struct AcousticSettings {
    version: u32,
    /// Of each condition that has any, by its name.
    steps: Map<String, Value>,
    noises: Value,
    impulses: Value,
    /// Each one's settings, by its name.
    talkers: Map<String, Value>,
}

pub struct Acoustics {
    /// In the order of their names.
    pub conditions: Vec<Condition>,
    noises: Option<Recordings>,
    impulses: Option<Recordings>,
    /// Empty unless a condition has babble.
    talkers: Vec<(Voice, &'static str)>,
    talk: OnceCell<Vec<Clip>>,
    /// Each voice's speaker, which can be slow to get.
    speakers: Mutex<HashMap<String, String>>,
}

impl Acoustics {
    /// Refuses whatever would fail later. Loads no model.
    pub fn new(asked: &Asked, language: &dyn Language) -> Result<Self> {
        let mut conditions: Vec<_> =
            asked.conditions.iter().map(|text| Condition::parse(text)).collect::<Result<_>>()?;
        conditions.sort_by(|a, b| a.name.cmp(&b.name));
        if let Some(pair) = conditions.windows(2).find(|pair| pair[0].name == pair[1].name) {
            return Err(Error::Input(message!("the condition {:?} is given twice", pair[0].name)));
        } else if !(1..=usize::from(u16::MAX)).contains(&conditions.len()) {
            return Err(Error::Input(message!("a run needs from 1 to {} conditions", u16::MAX)));
        }
        let acoustics = Self::of(conditions, &asked.folders, language)?;
        let unused = [
            (asked.folders.noises.is_some() && acoustics.noises.is_none(), NOISES),
            (asked.folders.impulses.is_some() && acoustics.impulses.is_none(), IMPULSES),
        ];
        match unused.into_iter().find(|(unused, _)| *unused) {
            Some((_, (_, form, option))) => {
                Err(Error::Input(message!("{option} is given, but no condition has {form}")))
            }
            None => Ok(acoustics),
        }
    }

    /// The conditions that a run's settings record, with this machine's recordings.
    pub fn from_settings(settings: &RunSettings, folders: &Folders) -> Result<Self> {
        let recorded = AcousticSettings::deserialize(&settings.acoustics).unwrap_or_default();
        let steps = |name: &str| recorded.steps.get(name).and_then(Value::as_str).unwrap_or_default();
        let conditions = settings.conditions.iter().map(|name| Condition::from_steps(name, steps(name)));
        Self::of(conditions.collect::<Result<_>>()?, folders, settings.norm.language())
    }

    fn of(conditions: Vec<Condition>, folders: &Folders, language: &dyn Language) -> Result<Self> {
        let uses = |kind| conditions.iter().flat_map(|condition| &condition.steps).any(|step| step.kind == kind);
        let recordings = |(kind, form, option), folder: Option<&Path>| {
            let lacking =
                || Error::Input(message!("the condition {form} needs a folder of recordings; name one with {option}"));
            uses(kind).then(|| Recordings::find(folder.ok_or_else(lacking)?)).transpose()
        };
        let talkers = if uses(StepKind::Babble) { Voice::talkers(language)? } else { Vec::new() };
        if uses(StepKind::Babble) && talkers.is_empty() {
            let code = language.code();
            return Err(Error::Input(message!(
                "there is no babble in the language {code:?}; use noise:SNR with {JobNoiseDir}"
            )));
        }
        Ok(Self {
            noises: recordings(NOISES, folders.noises.as_deref())?,
            impulses: recordings(IMPULSES, folders.impulses.as_deref())?,
            talkers,
            talk: OnceCell::new(),
            speakers: Mutex::default(),
            conditions,
        })
    }

    /// All that decides the sound of the conditions. Null for a clean run.
    pub fn settings(&self) -> Result<Value> {
        let noisy = self.conditions.iter().filter(|condition| !condition.steps.is_empty());
        let steps: Map<_, _> = noisy.map(|condition| (condition.name.clone(), condition.spelt_out().into())).collect();
        let talkers = self.talkers.iter().map(|(voice, _)| Ok((voice.name.clone(), voice.tts.settings()?)));
        let settings = AcousticSettings {
            version: conditions::VERSION,
            steps,
            noises: json!(self.noises.as_ref().map(Recordings::settings)),
            impulses: json!(self.impulses.as_ref().map(Recordings::settings)),
            talkers: talkers.collect::<Result<_>>()?,
        };
        Ok(if settings.steps.is_empty() { Value::Null } else { json!(settings) })
    }

    pub fn talker(&self, name: &str) -> Option<&Voice> {
        self.talkers.iter().map(|(voice, _)| voice).find(|voice| voice.name == name)
    }

    /// Each talker's speech, made once for a database, on up to `jobs` cores.
    pub fn talk(&self, cache: &dyn AudioCache, jobs: usize) -> Result<&Vec<Clip>> {
        let say = |(voice, text): &(Voice, &str)| {
            let (clip, ..) = request_of(voice, text)?.clip(cache, |form| Clip::from_audio(voice.tts.speak(form)?))?;
            Ok(Clip::join(&[clip]))
        };
        self.talk.get_or_try_init(|| threads::try_map(&self.talkers, jobs, say))
    }

    /// Whether [`talk`](Self::talk) would find it all there, and load no model.
    pub fn is_talk_stored(&self, audio_store: &AudioStore) -> Result<bool> {
        let requests = self.talkers.iter().map(|(voice, text)| request_of(voice, text)).collect::<Result<Vec<_>>>()?;
        Ok(requests
            .iter()
            .flat_map(SynthesisRequest::cache_keys)
            .all(|cache_key| audio_store.find(cache_key).is_some()))
    }

    /// The speech under a condition, and what was drawn. The speaker is never among the talkers.
    pub fn apply(
        &self,
        condition: &Condition,
        speech: &Clip,
        speaker: Option<&Voice>,
        seed: u64,
        cache: &dyn AudioCache,
    ) -> Result<(Clip, Value)> {
        let talkers = self.talkers.iter().map(|(voice, _)| &*voice.name).zip(self.talk(cache, 1)?);
        let own = speaker.filter(|_| !self.talkers.is_empty()).map(|speaker| self.names_of(speaker)).transpose()?;
        let talkers = talkers.filter(|(name, _)| !own.iter().flatten().any(|own| own == name)).collect();
        let sources = Sources { noises: self.noises.as_ref(), impulses: self.impulses.as_ref(), talkers };
        condition.apply(speech, seed, &sources)
    }

    /// A voice file may give a built-in speaker another name.
    fn names_of(&self, voice: &Voice) -> Result<[String; 2]> {
        let speaker = match lock(&self.speakers).entry(voice.name.clone()) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => entry.insert(voice.tts.speaker()?.unwrap_or_default()).clone(),
        };
        Ok([voice.name.clone(), speaker])
    }
}

fn request_of(voice: &Voice, text: &str) -> Result<SynthesisRequest> {
    SynthesisRequest::new(&voice.tts.prepare(text)?, &*voice.tts, false)
}
