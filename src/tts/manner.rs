//! How a speaker says a text, as far as only the voice itself can do it.

use mishear_base::random::Random;

/// A speaker's timing, pitch, slips and accent. The default is the voice's own way of speaking.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Manner {
    /// Multiplies the voice's speed.
    pub pace: f64,
    /// The standard deviation of the logarithm of each syllable's length.
    pub unevenness: f64,
    /// Multiplies the range of its pitch.
    pub pitch_range: f64,
    /// The seconds that a pause usually lasts, beyond the voice's own.
    pub pause: f64,
    /// The chance of a pause after a syllable that has no punctuation.
    pub hesitation: f64,
    /// The share of its length that a weak syllable loses.
    pub reduction: f64,
    /// The chance that a weak syllable is not said at all.
    pub swallowing: f64,
    /// The chance that a word is begun twice.
    pub restarts: f64,
    /// The chance that a particle slips in between two words.
    pub added_particles: f64,
    /// The names of the language's [mergers](crate::extend::language::Merger) that it has.
    pub mergers: Vec<String>,
    /// The seed of the draws for one text.
    pub seed: u64,
}

impl Default for Manner {
    fn default() -> Self {
        Self {
            pace: 1.0,
            unevenness: 0.0,
            pitch_range: 1.0,
            pause: 0.0,
            hesitation: 0.0,
            reduction: 0.0,
            swallowing: 0.0,
            restarts: 0.0,
            added_particles: 0.0,
            mergers: Vec::new(),
            seed: 0,
        }
    }
}

impl Manner {
    /// Each says whether the next chance to swallow, to restart or to add is taken. Each kind of slip has draws of its own,
    /// so that more of one moves no other.
    pub(super) fn slips(&self) -> [impl FnMut() -> bool + use<>; 3] {
        [("swallow", self.swallowing), ("restart", self.restarts), ("add", self.added_particles)].map(
            |(name, chance)| {
                let mut random = Random::new(self.seed, name);
                move || random.fraction() < chance
            },
        )
    }

    /// With these mergers too.
    pub(crate) fn with_mergers(mut self, mergers: &[String]) -> Self {
        self.mergers.extend_from_slice(mergers);
        self
    }
}
