//! The speech made last, where none is written to disk: utterances still share their clauses.

use std::collections::{HashMap, VecDeque};
use std::sync::Mutex;

use super::keyed_lock::Claims;
use super::{Keeper, Kept};
use crate::audio::Clip;
use crate::util::error::Result;
use crate::util::threads::lock;

/// 32 MB, or about 17 minutes.
const MOST_SAMPLES: usize = 16 << 20;
const MOST_CLIPS: usize = 10_000;

#[derive(Default)]
pub struct Recent {
    held: Mutex<Held>,
    claims: Claims,
}

#[derive(Default)]
struct Held {
    clips: HashMap<String, Clip>,
    oldest_first: VecDeque<String>,
    samples: usize,
}

impl Keeper for Recent {
    fn keeps(&self) -> bool {
        false
    }

    fn put(&self, _: &Clip) -> Result<Option<String>> {
        Ok(None)
    }

    fn find_or_make(&self, recipe: &str, make: &dyn Fn() -> Result<Clip>) -> Result<Kept> {
        let _claim = self.claims.claim(recipe);
        if let Some(clip) = lock(&self.held).clips.get(recipe) {
            return Ok((clip.clone(), None));
        }
        let clip = make()?;
        lock(&self.held).add(recipe, clip.clone());
        Ok((clip, None))
    }
}

impl Held {
    fn add(&mut self, recipe: &str, clip: Clip) {
        self.samples += clip.0.len();
        self.clips.insert(recipe.into(), clip);
        self.oldest_first.push_back(recipe.into());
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
        let recent = Recent::default();
        let get =
            |recipe, level| recent.find_or_make(recipe, &|| Ok(Clip(vec![level; MOST_SAMPLES / 2]))).unwrap().0.0[0];
        assert_eq!(["a", "b", "c"].map(|recipe| get(recipe, 1)), [1, 1, 1]);
        assert_eq!(["c", "b", "a"].map(|recipe| get(recipe, 2)), [1, 1, 2]);
    }
}
