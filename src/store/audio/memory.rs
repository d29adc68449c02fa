//! The speech made last, where none is written to disk: utterances still share their clauses.

use std::collections::{HashMap, VecDeque};
use std::sync::Mutex;

use super::keyed_lock::KeyedLock;
use super::{AudioCache, CachedClip};
use crate::audio::Clip;
use crate::util::error::Result;
use crate::util::threads::lock;

/// 32 MB, or about 17 minutes.
const MOST_SAMPLES: usize = 16 << 20;
const MOST_CLIPS: usize = 10_000;

#[derive(Default)]
pub struct MemoryCache {
    held: Mutex<Held>,
    making: KeyedLock,
}

#[derive(Default)]
struct Held {
    clips: HashMap<String, Clip>,
    oldest_first: VecDeque<String>,
    samples: usize,
}

impl AudioCache for MemoryCache {
    fn keeps(&self) -> bool {
        false
    }

    fn put(&self, _: &Clip) -> Result<Option<String>> {
        Ok(None)
    }

    fn find_or_make(&self, cache_key: &str, make: &dyn Fn() -> Result<Clip>) -> Result<CachedClip> {
        let _guard = self.making.lock(cache_key);
        if let Some(clip) = lock(&self.held).clips.get(cache_key) {
            return Ok((clip.clone(), None));
        }
        let clip = make()?;
        lock(&self.held).add(cache_key, clip.clone());
        Ok((clip, None))
    }
}

impl Held {
    fn add(&mut self, cache_key: &str, clip: Clip) {
        self.samples += clip.0.len();
        self.clips.insert(cache_key.into(), clip);
        self.oldest_first.push_back(cache_key.into());
        while (self.samples > MOST_SAMPLES || self.clips.len() > MOST_CLIPS)
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.samples -= self.clips.remove(&oldest).map_or(0, |clip| clip.0.len());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_is_forgotten_first() {
        let memory = MemoryCache::default();
        let get = |cache_key, level| {
            memory.find_or_make(cache_key, &|| Ok(Clip(vec![level; MOST_SAMPLES / 2]))).unwrap().0.0[0]
        };
        assert_eq!(["a", "b", "c"].map(|cache_key| get(cache_key, 1)), [1, 1, 1]);
        assert_eq!(["c", "b", "a"].map(|cache_key| get(cache_key, 2)), [1, 1, 2]);
    }
}
