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
use evidence::Authority;
use features::Polyphone;

type AddFeatures = fn(&mut Polyphone);

/// The features come in stages, each slower to start than the last. After each, a reading that leads by so much is
/// chosen at once. The weights are hundredths of a natural logarithm, so 400 is odds of 55 to 1.
const STAGES: [(AddFeatures, i32); 3] = [
    (
        |polyphone| {
            polyphone.add_context();
            polyphone.add_phrases(Authority::Dictionary);
        },
        600,
    ),
    (|polyphone| polyphone.add_uses(), 400),
    (|polyphone| polyphone.add_phrases(Authority::PhraseList), 0),
];

/// The likeliest reading of a character, as on the mainland. `None` if it has no choice of them.
pub fn choose(sentence: &Sentence, at: usize) -> Option<Syllable> {
    let mut polyphone = Polyphone::at(sentence, at)?;
    if polyphone.is_in_word() && !polyphone.groups().any(|group| weights::has(&group)) {
        return Some(polyphone.candidates.swap_remove(0).syllable);
    }
    STAGES.into_iter().find_map(|(add_features, clear_lead)| {
        add_features(&mut polyphone);
        weights::best(&polyphone.candidates).filter(|&(_, lead)| lead >= clear_lead).map(|(best, _)| best)
    })
}

/// A character's readings, each with all its features by group. Empty if it has no choice of them.
pub fn describe(sentence: &Sentence, at: usize) -> serde_json::Value {
    let Some(mut polyphone) = Polyphone::at(sentence, at) else { return serde_json::json!({}) };
    STAGES.into_iter().for_each(|(add_features, _)| add_features(&mut polyphone));
    let described = polyphone.candidates.iter().map(|candidate| {
        let groups: Vec<_> = candidate.features.iter().map(|(group, features)| (group, &features[..])).collect();
        (candidate.syllable.to_string(), serde_json::json!(groups))
    });
    described.collect()
}
