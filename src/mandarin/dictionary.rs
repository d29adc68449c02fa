//! What CC-CEDICT says of a word or a character, in a form that can be read aloud.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use chinese_dictionary::{WordEntry, query_by_simplified, query_by_traditional};
use han_readings::ToPinyin;

use super::syllable::Syllable;
use crate::util::threads::lock;

/// One reading of a word.
#[derive(Debug, Clone)]
pub struct Entry {
    /// The word in Traditional script, which tells 髮 from 發.
    pub traditional: Vec<char>,
    /// As on the mainland.
    pub syllables: Vec<Syllable>,
    /// As in Taiwan, where the dictionary notes a difference that holds for every sense.
    pub taiwan: Option<Vec<Syllable>>,
    pub is_name: bool,
    pub is_surname: bool,
    /// The senses in use today: a rough measure of how common the reading is.
    pub senses: usize,
}

impl Entry {
    fn of(entry: &WordEntry) -> Option<Self> {
        const NO_SENSE: [&str; 7] = ["variant of", "old variant", "see ", "used in", "Taiwan pr", "also pr", "CL:"];
        let traditional: Vec<char> = entry.traditional.chars().collect();
        let parse = |pinyin: &str| {
            let syllables = pinyin.to_lowercase().replace("u:", "v");
            let syllables: Vec<_> = syllables.split_inclusive(|c: char| c.is_ascii_digit()).map(str::trim).collect();
            let syllables: Option<Vec<_>> = syllables.into_iter().map(Syllable::parse).collect();
            syllables.filter(|syllables| syllables.len() == traditional.len())
        };
        let glosses = || entry.english.iter().map(|gloss| gloss.trim());
        Some(Self {
            syllables: parse(&entry.pinyin_numbers)?,
            taiwan: glosses().find_map(|gloss| parse(gloss.strip_prefix("Taiwan pr. [")?.strip_suffix(']')?)),
            is_name: entry.pinyin_numbers.starts_with(char::is_uppercase),
            is_surname: glosses().any(|gloss| gloss.starts_with("surname ")),
            senses: glosses().filter(|gloss| !NO_SENSE.iter().any(|start| gloss.starts_with(start))).count(),
            traditional,
        })
    }
}

/// Every reading of a word. Traditional script is tried first, since it makes more distinctions.
pub fn entries(written: &str, simplified: &str) -> Vec<Entry> {
    let exact = if written == simplified { Vec::new() } else { query_by_traditional(written) };
    let found = if exact.is_empty() { query_by_simplified(simplified) } else { exact };
    let found = if found.is_empty() { query_by_traditional(written) } else { found };
    found.into_iter().filter_map(Entry::of).collect()
}

/// The reading of a word in Simplified script that has the most senses. It needs no phrase list, which is large.
pub fn read_word(word: &str) -> Option<Vec<Syllable>> {
    entries(word, word)
        .into_iter()
        .rev()
        .max_by_key(|entry| (!entry.is_name, entry.senses))
        .map(|entry| entry.syllables)
}

/// The reading of a character that is in no known word.
///
/// Inside a longer word, such as a name, that is the reading which most words give it. Standing
/// `alone`, it is Unihan's first, unless few words bear that out.
pub fn character(written: char, simplified: char, alone: bool) -> Option<Syllable> {
    let unihan = [written, simplified].into_iter().find_map(|c| Syllable::parse(c.to_pinyin()?.with_tone()));
    let uses = uses(written, simplified);
    let Some((commonest, most)) = uses.first().cloned() else { return unihan };
    let count = |syllable: &Syllable| uses.iter().find(|(other, _)| other == syllable).map_or(0, |(_, count)| *count);
    let holds = |first: &Syllable| count(first) == most || alone && (first.tone == 5 || count(first) * 4 >= most);
    unihan.filter(holds).or(Some(commonest))
}

/// A character's readings with the number of two-character words that use each, commonest first.
pub fn uses(written: char, simplified: char) -> Vec<(Syllable, usize)> {
    type Counted = HashMap<(char, char), Vec<(Syllable, usize)>>;
    static COUNTED: LazyLock<Mutex<Counted>> = LazyLock::new(Mutex::default);
    lock(&COUNTED).entry((written, simplified)).or_insert_with(|| count_uses(written, simplified)).clone()
}

fn count_uses(written: char, simplified: char) -> Vec<(Syllable, usize)> {
    let mut uses: Vec<(Syllable, usize)> = Vec::new();
    for syllable in entries(&written.to_string(), &simplified.to_string()).into_iter().flat_map(|each| each.syllables) {
        // A bare r is an ending, which cannot stand outside its word.
        if syllable.letters != "r" && uses.iter().all(|(known, _)| *known != syllable) {
            uses.push((syllable, 0));
        }
    }
    if uses.len() < 2 {
        return uses;
    }
    // The dictionary cannot be listed, so it is asked about every pair.
    let mut pair = String::new();
    for other in '\u{4E00}'..='\u{9FA5}' {
        for (place, chars) in [[simplified, other], [other, simplified]].into_iter().enumerate() {
            pair.clear();
            pair.extend(chars);
            let words = query_by_simplified(&pair).into_iter().filter_map(Entry::of);
            for word in words.filter(|word| written == simplified || word.traditional[place] == written) {
                uses.iter_mut().filter(|(known, _)| *known == word.syllables[place]).for_each(|(_, count)| *count += 1);
            }
        }
    }
    uses.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    uses
}
