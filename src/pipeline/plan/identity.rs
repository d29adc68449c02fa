//! Engines whose settings may stay the same when their results do not, such as a Python function.
//!
//! Such an engine must make a stored take again before a run goes on with it. Its speech is stored under a *tag*,
//! which a new run shares only if the voice still says a stored text the same.

use std::collections::{BTreeMap, BTreeSet};

use mishear_audio::Clip;
use mishear_base::Remedy::{JobName, JobRefresh, JobTrustEngines};
use mishear_base::error::{Error, Result};
use mishear_base::files;
use mishear_base::message;
use mishear_base::threads::blocking;

use super::context::RunContext;
use super::recheck::hash_in;
use crate::pipeline::execute::stages::attempt;
use crate::pipeline::execute::task::Key;
use crate::run::{Failure, unique_name};
use crate::store::audio::{AudioCache, MemoryCache};
use crate::store::{Database, Pair, Run, TakeState};

/// A take's recording may be gone, so a few are kept at hand.
const WITNESSES: usize = 3;
/// How many of the corpus's texts are looked up in the stored speech.
const TEXTS_LOOKED_UP: usize = 256;

/// How an engine that cannot be identified is dealt with.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    /// It must show that it is the same.
    Check,
    /// It is taken for the same, and not called.
    Assume,
    /// It is taken for another, since all is to be made again.
    Renew,
}

/// Stored takes that hold, by their voices. Those with the most errors tell recognisers apart best, and come first.
type Witnesses = BTreeMap<Option<u16>, Vec<(Key, Pair)>>;

impl RunContext {
    pub fn has_unidentified_engines(&self) -> bool {
        !self.stages.asr.is_identified() || self.voice_keys.iter().any(|voice_key| !voice_key.is_identified)
    }

    /// Refuses an engine that makes a stored take otherwise, and settles the tag of each voice's speech.
    pub async fn identify(mut self, database: &Database, run: Option<&Run>, trust: Trust) -> Result<Self> {
        if !self.has_unidentified_engines() {
            return Ok(self);
        }
        let witnesses = match run.filter(|_| trust == Trust::Check) {
            Some(run) => self.witnesses(database, run, |_, pair| !self.is_outdated(pair)).await?,
            None => Witnesses::new(),
        };
        let mut unsettled = Vec::new();
        for (voice, voice_key) in (0..).zip(&mut self.voice_keys).filter(|(_, voice_key)| !voice_key.is_identified) {
            let tags = database.speech_tags(&self.sweep.voices[usize::from(voice)]).await?;
            let own = run.map(|run| tags.iter().find(|(name, _)| *name == run.name).map_or("", |(_, tag)| tag));
            let mut known = Vec::from_iter(own.into_iter().chain(tags.iter().map(|(_, tag)| &**tag)).chain([""]));
            voice_key.tag = known[0].into();
            match trust {
                Trust::Renew => voice_key.tag = unique_name(),
                Trust::Check if !witnesses.contains_key(&Some(voice)) => {
                    known.dedup();
                    unsettled.push((voice, Vec::from_iter(known.into_iter().map(String::from))));
                }
                _ => {}
            }
        }
        let name = run.map(|run| run.name.clone()).unwrap_or_default();
        blocking(move || {
            for (voice, known) in unsettled {
                self.settle_tag(voice, known)?;
            }
            self.require_same(&name, witnesses).map(|()| self)
        })
        .await
    }

    /// Where a stage has a new version, only the update finds out which takes hold. The engines are tried on those.
    pub async fn identify_after_update(self, database: &Database, run: &Run, trust: Trust) -> Result<Self> {
        if trust != Trust::Check || !self.upgrade.any() || !self.has_unidentified_engines() {
            return Ok(self);
        }
        let (stale, name) = (BTreeSet::from_iter(self.plan.stale.iter().copied()), run.name.clone());
        let witnesses = self.witnesses(database, run, |key, _| !stale.contains(&key)).await?;
        blocking(move || self.require_same(&name, witnesses).map(|()| self)).await
    }

    fn require_same(&self, run: &str, mut witnesses: Witnesses) -> Result<()> {
        let is_doubted = |voice: Option<u16>| voice.is_some_and(|voice| !self.voice_key(voice).is_identified);
        let for_asr = witnesses.keys().copied().max_by_key(|&voice| is_doubted(voice));
        witnesses.retain(|&voice, _| is_doubted(voice) || Some(voice) == for_asr && !self.stages.asr.is_identified());
        match witnesses.values().find_map(|takes| self.doubt(takes).transpose()).transpose()? {
            Some(cause) => Err(Error::Conflict(message!(
                "the run {run:?} may have been made with another model of this name: {cause}\n\
                 Make every take again with {JobRefresh}, or start another run with {JobName}. \
                 If the model is the same, and only varies by itself, pass {JobTrustEngines}"
            ))),
            None => Ok(()),
        }
    }

