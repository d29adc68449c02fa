//! A list of 378,000 phrases with one reading each, from phrase-pinyin-data. It is less careful than CC-CEDICT,
//! so it only chooses among the readings which that dictionary allows.

use std::ops::Range;

use super::context::Place;
use super::dictionary::{self, Entry};
use super::syllable::Syllable;

const LONGEST_PHRASE: usize = 5;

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

/// The character's reading in a phrase that lies inside the segmenter's word.
pub fn in_word(place: &Place) -> Option<Syllable> {
    let word = &place.words[place.word];
    // A part of a person's name is seldom the phrase that it looks like.
    let is_name = word.tag.starts_with("nr");
    let fits = |span: &Range<usize>| word.start <= span.start && span.end <= word.end;
    in_longest(place, |span| fits(span) && (!is_name || span.len() == word.end - word.start))
}

/// The character's reading in a phrase that the segmenter cut across. Any two characters may be a phrase by
/// chance, so a pair counts only where neither belongs to a longer word.
pub fn across_words(place: &Place) -> Option<Syllable> {
    let near = || place.words.iter().skip(place.word.saturating_sub(1)).take(3);
    let stands_alone = |at: usize| near().any(|word| (word.start, word.end) == (at, at + 1));
    in_longest(place, |span| span.len() > 2 || span.clone().all(stands_alone))
}

/// No phrase counts that cuts a dictionary word in two.
fn in_longest(place: &Place, counts: impl Fn(&Range<usize>) -> bool) -> Option<Syllable> {
    let Place { written, clause, bounds, at, .. } = *place;
    let of_length =
        |length: usize| ((at + 1).saturating_sub(length)..=at).rev().map(move |start| start..start + length);
    let spans = (2..=LONGEST_PHRASE).rev().flat_map(of_length).filter(|span| span.end <= clause.len());
    spans.filter(|span| bounds[span.start] && bounds[span.end] && counts(span)).find_map(|span| {
        let known = word(&written[span.clone()], &clause[span.clone()]).map(|entry| entry.syllables);
        known.or_else(|| listed(&String::from_iter(&clause[span.clone()])))?.into_iter().nth(at - span.start)
    })
}

/// The list is loaded by the first call.
fn listed(simplified: &str) -> Option<Vec<Syllable>> {
    let (_, pinyin) =
        phrase_readings::match_word_pinyin(simplified).into_iter().find(|(found, _)| found == simplified)?;
    let syllables: Vec<_> = pinyin.split(' ').map(Syllable::parse).collect::<Option<_>>()?;
    (syllables.len() == simplified.chars().count()).then_some(syllables)
}
