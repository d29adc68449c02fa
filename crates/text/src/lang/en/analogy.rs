//! Sounds out a word that the dictionary lacks, by analogy with those that it has.
//!
//! Each letter of the dictionary is paired with its sound. A new word's letter then takes the sound of the same letter
//! in the words that match for longest on both sides of it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use moka::sync::Cache;
use rustc_hash::FxHashMap;

use super::dictionary::Dialect;

/// What each of a to z can stand for.
#[rustfmt::skip]
const SOUNDS: [&str; 26] = [
    "AæaɑɒɔəɛɪᵻIOQWʌᵊ", "b", "ksʧʃ", "dtʤɾ", "ɛiəɪᵻAɜᵊuʊjIaɑɒOQY", "fv", "ɡʤʒfk", "h", "ɪIiəᵻjɜᵊYæa", "ʤjhʒ", "k", "lᵊə",
    "mə", "nŋjᵊ", "OQɑɒɔəʌuʊWYɜᵊwɪ", "pf", "k", "ɹə", "szʃʒ", "tɾʔθðʃʧ", "ʌuʊəɜjwɪᵊ", "v", "wv", "ksɡzʃ", "iɪIjəɜ", "zsʒt",
];

/// How much more a word counts for each further letter that matches, and for being a name.
const PER_LETTER: f64 = 4.0;
const NAME: f64 = 3.0;
const FARTHEST: usize = 6;
/// The chance that is left for a sound which no word has after the sound before it.
const UNSEEN: f64 = 0.01;

/// A guess reads much of the dictionary, and a corpus repeats its names.
const REMEMBERED: u64 = 50_000;

const EDGE: u8 = b' ';
const PRIMARY: char = 'ˈ';

pub struct Analogy {
    /// All the words, with an edge on each side of each.
    letters: Vec<u8>,
    /// For each of those letters: its sound, and whether its word is a name.
    sounds: Vec<(u16, bool)>,
    spellings: Vec<&'static str>,
    /// The places of each letter, by the letter after it.
    places: FxHashMap<[u8; 2], Vec<u32>>,
    guesses: Cache<String, String>,
}

/// The bytes of the first sound, with its stress and its length, if the letter can stand for it.
fn first_sound(letter: u8, sounds: &str) -> Option<usize> {
    let mut rest = sounds.trim_start_matches(['ˈ', 'ˌ']).chars();
    rest.next().filter(|&sound| SOUNDS[usize::from(letter - b'a')].contains(sound))?;
    Some(sounds.len() - rest.as_str().trim_start_matches('ː').len())
}

/// Gives each letter one sound if it can, or else none, or else two. It gives up after so many `tries`.
fn pair<'a>(letters: &[u8], sounds: &'a str, pairs: &mut Vec<&'a str>, tries: &mut usize) -> bool {
    let Some((&letter, later)) = letters.split_first().filter(|_| *tries > 0) else {
        return letters.is_empty() && sounds.is_empty();
    };
    *tries -= 1;
    let one = first_sound(letter, sounds);
    let two = one.and_then(|one| Some(one + first_sound(letter, &sounds[one..])?));
    [one, Some(0), two].into_iter().flatten().any(|length| {
        pairs.push(&sounds[..length]);
        pair(later, &sounds[length..], pairs, tries) || pairs.pop().is_none()
    })
}

