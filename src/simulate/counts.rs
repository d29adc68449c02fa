//! How often each outcome was seen in each context.

use std::hash::Hash;

use mishear_base::random::Random;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// What is known of a token that was said, from nothing to the token with a neighbour.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Context<T> {
    Any,
    /// A class of tokens, such as a syllable without its tone.
    #[serde(rename = "syllable")]
    Class(u32),
    #[serde(rename = "character")]
    Token(T),
    Left(T, T),
    Right(T, T),
}

/// What can be counted.
pub trait Key: Clone + Ord + Hash {}

impl<T: Clone + Ord + Hash> Key for T {}

type Sorted<K, V> = Vec<(K, Vec<(V, u32)>)>;

/// Stored in order, so that equal counts are equal bytes.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Sorted<K, V>", into = "Sorted<K, V>")]
pub struct Counts<K: Key, V: Clone + Ord>(FxHashMap<K, Vec<(V, u32)>>);

impl<K: Key, V: Clone + Ord> Counts<K, V> {
    /// A `step` of -1 takes back what 1 added.
    pub fn add(&mut self, context: K, outcome: V, step: i32) {
        let outcomes = self.0.entry(context).or_default();
        match outcomes.binary_search_by(|(known, _)| known.cmp(&outcome)) {
            Ok(at) if outcomes[at].1.saturating_add_signed(step) == 0 => drop(outcomes.remove(at)),
            Ok(at) => outcomes[at].1 = outcomes[at].1.saturating_add_signed(step),
            Err(at) => outcomes.insert(at, (outcome, 1)),
        }
    }

    pub fn of(&self, context: &K) -> Outcomes<'_, V> {
        Outcomes(self.0.get(context).map_or(&[], Vec::as_slice))
    }
}

impl<K: Key, V: Clone + Ord> Default for Counts<K, V> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Key, V: Clone + Ord> From<Sorted<K, V>> for Counts<K, V> {
    fn from(sorted: Sorted<K, V>) -> Self {
        Self(sorted.into_iter().collect())
    }
}

impl<K: Key, V: Clone + Ord> From<Counts<K, V>> for Sorted<K, V> {
    fn from(counts: Counts<K, V>) -> Self {
        let mut sorted = Self::from_iter(counts.0);
        sorted.sort();
        sorted
    }
}

/// Those of one context, in order.
pub struct Outcomes<'a, V>(&'a [(V, u32)]);

impl<'a, V: Ord> Outcomes<'a, V> {
    pub fn count(&self, outcome: &V) -> f32 {
        self.0.binary_search_by(|(known, _)| known.cmp(outcome)).map_or(0.0, |at| self.0[at].1 as f32)
    }

    pub fn total(&self) -> f32 {
        self.0.iter().map(|(_, count)| *count as f32).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a V> + use<'a, V> {
        self.0.iter().map(|(outcome, _)| outcome)
    }

    /// The outcome that lies this `fraction` of the way through the counts.
    pub fn at(&self, fraction: f64) -> Option<&'a V> {
        choose(self.0.iter().map(|(_, count)| f64::from(*count)), fraction).map(|at| &self.0[at].0)
    }

    /// `None` stands for something unseen, which is as likely as `unseen` counts would be.
    pub fn draw(&self, unseen: f32, random: &mut Random) -> Option<&'a V> {
        let total = f64::from(self.total());
        let fraction = random.fraction() * (total + f64::from(unseen)) / total;
        if fraction < 1.0 { self.at(fraction) } else { None }
    }
}

/// The index of the weight that lies this `fraction` of the way through their sum.
pub fn choose(weights: impl Iterator<Item = f64> + Clone, fraction: f64) -> Option<usize> {
    let mut left = weights.clone().sum::<f64>() * fraction;
    weights.into_iter().position(|weight| {
        left -= weight;
        left < 0.0
    })
}
