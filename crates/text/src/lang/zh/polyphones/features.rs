//! All that the model is shown of a polyphone. Training and reading both come here for it.

use std::rc::Rc;
use std::sync::Arc;

use super::evidence::{self, Authority};
use super::{context, cues};
use crate::lang::zh::character::{Character, Reading};
use crate::lang::zh::dictionary;
use crate::lang::zh::sentence::Sentence;
use crate::lang::zh::syllable::Syllable;

/// The group whose weights hold for every character.
const SHARED: &str = "all";

/// A character with a choice of readings, in its sentence.
pub struct Polyphone<'a> {
    sentence: &'a Sentence<'a>,
    at: usize,
    character: Arc<Character>,
    /// The character in Simplified script, with the rest of its dictionary word in brackets: `(银)行`. What is learnt
    /// of a character alone says nothing of it in a word, so a word that was never seen keeps its usual reading.
    subject: String,
    /// The reading that a cue calls for, and its line.
    cued: Option<(Syllable, usize)>,
    /// In a dictionary word, the first is the cued reading, or else the dictionary's.
    pub candidates: Vec<Candidate>,
}

/// One reading of a polyphone.
pub struct Candidate {
    /// As on the mainland.
    pub syllable: Syllable,
    /// By the group of weights that they are looked up in.
    pub features: Vec<(String, Rc<[String]>)>,
}

impl<'a> Polyphone<'a> {
    /// With no features yet.
    pub fn at(sentence: &'a Sentence, at: usize) -> Option<Self> {
        let (character, piece) = (Character::of(sentence.written[at], sentence.plain[at]), sentence.piece(at));
        if character.readings.len() < 2 {
            return None;
        }
        let (before, after) = (sentence.text(piece.span.start..at), sentence.text(at + 1..piece.span.end));
        let subject = format!("({before}){}({after})", sentence.plain[at]).replace("()", "");
        let mut syllables: Vec<_> = character.readings.iter().map(|reading| reading.syllable.clone()).collect();
        // The cues see Simplified script, which merges characters that are read differently, such as 乾 and 幹.
        let cued = cues::reading(sentence, at, &subject).filter(|(cued, _)| syllables.contains(cued));
        if let Some(entry) = &piece.entry {
            // The dictionary's may be a neutral tone that is found only there.
            for first in [&entry.syllables[at - piece.span.start]].into_iter().chain(cued.iter().map(|cue| &cue.0)) {
                syllables.retain(|other| other != first);
                syllables.insert(0, first.clone());
            }
        }
        let candidates = syllables.into_iter().map(|syllable| Candidate { syllable, features: Vec::new() }).collect();
        Some(Self { sentence, at, character, subject, cued, candidates })
    }

    pub fn is_in_word(&self) -> bool {
        self.sentence.piece(self.at).entry.is_some()
    }

    /// The name of each candidate's own group of weights.
    pub fn groups(&self) -> impl Iterator<Item = String> {
        self.candidates.iter().map(|candidate| format!("{}{}", self.subject, candidate.syllable))
    }

    /// The features that are quick to find.
    pub fn add_context(&mut self) {
        let (sentence, at) = (self.sentence, self.at);
        let neighbours: Rc<[String]> = context::neighbours(sentence, at).into();
        let around: Rc<[String]> = neighbours.iter().cloned().chain(context::clause(sentence, at)).collect();
        for (group, candidate) in self.groups().collect::<Vec<_>>().into_iter().zip(&mut self.candidates) {
            candidate.features.push((group, around.clone()));
        }
        if self.is_in_word() {
            return self.add_dictionary_word();
        }
        let verb = self.character.verb();
        for (candidate, reading) in self.candidates.iter_mut().zip(&self.character.readings) {
            candidate.features.push((SHARED.into(), kind_of(reading, &self.character, sentence, at).into()));
            if Some(&reading.syllable) == verb {
                candidate.features.push(("verb".into(), neighbours.clone()));
            }
        }
        if let Some((cued, line)) = self.cued.clone() {
            self.support(&cued, "cue", &format!("cue{line}"));
        }
    }

    /// The phrases that hold a character which is in no dictionary word.
    pub fn add_phrases(&mut self, source: Authority) {
        if !self.is_in_word() {
            for (syllable, fact) in evidence::phrases(self.sentence, self.at, source) {
                self.support(&syllable, &fact, &fact);
            }
        }
    }

    /// How the dictionary's words read a character that is in none. They are slow to count at first.
    pub fn add_uses(&mut self) {
        if self.is_in_word() {
            return;
        }
        let (sentence, at, word) = (self.sentence, self.at, &self.sentence.guess(self.at).span);
        let alone = sentence.is_alone(at);
        let (place, count): (_, fn(&[usize; 2]) -> usize) = match (alone, at == word.start, at + 1 == word.end) {
            (false, true, false) => ("first", |uses| uses[0]),
            (false, false, true) => ("last", |uses| uses[1]),
            _ => ("any", |uses| uses[0] + uses[1]),
        };
        let usual = self.character.usual(alone);
        let total: usize = self.character.uses().iter().map(count).sum();
        for (candidate, uses) in self.candidates.iter_mut().zip(self.character.uses()) {
            let mut features = vec![format!("quarters-of-words:{place}:{}", (4 * count(uses)).div_ceil(total + 1))];
            features.extend((usual.as_ref() == Some(&candidate.syllable)).then(|| "usual".into()));
            candidate.features.push((SHARED.into(), features.into()));
        }
    }

    fn add_dictionary_word(&mut self) {
        let span = self.sentence.piece(self.at).span.clone();
        let written = String::from_iter(&self.sentence.written[span.clone()]);
        let entries = dictionary::entries(&written, &self.sentence.text(span.clone()));
        for (index, candidate) in self.candidates.iter_mut().enumerate() {
            if index == 0 || entries.iter().any(|entry| entry.syllables[self.at - span.start] == candidate.syllable) {
                let feature = if index == 0 { "dictionary" } else { "dictionary-also" };
                candidate.features.push((SHARED.into(), [feature.into()].into()));
            }
        }
    }

    /// Evidence for one reading. It has a weight for all characters, and one more for this reading of this one.
    fn support(&mut self, syllable: &Syllable, shared: &str, own: &str) {
        let Some(candidate) = self.candidates.iter_mut().find(|each| each.syllable == *syllable) else { return };
        candidate.features.push((format!("{}{syllable}", self.subject), [own.into()].into()));
        candidate.features.push((SHARED.into(), [shared.into()].into()));
    }
}

/// What the dictionary says of a reading.
fn kind_of(reading: &Reading, character: &Character, sentence: &Sentence, at: usize) -> Vec<String> {
    let is_customary = character.customary.as_ref() == Some(&reading.syllable);
    let facts = [
        ("customary", is_customary),
        ("customary-alone", is_customary && sentence.is_alone(at)),
        ("no-sense", reading.senses == 0),
        ("most-senses", character.readings.iter().all(|other| other.senses <= reading.senses)),
        ("surname", reading.is_surname && context::opens_name(sentence, at)),
        ("written-otherwise", sentence.is_traditional && !reading.is_traditional && reading.senses > 0),
    ];
    facts.into_iter().filter(|(_, holds)| *holds).map(|(name, _)| name.into()).collect()
}
