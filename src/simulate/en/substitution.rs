//! Which word a word is heard as: one that sounds like it, is common, and goes with its neighbours.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use mishear_base::random::Random;
use mishear_text::lang::en::words::is_function_word;
use mishear_text::score::align::distance;
use mishear_text::score::stats::regression::{dot, fit};
use moka::sync::Cache;
use serde::{Deserialize, Serialize};

use super::text::{Example, Text};
use super::vocabulary::{Entry, MOST_CACHED, Neighbour, Vocabulary};
use crate::simulate::counts::{Context, Counts, choose};
use crate::simulate::errors::{self, Heard};
use crate::simulate::example::{Fate, Tokens, leave_one_out};

const FEATURES: usize = 20;

/// What the weights are until pairs say otherwise, in the order of the features.
const PRIOR: [f32; FEATURES] =
    [-0.5, -1.0, 1.0, 0.5, 2.0, 1.0, 0.5, 1.0, 1.0, 0.3, 1.0, 0.5, 0.5, 0.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0];

/// More substitutions than this would only slow the fit.
const MOST_FITTED: usize = 4000;
/// Of the transcripts' words, so many of the commonest are searched for those that sound alike.
const MOST_SEARCHED: usize = 10_000;

type Place<'a, 'b> = errors::Place<'a, Text<'b>>;

#[derive(Default, Serialize, Deserialize)]
pub struct Substitution {
    heard: Counts<Context<String>, String>,
    /// The words that follow each in the transcripts.
    next: Counts<String, String>,
    /// Whether what was heard was no candidate at all, by the number of wrong neighbours.
    unrelated: Counts<usize, bool>,
    /// How often each word is in the transcripts. A recogniser that knows the subject favours its words.
    written: BTreeMap<String, i32>,
    weights: [f32; FEATURES],
    #[serde(skip)]
    searched: OnceLock<Searched>,
}

struct Searched {
    /// With how common each is.
    words: Vec<(Arc<Entry>, f32)>,
    neighbours: Cache<String, Arc<[Neighbour]>>,
}

impl Substitution {
    pub fn learn(examples: &[&Example], vocabulary: &Vocabulary) -> Self {
        let (mut model, mut choices, mut unrelated) = (Self::default(), Vec::new(), Counts::default());
        leave_one_out(&mut model, examples, Self::count, |model, example| {
            for (at, heard) in example.substitutions().take(MOST_FITTED.saturating_sub(choices.len())) {
                let place = Place::of(example, at);
                let (candidates, mut features) = model.candidates(&place, vocabulary);
                let chosen = candidates.iter().position(|candidate| candidate.entry.word == heard);
                unrelated.add(place.wrong_neighbours(), chosen.is_none(), 1);
                if let Some(chosen) = chosen {
                    features.swap(0, chosen);
                    choices.push(features);
                }
            }
        });
        // What was searched so far was listed while a text was left out.
        Self { unrelated, weights: fit(&choices, PRIOR), searched: OnceLock::new(), ..model }
    }

    fn count(&mut self, example: &Example, step: i32) {
        for (at, heard) in example.substitutions() {
            let contexts = example.said.contexts(at).into_iter().skip(1).chain([Context::Any]);
            contexts.for_each(|context| self.heard.add(context, heard.clone(), step));
        }
        for word in &example.heard.words {
            *self.written.entry(word.counted.clone()).or_default() += step;
        }
        for pair in example.heard.words.windows(2) {
            self.next.add(pair[0].counted.clone(), pair[1].counted.clone(), step);
        }
    }

    fn times_written(&self, word: &str) -> f32 {
        self.written.get(word).map_or(0.0, |&count| count as f32)
    }

    fn written_neighbours(&self, said: &Entry, vocabulary: &Vocabulary) -> Arc<[Neighbour]> {
        let Searched { words, neighbours } = self.searched.get_or_init(|| {
            let mut words = Vec::from_iter(&self.written);
            words.sort_by_key(|(_, count)| -**count);
            let words = words
                .into_iter()
                .take(MOST_SEARCHED)
                .map(|(word, &count)| (vocabulary.entry(word), (count as f32).ln_1p()));
            Searched { words: words.collect(), neighbours: Cache::new(MOST_CACHED) }
        });
        neighbours.get_with_by_ref(&said.word, || said.nearest(words.iter().map(|(word, count)| (word, *count))).into())
    }

