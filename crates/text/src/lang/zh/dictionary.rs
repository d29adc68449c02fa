//! What CC-CEDICT says of a word or a character, in a form that can be read aloud.

use chinese_dictionary::{WordEntry, query_by_simplified, query_by_traditional};

use super::syllable::Syllable;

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
    /// How many of them are a verb's.
    pub verbs: usize,
    /// The Simplified character that this one is another way to write.
    pub variant_of: Option<char>,
}

impl Entry {
    pub fn of(entry: &WordEntry) -> Option<Self> {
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
            verbs: glosses().filter(|gloss| gloss.starts_with("to ")).count(),
            // As in "variant of 鋪|铺[pu4]".
            variant_of: glosses()
                .find_map(|gloss| gloss.strip_prefix("variant of ")?.split('[').next()?.chars().last()),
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
