//! Stored takes that may no longer stand, because their audio is lost or a stage has changed.
//!
//! A take's input is its audio. That is made again, from stored speech where it can be, and the take
//! stands if the bytes are the same. No transcript is ever kept beside audio that it was not heard from.

use std::collections::HashSet;
use std::path::Path;

use rayon::prelude::*;

use super::planned::Planned;
use super::task::Key;
use crate::audio::{Keeper, Recent, Shelf};
use crate::error::{Error, Result};
use crate::files;
use crate::report::counted;
use crate::store::{Database, Pair, Run, Slot};
use crate::threads::{self, Lazy};

pub struct Doubtful {
    pub key: Key,
    /// `None` if its audio was not kept.
    sha256: Option<String>,
    pub is_lost: bool,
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
pub async fn find(planned: &Planned, database: &Database, run: &Run, update: bool) -> Result<Vec<Doubtful>> {
    let Planned { corpus, plan, sweep, stages, shelf, upgrade, .. } = planned;
    let is_outdated = |pair: &Pair| {
        let condition = stages.acoustics.conditions.iter().find(|condition| condition.name == pair.condition);
        update && condition.is_some_and(|condition| upgrade.concerns(pair.voice.as_deref(), condition))
    };
    let check = |slot: Slot| {
        let Slot::Done(pair) = slot else { return None };
        let is_lost = shelf.keeps() && pair.audio.as_ref().is_some_and(|path| !is_whole(path, &pair, update));
        (is_lost || is_outdated(&pair)).then(|| (Pair { fields: String::new(), ..pair }, is_lost))
    };
    let mut found: Vec<(Pair, bool)> = Vec::new();
    if shelf.keeps() || update && upgrade.any() {
        let visit = |slots: Vec<Slot>| {
            found.par_extend(slots.into_par_iter().filter_map(check));
            Ok(())
        };
        database.each_batch(run, visit).await?;
    }
    if found.is_empty() {
        return Ok(Vec::new());
    }
    let (row_of, dropped) = (corpus.finder(), plan.drop.iter().collect::<HashSet<_>>());
    let doubtful = |(pair, is_lost): (Pair, bool)| {
        let name = (pair.id, pair.text_column.unwrap_or_default());
        let row = row_of(&name.0, &name.1).filter(|_| !dropped.contains(&name))? as u32;
        let variant = sweep.find(pair.voice.as_deref().unwrap_or_default(), &pair.condition)?;
        Some(Doubtful { key: Key { row, variant }, sha256: pair.audio.as_deref().and_then(hash_in), is_lost })
    };
    Ok(found.into_iter().filter_map(doubtful).collect())
}

fn hash_in(path: &Path) -> Option<String> {
    Some(path.file_stem()?.to_str()?.to_owned())
}

fn is_whole(path: &Path, pair: &Pair, by_hash: bool) -> bool {
    match by_hash {
        true => files::sha256_of_file(path).ok() == hash_in(path),
        false => path.metadata().is_ok_and(|file| pair.seconds.map(Shelf::bytes_of) == Some(file.len())),
    }
}

/// Returns the takes whose audio does not come back the same. The lost audio of the others is put back.
pub fn settle(planned: &Planned, takes: Vec<Doubtful>, effort: Effort) -> Result<Vec<Doubtful>> {
    let Planned { stages, shelf, .. } = planned;
    let (may_speak, jobs) = if let Effort::Speak(jobs) = effort { (true, jobs) } else { (false, 1) };
    let lost = takes.iter().filter(|take| take.is_lost).count();
    if lost > 0 && effort != Effort::Look {
        tracing::info!("the audio of {} is missing or damaged; making it again", counted(lost, "take"));
    }
    let is_noisy = |key: Key| !stages.acoustics.conditions[usize::from(key.variant.condition)].steps.is_empty();
    let has_talk = !takes.iter().any(|take| is_noisy(take.key))
        || (may_speak || stages.acoustics.is_talk_on(shelf)?) && stages.acoustics.talk(&**shelf, jobs).map(|_| true)?;

    let loaded: Vec<Lazy<()>> = stages.voices.iter().map(|_| Lazy::new()).collect();
    let comes_back = |take: &Doubtful| {
        let (key, voice) = (take.key, take.key.variant.voice);
        let Some(sha256) = take.sha256.as_ref().filter(|_| has_talk || !is_noisy(key)) else { return Ok(false) };
        let ready = || match voice.filter(|_| may_speak && take.is_lost) {
            Some(voice) => loaded[usize::from(voice)].get_or_try(|| stages.voice(voice).tts.load()),
            None => Err(Error::Take("its speech is not stored".into())),
        };
        let utterance = planned.utterance(key);
        let Ok(source) = planned.source(key, &utterance)? else { return Ok(false) };
        let Ok(speech) = stages.speak(source, voice, &**shelf, ready)? else { return Ok(false) };
        let seed = planned.sweep.seed_of(&utterance, key.variant);
        let Ok(sound) = stages.condition(&speech, key.variant, seed, &Recent::default())? else { return Ok(false) };
        let is_same = files::sha256(sound.clip.to_wav()?) == *sha256;
        if is_same && take.is_lost && effort != Effort::Look {
            shelf.put(&sound.clip)?;
        }
        Ok(is_same)
    };
    let threads = stages.voices.iter().filter_map(|voice| voice.tts.concurrency()).fold(jobs, usize::min);
    let mut stands = threads::try_map(&takes, threads, comes_back)?.into_iter();
    Ok(takes.into_iter().filter(|_| stands.next() == Some(false)).collect())
}