    /// The words that sound like it or that it was heard as, with the features of each.
    fn candidates(&self, place: &Place, vocabulary: &Vocabulary) -> (Vec<Neighbour>, Vec<[f32; FEATURES]>) {
        let &Place { text, fates, at, .. } = place;
        let said = vocabulary.entry(&text.words[at].counted);
        let [_, own, with_left, with_right] = text.contexts(at).map(|context| self.heard.of(&context));
        let mut candidates = vocabulary.neighbours(&said).to_vec();
        let is_new = |other: &&Neighbour| {
            self.times_written(&other.entry.word) > 0.0
                && candidates.iter().all(|known| known.entry.word != other.entry.word)
        };
        let written = Vec::from_iter(self.written_neighbours(&said, vocabulary).iter().filter(is_new).cloned());
        candidates.extend(written);
        let seen = Vec::from_iter(own.iter().filter(|word| candidates.iter().all(|known| known.entry.word != **word)));
        candidates.extend(seen.into_iter().map(|word| said.beside(vocabulary.entry(word))));

        let (any, before) = (self.heard.of(&Context::Any), place.previous.as_ref().map(|word| self.next.of(word)));
        let after = text.words.get(at + 1).filter(|_| matches!(fates[at + 1], Fate::Kept | Fate::Followed));
        let features = |Neighbour { entry, distance: sounds, is_inflection }: &Neighbour| {
            let (word, letters) = (&entry.word, distance(said.word.as_bytes(), entry.word.as_bytes()) as f32);
            let (distance, written) = ((*sounds).min(12) as f32, self.times_written(word));
            let follows = before.as_ref().map_or(0.0, |before| before.count(word));
            let precedes = after.map_or(0.0, |after| self.next.of(word).count(&after.counted));
            [
                distance,
                distance / said.sounds.len().max(1) as f32,
                f32::from(distance == 0.0),
                entry.commonness,
                f32::from(*is_inflection),
                f32::from(is_function_word(word) && is_function_word(&said.word)),
                f32::from(entry.sounds.first() == said.sounds.first()),
                f32::from(own.count(word) > 0.0),
                own.count(word).ln_1p(),
                any.count(word).ln_1p(),
                (with_left.count(word) + with_right.count(word)).ln_1p(),
                follows.ln_1p(),
                precedes.ln_1p(),
                f32::from(follows > 0.0),
                f32::from(precedes > 0.0),
                f32::from(written > 0.0),
                written.ln_1p(),
                letters / said.word.len().max(word.len()) as f32,
                f32::from(entry.sounds.last() == said.sounds.last()),
                f32::from(word.contains(&said.word) || said.word.contains(word)),
            ]
        };
        let features = candidates.iter().map(features).collect();
        (candidates, features)
    }

    pub fn draw(&self, place: &Place, vocabulary: &Vocabulary, random: &mut Random) -> String {
        let said = &place.text.words[place.at].counted;
        let related = joined(place, vocabulary).or_else(|| {
            self.unrelated
                .of(&place.wrong_neighbours())
                .draw(1.0, random)
                .is_none_or(|is_unrelated| !is_unrelated)
                .then_some(())?;
            let (candidates, features) = self.candidates(place, vocabulary);
            let odds = features.iter().map(|features| f64::from(dot(&self.weights, features)).exp());
            Some(candidates[choose(odds, random.fraction())?].entry.word.clone())
        });
        // One that has followed the word before it, or else any that was heard wrongly.
        let unrelated = || {
            let following = place.previous.as_ref().and_then(|word| self.next.of(word).draw(5.0, random));
            following
                .or_else(|| self.heard.of(&Context::Any).draw(50.0, random))
                .cloned()
                .unwrap_or_else(|| vocabulary.draw(random))
        };
        related.into_iter().chain(std::iter::repeat_with(unrelated)).find(|word| word != said).unwrap_or_default()
    }
}

/// The one word that it makes with a neighbour which is deleted, as play does with list.
fn joined(place: &Place, vocabulary: &Vocabulary) -> Option<String> {
    let &Place { text, fates, at, .. } = place;
    let other = [at + 1, at.wrapping_sub(1)].into_iter().find(|&other| fates.get(other) == Some(&Fate::Deleted))?;
    let [first, second] = [at.min(other), at.max(other)].map(|at| vocabulary.entry(&text.words[at].counted));
    let by_sounds = || vocabulary.with_sounds(&[&first.sounds[..], &second.sounds].concat());
    vocabulary.listed(&format!("{}{}", first.word, second.word)).or_else(by_sounds).map(|entry| entry.word.clone())
}

/// Where one word was heard as two others, makes those its two halves, if it has halves that are words.
pub fn split_words(text: &Text, heard: &mut [Heard<String>], vocabulary: &Vocabulary) {
    for group in heard.chunk_by_mut(|a, b| a.at == b.at) {
        let [first @ Heard { is_kept: false, .. }, second] = group else { continue };
        let said = vocabulary.entry(&text.words[first.at].counted);
        let by_letters = (3..said.word.len().saturating_sub(2)).filter_map(|at| said.word.split_at_checked(at));
        let by_letters = by_letters.map(|(a, b)| vocabulary.listed(a).zip(vocabulary.listed(b)));
        let by_sounds = (1..said.sounds.len()).map(|at| said.sounds.split_at(at));
        let by_sounds = by_sounds.map(|(a, b)| vocabulary.with_sounds(a).zip(vocabulary.with_sounds(b)));
        let halves = by_letters.chain(by_sounds).flatten();
        if let Some((a, b)) =
            halves.max_by(|a, b| (a.0.commonness + a.1.commonness).total_cmp(&(b.0.commonness + b.1.commonness)))
        {
            (first.token, second.token) = (a.word.clone(), b.word.clone());
        }
    }
}
