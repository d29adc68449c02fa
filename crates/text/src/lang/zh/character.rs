//! The readings that a character has outside any word, and how common each is.

use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use chinese_dictionary::query_by_simplified;
use han_readings::ToPinyin;
use mishear_base::threads::lock;
use rustc_hash::FxHashMap;

use super::dictionary::{self, Entry};
use super::syllable::Syllable;
use crate::unicode::is_han;

/// What the dictionary's entries with one reading have between them.
#[derive(Debug, Clone)]
pub struct Reading {
    pub syllable: Syllable,
    /// Its senses as a common word, and how many of them are a verb's.
    pub senses: usize,
    pub verbs: usize,
    pub is_surname: bool,
    /// Whether Traditional script writes it with this character: 隻 is zhī, and 只 is not.
    pub is_traditional: bool,
}

#[derive(Debug, Default)]
pub struct Character {
    written: char,
    simplified: char,
    /// As on the mainland.
    pub readings: Vec<Reading>,
    /// The first that Unihan gives.
    pub customary: Option<Syllable>,
    /// The Simplified character that this one is only another way to write.
    pub variant_of: Option<char>,
    uses: OnceLock<Vec<[usize; 2]>>,
}

impl Character {
    pub fn of(written: char, simplified: char) -> Arc<Self> {
        type Known = FxHashMap<(char, char), Arc<Character>>;
        static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);
        let look_up = || Arc::new(if is_han(written) { Self::look_up(written, simplified) } else { Self::default() });
        lock(&KNOWN).entry((written, simplified)).or_insert_with(look_up).clone()
    }

    fn look_up(written: char, simplified: char) -> Self {
        let entries = dictionary::entries(&written.to_string(), &simplified.to_string());
        let customary = [written, simplified].into_iter().find_map(|c| Syllable::parse(c.to_pinyin()?.with_tone()));
        let conjunction = (written == '和').then(|| Syllable { letters: "han".into(), tone: 4 });
        let mut readings: Vec<Reading> = Vec::new();
        for syllable in entries.iter().map(|entry| &entry.syllables[0]).chain(&customary).chain(&conjunction) {
            // A bare r is an ending, which cannot stand outside its word.
            if syllable.letters == "r" || readings.iter().any(|known| known.syllable == *syllable) {
                continue;
            }
            let own = || entries.iter().filter(|entry| entry.syllables[0] == *syllable);
            readings.push(Reading {
                syllable: syllable.clone(),
                senses: own().filter(|entry| !entry.is_name).map(|entry| entry.senses).sum(),
                verbs: own().map(|entry| entry.verbs).sum(),
                is_surname: own().any(|entry| entry.is_surname),
                is_traditional: own().any(|entry| entry.traditional == [written] && entry.senses > 0),
            });
        }
        let is_only_variant = written == simplified && entries.iter().all(|entry| entry.senses == 0);
        let variant_of = entries.iter().find_map(|entry| entry.variant_of).filter(|_| is_only_variant);
        Self { written, simplified, readings, customary, variant_of, uses: OnceLock::new() }
    }

    /// The reading to give it when nothing else is known.
    ///
    /// Inside a longer word, such as a name, that is the reading which most words give it. Standing
    /// `alone`, it is the customary one, unless few words bear that out.
    pub fn usual(&self, alone: bool) -> Option<Syllable> {
        let syllables = self.readings.iter().map(|reading| &reading.syllable);
        let counted = || syllables.clone().zip(self.uses().iter().map(|[first, last]| first + last));
        let (commonest, most) = counted().rev().max_by_key(|&(_, count)| count)?;
        let holds = |&(syllable, count): &(&Syllable, usize)| {
            Some(syllable) == self.customary.as_ref()
                && (count == most || alone && (syllable.tone == 5 || count * 4 >= most))
        };
        Some(counted().find(holds).map_or(commonest, |(customary, _)| customary).clone())
    }

    /// The reading that is most a verb's, where the others are less so: 彈 is one as tán, and not as dàn.
    pub fn verb(&self) -> Option<&Syllable> {
        let share = |reading: &Reading| 100 * reading.verbs / reading.senses.max(1);
        let most = self.readings.iter().max_by_key(|&reading| share(reading))?;
        let is_clear =
            |other: &Reading| other.syllable == most.syllable || other.senses == 0 || share(other) + 25 < share(most);
        self.readings.iter().all(is_clear).then_some(&most.syllable).filter(|_| most.verbs > 0)
    }

    /// For each reading, the number of two-character words that begin with it, and that end with it.
    pub fn uses(&self) -> &[[usize; 2]] {
        self.uses.get_or_init(|| self.count_uses())
    }

    fn count_uses(&self) -> Vec<[usize; 2]> {
        let mut uses = vec![[0; 2]; self.readings.len()];
        if uses.len() < 2 {
            return uses;
        }
        // The dictionary cannot be listed, so it is asked about every pair.
        let mut pair = String::new();
        for other in '\u{4E00}'..='\u{9FA5}' {
            for (place, chars) in [[self.simplified, other], [other, self.simplified]].into_iter().enumerate() {
                pair.clear();
                pair.extend(chars);
                for word in query_by_simplified(&pair).into_iter().filter_map(Entry::of) {
                    let is_this = self.written == self.simplified || word.traditional[place] == self.written;
                    let used = self.readings.iter().position(|reading| reading.syllable == word.syllables[place]);
                    if let Some(index) = used.filter(|_| is_this) {
                        uses[index][place] += 1;
                    }
                }
            }
        }
        uses
    }
}
