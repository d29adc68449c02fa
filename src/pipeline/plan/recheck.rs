//! Stored takes that may no longer stand, because their audio is lost or a stage has changed.
//!
//! A take's input is its audio. That is made again, from stored speech where it can be, and the take
//! stands if the bytes are the same. No transcript is ever kept beside audio that it was not heard from.

use std::path::Path;

use mishear_base::error::{Error, Result};
use mishear_base::files;
use mishear_base::threads;
use mishear_report::counted;
use once_cell::sync::OnceCell;
use rayon::prelude::*;

use super::context::RunContext;
use crate::pipeline::execute::task::Key;
use crate::store::audio::{AudioCache, AudioStore, MemoryCache};
use crate::store::{Database, Pair, Run, TakeState};

pub struct Doubtful {
    pub key: Key,
    /// `None` if its audio was not kept.
    sha256: Option<String>,
    is_lost: bool,
    /// Whether a change of the engines concerns it.
    pub is_outdated: bool,
}

/// What came of making a take's audio again.
pub enum Verdict {
    Same,
    /// It differs, or nothing shows that it does not.
    Other,
    /// Its recording or its voice failed, for this reason. So the take could not be made again either.
    Unavailable(String),
}

/// What may be done to make a take's audio again.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// Load no model and write nothing.
    Look,
    /// Put back what can be made from stored speech.
    Restore,
    /// Speak again too, on this many cores.
    Speak(usize),
}

/// The takes whose audio is missing or cut short. For an update, also those whose audio is damaged
/// within, which means reading it all, and those that the upgrade concerns.
pub async fn find(context: &RunContext, database: &Database, run: &Run, update: bool) -> Result<Vec<Doubtful>> {
    let RunContext { corpus, plan, sweep, audio_store, upgrade, .. } = context;
    let check = |state: TakeState| {
        let TakeState::Done(pair) = state else { return None };
        let is_lost = audio_store.keeps() && pair.audio.as_ref().is_some_and(|path| !is_whole(path, &pair, update));
        let is_outdated = update && context.is_outdated(&pair);
        (is_lost || is_outdated).then(|| (Pair { fields: "".into(), ..pair }, is_lost, is_outdated))
    };
    let mut found: Vec<(Pair, bool, bool)> = Vec::new();
    if audio_store.keeps() || update && upgrade.any() {
        let visit = |states: Vec<TakeState>| {
            found.par_extend(states.into_par_iter().filter_map(check));
            Ok(())
        };
        database.each_batch(run, visit).await?;
    }
    if found.is_empty() {
        return Ok(Vec::new());
    }
    let key_of = plan.holding(corpus, sweep);
    let doubtful = |(pair, is_lost, is_outdated): (Pair, bool, bool)| {
        Some(Doubtful { key: key_of(&pair)?, sha256: pair.audio.as_deref().and_then(hash_in), is_lost, is_outdated })
    };
    Ok(found.into_iter().filter_map(doubtful).collect())
}

/// The stored takes whose rows have not changed.
pub async fn every_take(context: &RunContext, database: &Database, run: &Run) -> Result<Vec<Key>> {
    let (mut keys, key_of) = (Vec::new(), context.plan.holding(&context.corpus, &context.sweep));
    let visit = |state| {
        if let TakeState::Done(pair) = state {
            keys.extend(key_of(&pair));
        }
        Ok(())
    };
    database.each_take(run, visit).await.map(|()| keys)
}

pub fn hash_in(path: &Path) -> Option<String> {
    Some(path.file_stem()?.to_str()?.to_owned())
}

fn is_whole(path: &Path, pair: &Pair, by_hash: bool) -> bool {
    match by_hash {
        true => files::sha256_of_file(path).ok() == hash_in(path),
        false => path.metadata().is_ok_and(|file| pair.seconds.map(AudioStore::bytes_of) == Some(file.len())),
    }
}

/// Makes each take's audio again, and puts it back where it was lost and is the same.
pub fn settle(context: &RunContext, takes: &[Doubtful], effort: Effort) -> Result<Vec<Verdict>> {
    let RunContext { stages, audio_store, .. } = context;
    let (may_speak, jobs) = if let Effort::Speak(jobs) = effort { (true, jobs) } else { (false, 1) };
    let lost = takes.iter().filter(|take| take.is_lost).count();
    if lost > 0 && effort != Effort::Look {
        tracing::info!("the audio of {} is missing or damaged; making it again", counted(lost, "take"));
    }
    let is_noisy = |key: Key| !stages.acoustics.conditions[usize::from(key.variant.condition)].steps.is_empty();
    let has_talk = !takes.iter().any(|take| is_noisy(take.key))
        || (may_speak || stages.acoustics.is_talk_stored(audio_store)?)
            && stages.acoustics.talk(&**audio_store, jobs).map(|_| true)?;

    let loaded: Vec<OnceCell<()>> = stages.voices.iter().map(|_| OnceCell::new()).collect();
    let verdict = |take: &Doubtful| {
        let (key, voice, utterance) = (take.key, take.key.variant.voice, context.utterance(take.key)?);
        let source = match context.source(key, &utterance)? {
            Ok(source) => source,
            Err(failure) if voice.is_none() => return Ok(Verdict::Unavailable(failure.reason)),
            Err(_) => return Ok(Verdict::Other),
        };
        let Some(sha256) = take.sha256.as_ref().filter(|_| has_talk || !is_noisy(key)) else {
            return Ok(Verdict::Other);
        };
        let speaks = voice.filter(|_| may_speak && take.is_lost);
        let ready = || match speaks {
            Some(voice) => loaded[usize::from(voice)].get_or_try_init(|| stages.voice(voice).tts.load()),
            None => Err(Error::Take("its speech is not stored".into())),
        };
        let speech = match stages.speak(source, voice, &**audio_store, ready)? {
            Ok(speech) => speech,
            Err(failure) if speaks.is_some() => return Ok(Verdict::Unavailable(failure.reason)),
            Err(_) => return Ok(Verdict::Other),
        };
        let seed = context.sweep.seed_of(&utterance, key.variant);
        match stages.condition(&speech, key.variant, seed, &MemoryCache::default())? {
            Ok(sound) if files::sha256(sound.clip.to_wav()?) == *sha256 => {
                if take.is_lost && effort != Effort::Look {
                    audio_store.put(&sound.clip)?;
                }
                Ok(Verdict::Same)
            }
            Ok(_) => Ok(Verdict::Other),
            Err(failure) => Ok(Verdict::Unavailable(failure.reason)),
        }
    };
    let threads = stages.voices.iter().map(|voice| voice.tts.resources().calls(jobs)).fold(jobs, usize::min);
    threads::try_map(takes, threads, verdict)
}
