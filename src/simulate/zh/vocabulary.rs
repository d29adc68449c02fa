//! What holds for any recogniser: how characters sound, how common they are, and which pairs of them are words.
//!
//! All of it is in Simplified script, and frequencies are those of the segmenter's dictionary.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use encoding_rs::{BIG5, GBK};
use mishear_base::random::Random;
use mishear_text::lang::zh::{JIEBA, Script, Syllable, sound};
use mishear_text::score::Norm;
use rustc_hash::FxHashMap;

/// How many characters a sound may be heard as, besides those that it was seen to be.
const NEAREST: usize = 120;

const FIRST: char = '\u{4E00}';

/// A syllable with its tone. Its parts are their letters, packed by [`code`].
pub struct Sound {
    pub syllable: u32,
    pub initial: u32,
    pub rime: u32,
    pub tone: u8,
    /// The syllable of a speaker who merges zh with z, ch with c, sh with s, and ng with n.
    pub merged: u32,
    spelt: Syllable,
    nearest: OnceLock<Vec<char>>,
}

impl Sound {
    fn of(spelt: Syllable) -> Self {
        let (initial, rime) = spelt.parts();
        let merged = code(&format!("{}{}", initial.get(..1).unwrap_or(""), rime.replace("ng", "n")));
        let (syllable, initial, rime) = (code(&spelt.letters), code(initial), code(&rime));
        Self { syllable, initial, rime, tone: spelt.tone, merged, spelt, nearest: OnceLock::new() }
    }
}

/// Five bits for each of up to six letters. A model's file holds these, so they may not change.
fn code(letters: &str) -> u32 {
    letters.bytes().take(6).fold(0, |code, letter| code << 5 | u32::from(letter & 31))
}

#[derive(Default)]
pub struct Character {
    /// Its everyday readings, the usual one first, as indices into the vocabulary's sounds.
    sounds: Vec<usize>,
    /// The logarithms of how often it is written at all, and as a word by itself.
    pub frequency: f32,
    pub alone: f32,
    /// The logarithm of its share of all the characters that sound exactly alike.
    pub share: f32,
    /// What `standard@2` counts it as, where that is another character.
    pub variant_of: Option<char>,
    pub is_only_simplified: bool,
}

impl Character {
    pub fn is_polyphone(&self) -> bool {
        self.sounds.len() > 1
    }
}

/// One side of a two-character word: a character, or any that has this [merged](Sound::merged) sound.
#[derive(Clone, Copy)]
pub enum WordHalf {
    Is(char),
    Like(u32),
}

impl WordHalf {
    fn key(self) -> u32 {
        match self {
            Self::Is(c) => c.into(),
            Self::Like(merged) => merged | 1 << 31,
        }
    }
}

/// The words that share one side.
#[derive(Default)]
pub struct Words(FxHashMap<u32, f32>);

impl Words {
    /// The logarithm of 1 more than the frequency of all those that have this other side. 0 if there is none.
    pub fn with(&self, other: WordHalf) -> f32 {
        self.0.get(&other.key()).copied().unwrap_or(0.0)
    }
}

#[derive(Default)]
pub struct Vocabulary {
    characters: Vec<Character>,
    /// In the order of their spelling.
    sounds: Vec<Sound>,
    /// The characters in daily use, each with the sum of the frequencies up to its own.
    common: Vec<(char, f64)>,
    /// By their first side, and by their second.
    words: [FxHashMap<u32, Words>; 2],
    distances: FxHashMap<u32, OnceLock<FxHashMap<u32, u8>>>,
}

