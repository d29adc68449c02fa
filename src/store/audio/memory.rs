//! The speech made last, where none is written to disk: utterances still share their clauses.

use std::sync::Arc;

use mishear_audio::Clip;
use mishear_base::error::Result;
use moka::ops::compute::Op;
use moka::policy::EvictionPolicy;
use moka::sync::Cache;

use super::cache::{AudioCache, CachedClip};

/// 32 MB, or about 17 minutes.
const MOST_SAMPLES: usize = 16 << 20;
const MOST_CLIPS: usize = 10_000;

pub struct MemoryCache(Cache<String, Arc<CachedClip>>);

impl Default for MemoryCache {
    fn default() -> Self {
        Self::holding(MOST_SAMPLES)
    }
}

impl MemoryCache {
    pub(super) fn holding(samples: usize) -> Self {
        let weight = |_: &String, held: &Arc<CachedClip>| {
            held.0.0.len().clamp(MOST_SAMPLES / MOST_CLIPS, u32::MAX as usize) as u32
        };
        // The default policy would refuse a new clip in favour of those that were asked for more often.
        Self(
            Cache::builder()
                .eviction_policy(EvictionPolicy::lru())
                .weigher(weight)
                .max_capacity(samples as u64)
                .build(),
        )
    }

    /// Threads that ask for one key take turns, so each gets the clip or an error of its own.
    pub(super) fn get_or_make(&self, cache_key: &str, make: impl FnOnce() -> Result<CachedClip>) -> Result<CachedClip> {
        let outcome = self.0.entry_by_ref(cache_key).and_try_compute_with(|held| match held {
            Some(_) => Ok(Op::Nop),
            None => make().map(Arc::new).map(Op::Put),
        })?;
        // Evicts now, not after dozens more clips.
        self.0.run_pending_tasks();
        // Either arm above leaves an entry.
        Ok(Arc::unwrap_or_clone(outcome.unwrap().into_value()))
    }
}

impl AudioCache for MemoryCache {
    fn keeps(&self) -> bool {
        false
    }

    fn put(&self, _: &Clip) -> Result<Option<String>> {
        Ok(None)
    }

    fn find_or_make(&self, cache_key: &str, make: &dyn Fn() -> Result<Clip>) -> Result<CachedClip> {
        self.get_or_make(cache_key, || Ok((make()?, None)))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::thread;
    use std::time::Duration;

    use super::*;
    use mishear_base::error::Error;

    #[test]
    fn the_clip_unused_for_longest_is_forgotten_first() {
        let memory = MemoryCache::default();
        let get = |cache_key, level| {
            memory.find_or_make(cache_key, &|| Ok(Clip(vec![level; MOST_SAMPLES / 2]))).unwrap().0.0[0]
        };
        assert_eq!(["a", "a", "a", "b", "b", "b", "c"].map(|cache_key| get(cache_key, 1)), [1; 7]);
        assert_eq!(["c", "b", "a"].map(|cache_key| get(cache_key, 2)), [1, 1, 2]);
    }

    #[test]
    fn threads_that_ask_together_share_one_clip_and_no_error() {
        let (memory, attempts) = (MemoryCache::default(), AtomicUsize::new(0));
        let make = || {
            thread::sleep(Duration::from_millis(20));
            let is_first = attempts.fetch_add(1, Ordering::SeqCst) == 0;
            if is_first { Err(Error::Take("no audio".into())) } else { Ok(Clip(vec![1])) }
        };
        let served = thread::scope(|scope| {
            [(); 4].map(|()| scope.spawn(|| memory.find_or_make("a", &make).is_ok())).map(|asker| asker.join().unwrap())
        });
        assert_eq!((served.iter().filter(|&&ok| ok).count(), attempts.into_inner()), (3, 2));
    }
}