impl Analogy {
    pub fn of(dialect: Dialect) -> &'static Self {
        static BOTH: [LazyLock<Analogy>; 2] = [
            LazyLock::new(|| Analogy::learn(Dialect::American.entries())),
            LazyLock::new(|| Analogy::learn(Dialect::British.entries())),
        ];
        &BOTH[dialect as usize]
    }

    fn learn(entries: impl Iterator<Item = (&'static str, &'static str)>) -> Self {
        let is_plain = |word: &str| word.len() > 2 && word.bytes().skip(1).all(|letter| letter.is_ascii_lowercase());
        let mut entries = Vec::from_iter(
            entries.filter(|(word, _)| is_plain(word) && word.starts_with(|c: char| c.is_ascii_alphabetic())),
        );
        entries.sort_unstable();
        let mut own = Self {
            letters: vec![EDGE],
            sounds: vec![(0, false)],
            spellings: vec![""],
            places: FxHashMap::default(),
            guesses: Cache::new(REMEMBERED),
        };
        let (mut numbers, mut pairs) = (FxHashMap::from_iter([("", 0)]), Vec::new());
        for (word, sounds) in entries {
            let letters = word.to_ascii_lowercase().into_bytes();
            pairs.clear();
            if !pair(&letters, sounds, &mut pairs, &mut 200) {
                continue;
            }
            own.letters.extend(letters.into_iter().chain([EDGE]));
            for sound in pairs.iter().copied().chain([""]) {
                let number = *numbers.entry(sound).or_insert_with(|| {
                    own.spellings.push(sound);
                    own.spellings.len() as u16 - 1
                });
                own.sounds.push((number, word.starts_with(char::is_uppercase)));
            }
        }
        for (at, two) in own.letters.windows(2).enumerate().filter(|(_, two)| two[0] != EDGE) {
            own.places.entry([two[0], two[1]]).or_default().push(at as u32);
        }
        own
    }

    /// For a letter of a word that has its edges: the share of the votes for each sound with the sound before it.
    fn votes(&self, word: &[u8], at: usize) -> Vec<([u16; 2], f64)> {
        let places = |next: u8| self.places.get(&[word[at], next]);
        let powers: [f64; 3 * FARTHEST + 1] = std::array::from_fn(|letters| PER_LETTER.powi(letters as i32));
        let mut votes = FxHashMap::<[u16; 2], f64>::default();
        for &place in places(word[at + 1]).or_else(|| places(b'a')).into_iter().flatten() {
            let (before, after) = self.letters.split_at(place as usize);
            let left =
                before.iter().rev().zip(word[..at].iter().rev()).take(FARTHEST).take_while(|(a, b)| a == b).count();
            let right = after.iter().zip(&word[at..]).skip(1).take(FARTHEST).take_while(|(a, b)| a == b).count();
            let (sound, is_name) = self.sounds[before.len()];
            // A match on both sides says more than a longer one on one side.
            let weight = powers[left + right + left.min(right)] * if is_name { NAME } else { 1.0 };
            *votes.entry([self.sounds[before.len() - 1].0, sound]).or_default() += weight;
        }
        let total: f64 = votes.values().sum();
        votes.into_iter().map(|(sounds, votes)| (sounds, votes / total)).collect()
    }

    /// The likeliest sounds with one main stress. Only the word's ASCII letters are read.
    pub fn guess(&self, word: &str) -> String {
        self.guesses.get_with_by_ref(word, || self.sound_out(word))
    }

    fn sound_out(&self, word: &str) -> String {
        let letters = word.bytes().filter(u8::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase());
        let word = Vec::from_iter([EDGE].into_iter().chain(letters).chain([EDGE]));
        // By the number of main stresses so far, and the last sound.
        let mut ways = BTreeMap::from([((0, 0), (0.0, String::new()))]);
        for at in 1..word.len() - 1 {
            let (votes, mut next) = (self.votes(&word, at), BTreeMap::<(usize, u16), (f64, String)>::new());
            let mut alone = BTreeMap::<u16, f64>::new();
            votes.iter().for_each(|([_, sound], share)| *alone.entry(*sound).or_default() += share);
            for (&(stresses, last), (score, sounds)) in &ways {
                for (&sound, own) in alone.iter().filter(|(_, share)| **share > 1e-3) {
                    let together = votes.iter().find(|(both, _)| *both == [last, sound]).map_or(0.0, |vote| vote.1);
                    let (spelling, score) =
                        (self.spellings[usize::from(sound)], score + (together + UNSEEN * own).ln());
                    let key = ((stresses + usize::from(spelling.contains(PRIMARY))).min(2), sound);
                    if next.get(&key).is_none_or(|(best, _)| score > *best) {
                        next.insert(key, (score, format!("{sounds}{spelling}")));
                    }
                }
            }
            ways = if next.is_empty() { ways } else { next };
        }
        let best = ways.into_iter().max_by(|((a, _), (ours, _)), ((b, _), (theirs, _))| {
            (*a == 1).cmp(&(*b == 1)).then(ours.total_cmp(theirs))
        });
        best.map(|(_, (_, sounds))| sounds).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use mishear_base::random::Random;

    use super::*;
    use crate::lang::en::sound::{broad, distance};

    /// No word that starts with the same five letters as a name is learnt from, so nor is its plural.
    #[test]
    fn names_that_it_has_not_seen_are_mostly_within_one_sound() {
        for dialect in [Dialect::American, Dialect::British] {
            let is_held_out = |word: &str| Random::new(0, &word.get(..5).unwrap_or(word).to_lowercase()).below(20) == 0;
            let analogy = Analogy::learn(dialect.entries().filter(|(word, _)| !is_held_out(word)));
            let is_name = |word: &str| {
                word.len() > 3
                    && word.starts_with(char::is_uppercase)
                    && word.chars().skip(1).all(|c| c.is_ascii_lowercase())
            };
            let names = dialect.entries().filter(|(word, _)| is_name(word) && is_held_out(word));
            let misses =
                Vec::from_iter(names.map(|(word, sounds)| distance(&broad(&analogy.guess(word)), &broad(sounds))));
            let within = |most: u32| misses.iter().filter(|miss| **miss <= most).count() as f64 / misses.len() as f64;
            println!(
                "{dialect:?}: of {} names, {:.3} right and {:.3} within one sound",
                misses.len(),
                within(0),
                within(2)
            );
            assert!(misses.len() > 300 && within(0) > 0.35 && within(2) > 0.75);
        }
    }
}
