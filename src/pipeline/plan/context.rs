//! A job that knows which takes it lacks, and turns them into tasks. Nothing here loads a model.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, Mutex};

use mishear_audio::Clip;
use mishear_base::error::{Error, Result};
use mishear_base::threads::lock;
use mishear_corpus::{Corpus, Utterance};
use mishear_text::lang::FrontEnd;
use mishear_text::score::Norm;
use mishear_text::unicode::is_han;

use super::settings::VoiceKey;
use super::sweep::Sweep;
use super::todo::{Plan, Todo};
use super::upgrade::Upgrade;
use crate::pipeline::execute::stages::{Attempt, Stages, attempt};
use crate::pipeline::execute::synthesis::SynthesisRequest;
use crate::pipeline::execute::task::{Key, SpeechSource, Task};
use crate::run::{Failure, RunSettings};
use crate::store::Pair;
use crate::store::audio::AudioStore;

pub struct RunContext {
    pub corpus: Corpus,
    pub plan: Plan,
    pub sweep: Sweep,
    pub front_end: Box<dyn FrontEnd>,
    pub settings: RunSettings,
    /// How the stored run's settings differ from those.
    pub upgrade: Upgrade,
    pub stages: Arc<Stages>,
    /// One for each voice.
    pub voice_keys: Vec<VoiceKey>,
    pub audio_store: Arc<AudioStore>,
    /// Each caveat is logged for its first row only. The flags mark them all.
    pub warned: Mutex<BTreeSet<String>>,
}

impl RunContext {
    /// `takes` share their row and voice.
    pub fn task(&self, takes: &[Todo]) -> (Task, Attempt<SpeechSource>) {
        let key = takes[0].key;
        let utterance = match self.utterance(key) {
            Ok(utterance) => utterance,
            Err(fatal) => {
                let takes = takes.iter().map(|todo| (todo.key.variant.condition, 0)).collect();
                return (Task { id: key.task(), takes, text: String::new() }, Err(fatal));
            }
        };
        let source = self.source(key, &utterance);
        if let Ok(Ok(SpeechSource::Text(SynthesisRequest { caveat: Some(caveat), .. }))) = &source
            && lock(&self.warned).insert(caveat.clone())
        {
            tracing::warn!("{}", self.corpus.about(key.row as usize, ":", caveat));
        }
        let seeded = |todo: &Todo| (todo.key.variant.condition, self.sweep.seed_of(&utterance, todo.key.variant));
        (Task { id: key.task(), takes: takes.iter().map(seeded).collect(), text: utterance.text }, source)
    }

    pub fn utterance(&self, key: Key) -> Result<Utterance> {
        self.corpus.utterance(key.row as usize)
    }

    pub fn voice_key(&self, voice: u16) -> &VoiceKey {
        &self.voice_keys[usize::from(voice)]
    }

    /// Whether a change of the engines concerns this stored take.
    pub fn is_outdated(&self, pair: &Pair) -> bool {
        let condition = self.stages.acoustics.conditions.iter().find(|condition| condition.name == pair.condition);
        condition.is_some_and(|condition| self.upgrade.concerns(pair.voice.as_deref(), condition))
    }

    pub fn source(&self, key: Key, utterance: &Utterance) -> Attempt<SpeechSource> {
        if let Err(failure) = attempt("read", || check(utterance))? {
            return Ok(Err(failure));
        }
        let source = match key.variant.voice {
            Some(voice) => attempt("speak", || self.request(voice, utterance).map(SpeechSource::Text))?,
            None => attempt("read", || self.recording(key.row, utterance).map(SpeechSource::Recording))?,
        };
        if source.is_ok() && self.stages.norm.apply(&utterance.text)?.is_empty() {
            let reason = "the text is only marks and symbols: there is nothing to score".into();
            return Ok(Err(Failure { stage: "score".into(), reason }));
        }
        Ok(source)
    }

    /// The stored speech of every utterance in the corpus, in each of its voices.
    pub fn stored_speech(&self) -> Result<HashSet<String>> {
        let mut clips = HashSet::new();
        for utterance in self.corpus.utterances() {
            let utterance @ Utterance { fault: None, .. } = utterance? else { continue };
            let voices: BTreeSet<_> = self.sweep.variants(&utterance).iter().filter_map(|each| each.voice).collect();
            for request in voices.into_iter().filter_map(|voice| self.request(voice, &utterance).ok()) {
                clips.extend(request.cache_keys().filter_map(|cache_key| self.audio_store.clip_of(cache_key)));
            }
        }
        Ok(clips)
    }

    /// The voices with something to say that is not in the audio store.
    pub fn voices_needed(&self) -> Result<BTreeSet<u16>> {
        let mut needed = BTreeSet::new();
        for takes in self.plan.tasks_from(0) {
            if let Some(voice) = takes[0].key.variant.voice.filter(|voice| !needed.contains(voice))
                && let Ok(SpeechSource::Text(request)) = self.source(takes[0].key, &self.utterance(takes[0].key)?)?
                && request.cache_keys().any(|cache_key| self.audio_store.find(cache_key).is_none())
            {
                needed.insert(voice);
            }
        }
        Ok(needed)
    }

    /// Reads the first texts, which loads the dictionaries that they need.
    pub fn warm_up(&self) {
        for key in self.plan.tasks_from(0).take(64).map(|takes| takes[0].key).filter(|key| key.variant.voice.is_some())
        {
            // A failure comes again when its take is made.
            let _ = attempt("speak", || self.utterance(key).map(|utterance| self.front_end.warm_up(&utterance.text)));
        }
    }

    pub(super) fn request(&self, voice: u16, utterance: &Utterance) -> Result<SynthesisRequest> {
        let (voice, voice_key) = (self.stages.voice(voice), self.voice_key(voice));
        let (text, mut manner) = (self.corpus.layout.to_say(utterance), self.sweep.manner(utterance));
        let mut prepare = |text: &str| {
            let spoken = voice.tts.prepare_as(text, &*self.front_end, &manner);
            // The parts of a passage must not all slip at the same places.
            manner.seed = manner.seed.wrapping_add(1);
            spoken
        };
        let (whole, mut parts) = (prepare(&text)?, Vec::new());
        for sentences in
            self.stages.norm.language().split_passage(&text).into_iter().filter(|_| self.settings.whole_sentences)
        {
            match prepare(sentences) {
                // There is nothing in them to say. The whole text's warnings tell so.
                Err(Error::Take(_)) if !sentences.contains(|c: char| is_han(c) || c.is_ascii_alphanumeric()) => {}
                part => parts.push(part?),
            }
        }
        let speaker =
            self.sweep.speaker(utterance).map(|(speaker, seed)| (speaker.to_json(), speaker.channel(seed).into()));
        let in_clauses = self.settings.reuses_clauses();
        Ok(SynthesisRequest {
            speaker,
            ..SynthesisRequest::in_parts(&whole, &parts, (&*voice.tts, &voice_key.in_cache_keys()), in_clauses)
        })
    }

    fn recording(&self, row: u32, utterance: &Utterance) -> Result<Clip> {
        let recording =
            self.corpus.recording(row as usize, utterance).ok_or_else(|| Error::Take("it has no recording".into()))?;
        let decode = || recording.decode(self.plan.recordings.get(&(row as usize))).and_then(Clip::from_audio);
        let clip = self.stages.clock.time(|times| &mut times.decoding, decode);
        clip.map_err(|cause| Error::Take(format!("the recording {}: {cause}", recording.path.display())))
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