    async fn witnesses(&self, database: &Database, run: &Run, holds: impl Fn(Key, &Pair) -> bool) -> Result<Witnesses> {
        let (mut witnesses, find) = (Witnesses::new(), self.plan.holding(&self.corpus, &self.sweep));
        let visit = |state| {
            if let TakeState::Done(pair) = state
                && let Some(key) = find(&pair).filter(|&key| holds(key, &pair))
            {
                let takes = witnesses.entry(key.variant.voice).or_default();
                let place = takes.partition_point(|(_, other)| other.score.errors >= pair.score.errors);
                takes.insert(place, (key, pair));
                takes.truncate(WITNESSES);
            }
            Ok(())
        };
        database.each_take(run, visit).await.map(|()| witnesses)
    }

    /// How the first of these takes that can be made again differs, or why none can be.
    fn doubt(&self, takes: &[(Key, Pair)]) -> Result<Option<String>> {
        let mut doubt = None;
        for (key, pair) in takes {
            let about = |verb: &str, reason: &str| self.corpus.about(key.row as usize, verb, reason);
            match attempt("check", || self.make_again(*key, pair))? {
                Ok(difference) => return Ok(difference.map(|how| about(" comes out otherwise:", &how))),
                Err(failure) => doubt = Some(about(" cannot be made again:", &failure.reason)),
            }
        }
        Ok(doubt)
    }

    fn make_again(&self, key: Key, pair: &Pair) -> Result<Option<String>> {
        let (stages, voice, memory) = (&self.stages, key.variant.voice, MemoryCache::default());
        let failed = |failure: Failure| Error::Take(failure.reason);
        let is_doubted = voice.is_some_and(|voice| !self.voice_key(voice).is_identified);
        let cache: &dyn AudioCache = if is_doubted { &memory } else { &*self.audio_store };
        let (utterance, ready) = (self.utterance(key)?, || stages.voice(voice.unwrap_or_default()).tts.load());
        let speech =
            stages.speak(self.source(key, &utterance)?.map_err(failed)?, voice, cache, ready)?.map_err(failed)?;
        let seed = self.sweep.seed_of(&utterance, key.variant);
        let sound = stages.condition(&speech, key.variant, seed, &memory)?.map_err(failed)?;
        let stored = pair.audio.as_deref().and_then(hash_in);
        let is_same_sound = match &stored {
            Some(sha256) => files::sha256(sound.clip.to_wav()?) == *sha256,
            None => pair.seconds == Some(sound.clip.seconds()),
        };
        if is_doubted && !is_same_sound {
            return Ok(Some(format!("the voice {:?} gives other audio", pair.voice.as_deref().unwrap_or_default())));
        } else if stored.is_some() && stages.asr.is_identified() {
            return Ok(None);
        }
        let heard = stages.hear(vec![(utterance.text, sound)], &stages.asr.load()?).swap_remove(0)?.map_err(failed)?;
        let (was, now) = (&pair.asr_text, heard.asr_text);
        Ok((*was != now).then(|| format!("it was heard as {was:?}, and now as {now:?}")))
    }

    /// Takes the first of the known tags whose speech the voice still makes, or else a new one.
    fn settle_tag(&mut self, voice: u16, known: Vec<String>) -> Result<()> {
        let spoken = MemoryCache::default();
        for tag in known {
            self.voice_keys[usize::from(voice)].tag = tag;
            let Some((form, sha256)) = self.stored_piece(voice)? else { continue };
            let tts = &self.stages.voice(voice).tts;
            let speak = || tts.load().and_then(|()| Clip::from_audio(tts.speak(&form)?));
            let hash = attempt("speak", || Ok(files::sha256(spoken.find_or_make(&form, &speak)?.0.to_wav()?)))?;
            if hash.is_ok_and(|hash| hash == sha256) {
                return Ok(());
            }
        }
        self.voice_keys[usize::from(voice)].tag = unique_name();
        Ok(())
    }

    /// A form that the corpus calls for, with the hash of its stored speech.
    fn stored_piece(&self, voice: u16) -> Result<Option<(String, String)>> {
        for utterance in self.corpus.utterances().take(TEXTS_LOOKED_UP) {
            let utterance = utterance?;
            let Ok(request) = attempt("speak", || self.request(voice, &utterance))? else { continue };
            let stored = |(form, cache_key): (String, String)| Some((form, self.audio_store.clip_of(&cache_key)?));
            if let Some(found) = request.pieces.into_iter().find_map(stored) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}
