//! A list of 378,000 phrases with one reading each, from phrase-pinyin-data. It is less careful than CC-CEDICT,
//! so it only chooses among the readings which that dictionary allows.

use super::dictionary::{self, Entry};
use super::syllable::Syllable;

/// A dictionary word's usual reading: the one in the phrase list, or else as a common word rather than as a name,
/// and with the most senses.
pub fn word(written: &[char], simplified: &[char]) -> Option<Entry> {
    let simplified = String::from_iter(simplified);
    let entries = dictionary::entries(&String::from_iter(written), &simplified);
    let has_choice = entries.iter().any(|entry| !agree(&entry.syllables, &entries[0].syllables));
    let listed = has_choice.then(|| listed(&simplified)).flatten();
    let is_listed = |entry: &Entry| listed.as_ref().is_some_and(|listed| agree(listed, &entry.syllables));
    entries.into_iter().rev().max_by_key(|entry| (is_listed(entry), !entry.is_name, entry.senses))
}

/// Whether two readings are the same but for neutral tones.
fn agree(a: &[Syllable], b: &[Syllable]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.letters == b.letters && (a.tone == b.tone || a.tone == 5 || b.tone == 5))
}

/// The list is loaded by the first call.
pub fn listed(simplified: &str) -> Option<Vec<Syllable>> {
    let (_, pinyin) =
        phrase_readings::match_word_pinyin(simplified).into_iter().find(|(found, _)| found == simplified)?;
    let syllables: Vec<_> = pinyin.split(' ').map(Syllable::parse).collect::<Option<_>>()?;
    (syllables.len() == simplified.chars().count()).then_some(syllables)
}
