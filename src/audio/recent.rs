//! The speech made last, for a run that keeps no audio: its conditions and clauses still share it.

use std::collections::{HashMap, VecDeque};

use super::Clip;

/// 64 MB, or about 35 minutes.
const MOST_SAMPLES: usize = 32 << 20;
const MOST_CLIPS: usize = 20_000;

#[derive(Default)]
pub struct Recent {
    clips: HashMap<String, Clip>,
    oldest_first: VecDeque<String>,
    samples: usize,
}

impl Recent {
    pub fn get(&self, recipe: &str) -> Option<Clip> {
        self.clips.get(recipe).cloned()
    }

    /// The recipe must be new.
    pub fn put(&mut self, recipe: &str, clip: Clip) {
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
        let mut recent = Recent::default();
        ["a", "b", "c"].into_iter().for_each(|recipe| recent.put(recipe, Clip(vec![0; MOST_SAMPLES / 2])));
        assert_eq!(["a", "b", "c"].map(|recipe| recent.clips.contains_key(recipe)), [false, true, true]);
    }
}