impl Vocabulary {
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Vocabulary> = LazyLock::new(Vocabulary::new);
        &SHARED
    }

    fn new() -> Self {
        let readings = Vec::from_iter((FIRST..='\u{9FFF}').map(sound::readings));
        let sounds = BTreeMap::from_iter(readings.iter().flatten().map(|each| ((&each.letters, each.tone), each)));
        let sounds = Vec::from_iter(sounds.into_values().cloned().map(Sound::of));
        let distances = sounds.iter().map(|sound| (sound.syllable, OnceLock::new())).collect();
        let mut vocabulary = Self { sounds, distances, ..Self::default() };
        for readings in &readings {
            let sounds = readings.iter().filter_map(|each| vocabulary.index_of(each)).collect();
            vocabulary.characters.push(Character { sounds, ..Character::default() });
        }
        let common = common_characters();
        let frequencies = vocabulary.count_words(&common);
        vocabulary.describe(&common, &frequencies);
        vocabulary
    }

    /// Returns how often each character is written in a word of two.
    fn count_words(&mut self, common: &[char]) -> Vec<f32> {
        let (mut words, mut frequencies) = (FxHashMap::<_, f32>::default(), vec![0.0; common.len()]);
        let sides = |c: char| {
            let mut keys =
                Vec::from_iter(self.sounds(c).map(|sound| WordHalf::Like(sound.merged).key()).chain([c.into()]));
            keys.dedup();
            keys
        };
        // The dictionary cannot be listed, so it is asked about every pair.
        let mut word = String::new();
        for (i, &first) in common.iter().enumerate() {
            for (j, &second) in common.iter().enumerate() {
                word.clear();
                word.push(first);
                word.push(second);
                if !JIEBA.has_word(&word) {
                    continue;
                }
                let frequency = JIEBA.suggest_freq(&word) as f32;
                [i, j].into_iter().for_each(|at| frequencies[at] += frequency);
                for left in sides(first) {
                    sides(second).into_iter().for_each(|right| *words.entry((left, right)).or_default() += frequency);
                }
            }
        }
        for ((first, second), frequency) in words {
            for (words, (own, other)) in self.words.iter_mut().zip([(first, second), (second, first)]) {
                words.entry(own).or_default().0.insert(other, frequency.ln_1p());
            }
        }
        frequencies
    }

    fn describe(&mut self, common: &[char], in_words: &[f32]) {
        let (mut by_sound, mut sum) = (vec![1.0; self.sounds.len()], 0.0);
        for (&c, in_words) in common.iter().zip(in_words) {
            let (text, character) = (c.to_string(), &mut self.characters[c as usize - FIRST as usize]);
            let alone = JIEBA.suggest_freq(&text) as f32;
            (character.alone, character.frequency) = (alone.ln_1p(), (alone + in_words).ln_1p());
            character.variant_of =
                Norm::Standard2.text(&text).ok().and_then(|usual| usual.chars().find(|&usual| usual != c));
            character.is_only_simplified = !matches!(*BIG5.encode(&text).0, [0xA4..=0xC6, _]) && {
                let mut traditional = [c];
                Script::shared().make_traditional(&mut traditional);
                traditional != [c]
            };
            character.sounds.iter().take(1).for_each(|&sound| by_sound[sound] += alone + in_words);
            sum += f64::from(alone + in_words);
            self.common.push((c, sum));
        }
        for character in &mut self.characters {
            character.share = character.sounds.first().map_or(0.0, |&sound| character.frequency - by_sound[sound].ln());
        }
    }

    fn index_of(&self, syllable: &Syllable) -> Option<usize> {
        let key = (&syllable.letters, syllable.tone);
        self.sounds.binary_search_by(|sound| (&sound.spelt.letters, sound.spelt.tone).cmp(&key)).ok()
    }

    pub fn sound(&self, syllable: &Syllable) -> Option<&Sound> {
        self.index_of(syllable).map(|index| &self.sounds[index])
    }

    /// A character's place among [`len`](Self::len), if it is one of the main block of Han characters.
    pub fn index(&self, c: char) -> Option<usize> {
        Some((c as usize).wrapping_sub(FIRST as usize)).filter(|&index| index < self.len())
    }

    pub fn len(&self) -> usize {
        self.characters.len()
    }

    pub fn character(&self, c: char) -> &Character {
        static UNKNOWN: LazyLock<Character> = LazyLock::new(Character::default);
        self.index(c).map_or_else(|| &*UNKNOWN, |index| &self.characters[index])
    }

    pub fn sounds(&self, c: char) -> impl Iterator<Item = &Sound> {
        self.character(c).sounds.iter().map(|&index| &self.sounds[index])
    }

    pub fn starting_with(&self, first: WordHalf) -> Option<&Words> {
        self.words[0].get(&first.key())
    }

    pub fn ending_with(&self, second: WordHalf) -> Option<&Words> {
        self.words[1].get(&second.key())
    }

    /// As [`Words::with`].
    pub fn word(&self, first: WordHalf, second: WordHalf) -> f32 {
        self.starting_with(first).map_or(0.0, |words| words.with(second))
    }

    /// Whether writing one for the other is no error.
    pub fn are_same(&self, a: char, b: char) -> bool {
        self.character(a).variant_of.unwrap_or(a) == self.character(b).variant_of.unwrap_or(b)
    }

    /// As [`sound::distance`].
    pub fn distance(&self, a: &Sound, b: &Sound) -> u8 {
        let all =
            || self.sounds.iter().map(|other| (other.syllable, sound::distance(&a.spelt, &other.spelt))).collect();
        self.distances[&a.syllable].get_or_init(all)[&b.syllable]
    }

    /// The characters that are most like this sound, the common ones being preferred.
    pub fn nearest<'a>(&self, sound: &'a Sound) -> &'a [char] {
        sound.nearest.get_or_init(|| {
            let unlike = |other: &Sound| {
                1.5 * f32::from(self.distance(sound, other)) + 2.0 * f32::from(other.tone != sound.tone)
            };
            let cost = |c| self.sounds(c).map(unlike).fold(f32::MAX, f32::min) - 0.6 * self.character(c).frequency;
            let mut ranked = Vec::from_iter(self.common.iter().map(|&(c, _)| (cost(c), c)));
            ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
            ranked.into_iter().take(NEAREST).map(|(_, c)| c).collect()
        })
    }

    /// Any character, as often as it is written.
    pub fn draw(&self, random: &mut Random) -> char {
        let target = random.fraction() * self.common[self.common.len() - 1].1;
        self.common[self.common.partition_point(|(_, sum)| *sum < target)].0
    }
}

/// The 3,755 of GB 2312's first level.
fn common_characters() -> Vec<char> {
    let bytes = Vec::from_iter((0xB0..=0xD7).flat_map(|row| (0xA1..=0xFE).flat_map(move |cell| [row, cell])));
    GBK.decode(&bytes).0.chars().filter(|c| (FIRST..='\u{9FFF}').contains(c)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_knows_words_and_what_sounds_like_them() {
        let vocabulary = Vocabulary::shared();
        let dian = vocabulary.sounds('店').next().unwrap();
        assert!(
            vocabulary.word(WordHalf::Is('书'), WordHalf::Is('店'))
                > vocabulary.word(WordHalf::Is('书'), WordHalf::Is('电'))
        );
        assert!(
            vocabulary.word(WordHalf::Is('停'), WordHalf::Like(dian.merged))
                >= vocabulary.word(WordHalf::Is('停'), WordHalf::Is('电'))
        );
        assert_eq!(['电', '点', '天', '吗'].map(|c| vocabulary.nearest(dian).contains(&c)), [true, true, true, false]);
        assert_eq!([('两', '二'), ('电', '店')].map(|(a, b)| vocabulary.are_same(a, b)), [true, false]);
        assert_eq!((vocabulary.common.len(), dian.syllable), (3755, 140_334));
    }
}
