//! Chooses among a character's readings with a linear model. Each reading scores the sum of its features' weights.
//!
//! `scripts/polyphones/train.py` learns `weights.txt` from the features that [`describe`] gives. Run it after any
//! change to them, to the cues, or to how a sentence is cut.

mod context;
mod cues;
mod evidence;
mod features;
mod weights;

use super::sentence::Sentence;
use super::syllable::Syllable;
use features::Polyphone;

/// A character that is a word by itself is settled without the phrase list, which is slow to load, if one reading
/// leads by this much. The weights are hundredths of a natural logarithm, so that is odds of 150 to 1.
const CLEAR_LEAD: i32 = 500;

/// The likeliest reading of a character, as on the mainland. `None` if it has no choice of them.
pub fn choose(sentence: &Sentence, at: usize) -> Option<Syllable> {
    let mut polyphone = Polyphone::at(sentence, at)?;
    if polyphone.is_in_word() && !polyphone.groups().any(|group| weights::has(&group)) {
        return Some(polyphone.candidates.swap_remove(0).syllable);
    }
    polyphone.add_context();
    let (best, lead) = weights::best(&polyphone.candidates)?;
    if lead >= CLEAR_LEAD && sentence.word(at).span.len() == 1 {
        return Some(best);
    }
    polyphone.add_phrases();
    weights::best(&polyphone.candidates).map(|(best, _)| best)
}

/// A character's readings, each with all its features by group. Empty if it has no choice of them.
pub fn describe(sentence: &Sentence, at: usize) -> serde_json::Value {
    let Some(mut polyphone) = Polyphone::at(sentence, at) else { return serde_json::json!({}) };
    polyphone.add_context();
    polyphone.add_phrases();
    let described = polyphone.candidates.iter().map(|candidate| {
        let groups: Vec<_> = candidate.features.iter().map(|(group, features)| (group, &features[..])).collect();
        (candidate.syllable.to_string(), serde_json::json!(groups))
    });
    described.collect()
}
