//! The words that a recogniser may write, with their sounds and how common they are.
//!
//! A tokeniser makes a token of each common word, and numbers its tokens from the commonest. So its tokens that the
//! pronouncing dictionary has too are a list of common words, in order.

use std::sync::{Arc, OnceLock};

use mishear_base::error::{Error, Result};
use mishear_base::random::Random;
use mishear_text::lang::en::sound;
use mishear_text::lang::en::words::are_inflections;
use moka::sync::Cache;
use once_cell::sync::OnceCell;
use rustc_hash::FxHashMap;

use super::text::norm;

/// Those of `cl100k_base`.
const TOKENS: u32 = 100_256;
const NEIGHBOURS: usize = 40;
/// How much commonness makes up for a difference in sound, when neighbours are chosen.
const PULL: f32 = 0.4;
pub const MOST_CACHED: u64 = 100_000;

pub struct Entry {
    /// As the normaliser spells it.
    pub word: String,
    pub sounds: Vec<char>,
    /// From 0, for a word that is not listed, to about 6. It is the logarithm of a frequency.
    pub commonness: f32,
    neighbours: OnceLock<Vec<Neighbour>>,
}

/// A word as it stands to another.
#[derive(Clone)]
pub struct Neighbour {
    pub entry: Arc<Entry>,
    pub distance: u32,
    pub is_inflection: bool,
}

impl Entry {
    fn new(word: String, sounds: Vec<char>, commonness: f32) -> Arc<Self> {
        Self { word, sounds, commonness, neighbours: OnceLock::new() }.into()
    }

    /// Those of these words that sound most like it. Each comes with how common it is.
    pub fn nearest<'a>(&self, others: impl Iterator<Item = (&'a Arc<Self>, f32)>) -> Vec<Neighbour> {
        let (length, sounds) = (self.sounds.len().min(14), &self.sounds[..self.sounds.len().min(20)]);
        let others = others.filter(|(other, _)| other.sounds.len().abs_diff(length) <= 2 && other.word != self.word);
        let rank = |other: &Self, commonness: f32| sound::distance(sounds, &other.sounds) as f32 - PULL * commonness;
        let mut others = Vec::from_iter(others.map(|(other, commonness)| (rank(other, commonness), other)));
        others.sort_by(|a, b| a.0.total_cmp(&b.0));
        others.into_iter().take(NEIGHBOURS).map(|(_, other)| self.beside(Arc::clone(other))).collect()
    }

    pub fn beside(&self, entry: Arc<Self>) -> Neighbour {
        Neighbour {
            distance: sound::distance(&self.sounds, &entry.sounds),
            is_inflection: are_inflections(&self.word, &entry.word),
            entry,
        }
    }
}

pub struct Vocabulary {
    /// The commonest first.
    listed: Vec<Arc<Entry>>,
    by_word: FxHashMap<String, usize>,
    by_sounds: FxHashMap<Vec<char>, usize>,
    others: Cache<String, Arc<Entry>>,
}

impl Vocabulary {
    pub fn shared() -> Result<&'static Self> {
        static SHARED: OnceCell<Vocabulary> = OnceCell::new();
        SHARED.get_or_try_init(Self::load)
    }

    fn load() -> Result<Self> {
        let tokeniser =
            tiktoken_rs::cl100k_base().map_err(|cause| Error::Engine(format!("cannot list English words: {cause}")))?;
        let (listed, by_word, by_sounds) = Default::default();
        let mut own = Self { listed, by_word, by_sounds, others: Cache::new(MOST_CACHED) };
        for rank in 1..TOKENS {
            let token = tokeniser.decode(&[rank]).unwrap_or_default();
            let is_a_word = |word: &&str| {
                word.len() > 1 && word.bytes().skip(1).all(|letter| letter.is_ascii_lowercase())
                    || matches!(*word, "a" | "I")
            };
            let Some(written) =
                token.strip_prefix(' ').filter(is_a_word).filter(|word| sound::of_known(word).is_some())
            else {
                continue;
            };
            let (word, sounds) = (norm().text(written)?, sound::of(written));
            if !word.is_empty() && !word.contains([' ', '<']) && !own.by_word.contains_key(&word) {
                own.by_word.insert(word.clone(), own.listed.len());
                own.by_sounds.entry(sounds.clone()).or_insert(own.listed.len());
                own.listed.push(Entry::new(word, sounds, (TOKENS as f32 / rank as f32).ln()));
            }
        }
        Ok(own)
    }

    pub fn listed(&self, word: &str) -> Option<&Arc<Entry>> {
        self.by_word.get(word).map(|&index| &self.listed[index])
    }

    /// That of any word.
    pub fn entry(&self, word: &str) -> Arc<Entry> {
        self.listed(word)
            .cloned()
            .unwrap_or_else(|| self.others.get_with_by_ref(word, || Entry::new(word.into(), sound::of(word), 0.0)))
    }

    /// The commonest with just these sounds.
    pub fn with_sounds(&self, sounds: &[char]) -> Option<&Arc<Entry>> {
        self.by_sounds.get(sounds).map(|&index| &self.listed[index])
    }

    /// The listed words that sound most like it.
    pub fn neighbours<'a>(&self, entry: &'a Entry) -> &'a [Neighbour] {
        entry.neighbours.get_or_init(|| entry.nearest(self.listed.iter().map(|other| (other, other.commonness))))
    }

    /// About as often as it is written, by Zipf's law.
    pub fn draw(&self, random: &mut Random) -> String {
        self.listed[(self.listed.len() as f64).powf(random.fraction()) as usize - 1].word.clone()
    }
}
