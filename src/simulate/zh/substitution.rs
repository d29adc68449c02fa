//! Which character a token is heard as: one that sounds like it, is common, and makes a word with its neighbours.

use std::sync::OnceLock;

use mishear_base::random::Random;
use mishear_text::score::stats::regression::{Choice, dot, fit};
use serde::{Deserialize, Serialize};

use super::text::{Example, Text, Token};
use super::vocabulary::{Sound, Vocabulary, WordHalf};
use crate::simulate::counts::{Context, Counts, Outcomes, choose};
use crate::simulate::errors;
use crate::simulate::example::{Fate, Tokens, leave_one_out};

/// The features of a candidate that hold wherever the token stands, and those that depend on its neighbours.
const ALONE: usize = 16;
const IN_PLACE: usize = 9;

/// What the weights are until pairs say otherwise, in the order of the features.
const PRIOR: [f32; ALONE + IN_PLACE] = [
    1.0, 1.0, 0.5, 0.5, 0.5, 0.5, -1.0, 1.0, 0.0, -1.0, 1.0, 0.5, 0.0, 0.5, 0.5, 0.0, //
    2.0, 1.0, 2.0, 2.0, 1.0, 1.0, 0.0, 0.5, 1.0,
];

/// More substitutions than this would only slow the fit.
const MOST_FITTED: usize = 4000;

/// A part of a syllable, packed as in [`Sound`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Part {
    Initial(u32),
    Rime(u32),
    Tone(u8),
}

fn parts(sound: &Sound) -> [Part; 3] {
    [Part::Initial(sound.initial), Part::Rime(sound.rime), Part::Tone(sound.tone)]
}

#[derive(Default, Serialize, Deserialize)]
pub struct Substitution {
    heard: Counts<Context<char>, char>,
    parts: Counts<Part, Part>,
    /// Whether what was heard was no candidate at all, by the number of wrong neighbours.
    unrelated: Counts<usize, bool>,
    alone: [f32; ALONE],
    in_place: [f32; IN_PLACE],
    /// The candidates of each character, in its usual sound and in its second.
    #[serde(skip)]
    weighed: OnceLock<Vec<OnceLock<Vec<Weighed>>>>,
}

#[derive(Clone)]
struct Weighed {
    c: char,
    /// From the features that hold in any place.
    log_odds: f32,
    /// In a place where it makes no word and was never seen, as most candidates are.
    usual_odds: f32,
}

type Place<'a, 'b> = errors::Place<'a, Text<'b>>;

impl Place<'_, '_> {
    /// A function that gives how common a candidate's word is with the left neighbour and with the right.
    fn words(&self) -> impl Fn(char) -> [f32; 2] {
        let (vocabulary, [left, right]) = (Vocabulary::shared(), self.text.neighbours(self.at));
        let left = left.and(self.previous).map(WordHalf::Is);
        let right = right.and_then(|right| match self.fates[self.at + 1] {
            Fate::Kept | Fate::Followed => Some(WordHalf::Is(right.c)),
            Fate::Substituted => right.sound.map(|sound| WordHalf::Like(sound.merged)),
            Fate::Deleted => None,
        });
        let before = left.and_then(|left| vocabulary.starting_with(left));
        let after = right.and_then(|right| vocabulary.ending_with(right));
        move |c| {
            [
                before.map_or(0.0, |words| words.with(WordHalf::Is(c))),
                after.map_or(0.0, |words| words.with(WordHalf::Is(c))),
            ]
        }
    }
}

impl Substitution {
    pub fn learn(examples: &[&Example]) -> Self {
        let (mut model, mut choices, mut unrelated) = (Self::default(), Vec::new(), Counts::default());
        leave_one_out(&mut model, examples, Self::count, |model, example| {
            for (at, heard) in example.substitutions().take(MOST_FITTED.saturating_sub(choices.len())) {
                let place = Place::of(example, at);
                let choice = model.choice(&place, heard);
                unrelated.add(place.wrong_neighbours(), choice.is_none(), 1);
                choices.extend(choice);
            }
        });
        let weights = fit(&choices, PRIOR);
        model.alone.copy_from_slice(&weights[..ALONE]);
        model.in_place.copy_from_slice(&weights[ALONE..]);
        Self { unrelated, ..model }
    }

    fn count(&mut self, example: &Example, step: i32) {
        for (at, heard) in example.substitutions() {
            let contexts = example.said.contexts(at).into_iter().chain([Context::Any]);
            contexts.for_each(|context| self.heard.add(context, heard, step));
            if let Some(said) = example.said.tokens[at].sound
                && let Some((_, heard)) = closest_sound(said, heard)
            {
                let changed = parts(said).into_iter().zip(parts(heard)).filter(|(said, heard)| said != heard);
                changed.for_each(|(said, heard)| self.parts.add(said, heard, step));
            }
        }
    }

    /// `None` if what was heard is no candidate.
    fn choice(&self, place: &Place, heard: char) -> Option<Choice<{ ALONE + IN_PLACE }>> {
        let (mut candidates, in_place) = (self.candidates(place), self.features_in_place(place));
        let chosen = candidates.iter().position(|(c, _)| *c == heard)?;
        candidates.swap(0, chosen);
        let join = |(c, alone): (char, [f32; ALONE])| {
            let mut features = alone.into_iter().chain(in_place(c).unwrap_or_else(|| features_of_no_word(c)));
            std::array::from_fn(|_| features.next().unwrap_or_default())
        };
        Some(candidates.into_iter().map(join).collect())
    }

    fn candidates(&self, place: &Place) -> Vec<(char, [f32; ALONE])> {
        let (vocabulary, token) = (Vocabulary::shared(), &place.text.tokens[place.at]);
        let [syllable, character, ..] = place.text.contexts(place.at);
        let seen = [character, syllable, Context::Any].map(|context| self.heard.of(&context));
        let nearest = token.sound.map_or(&[][..], |sound| vocabulary.nearest(sound));
        let mut candidates = Vec::from_iter(nearest.iter().chain(seen[0].iter()).chain(seen[1].iter()).copied());
        candidates.sort_unstable();
        candidates.dedup();
        candidates.retain(|&c| !vocabulary.are_same(c, token.c));
        candidates.into_iter().map(|c| (c, self.features_alone(token, c, &seen))).collect()
    }

    fn features_alone(&self, token: &Token, c: char, seen: &[Outcomes<char>; 3]) -> [f32; ALONE] {
        let vocabulary = Vocabulary::shared();
        let (entry, mut features) = (vocabulary.character(c), [0.0; ALONE]);
        features[6] = 4.0;
        if let Some(said) = token.sound
            && let Some((rank, heard)) = closest_sound(said, c)
        {
            let (same_syllable, same_tone) = (said.syllable == heard.syllable, said.tone == heard.tone);
            let likenesses = [
                same_syllable,
                same_tone,
                same_syllable && same_tone,
                said.initial == heard.initial,
                said.rime == heard.rime,
                said.merged == heard.merged,
            ];
            features[..6].copy_from_slice(&likenesses.map(f32::from));
            (features[6], features[9]) = (f32::from(vocabulary.distance(said, heard)) / 2.0, f32::from(rank > 0));
            for (feature, (said, heard)) in features[13..].iter_mut().zip(parts(said).into_iter().zip(parts(heard))) {
                let changes = self.parts.of(&said);
                *feature = if said == heard {
                    0.0
                } else {
                    (10.0 * (changes.count(&heard) + 0.2) / (changes.total() + 4.0)).ln()
                };
            }
        }
        (features[7], features[8]) = (entry.frequency / 3.0, entry.alone / 3.0);
        features[10..13].copy_from_slice(&seen.each_ref().map(|seen| seen.count(&c).ln_1p()));
        features
    }

    /// Its function gives `None` for a candidate that has just the [`features_of_no_word`].
    fn features_in_place(&self, place: &Place) -> impl Fn(char) -> Option<[f32; IN_PLACE]> {
        let (&Place { text, fates, at, .. }, words) = (place, place.words());
        // A neighbour is in the token's word, or in another, or is itself wrong.
        let kind = |other: usize, later: usize| match fates.get(other) {
            Some(Fate::Kept) => usize::from(text.tokens[later].starts_word),
            _ => 2,
        };
        let (left, right) = (kind(at.wrapping_sub(1), at), 3 + kind(at + 1, at + 1));
        let [.., with_left, with_right] = text.contexts(at).map(|context| self.heard.of(&context));
        move |c| {
            let ([before, after], seen) = (words(c), with_left.count(&c) + with_right.count(&c));
            (before + after + seen > 0.0).then(|| {
                let mut features = if before + after > 0.0 { [0.0; IN_PLACE] } else { features_of_no_word(c) };
                (features[left], features[right]) = (before / 5.0, after / 5.0);
                features[6] = f32::from(before + after > 0.0);
                features[8] = if seen > 0.0 { seen.ln_1p() } else { 0.0 };
                features
            })
        }
    }

    fn weigh(&self, place: &Place) -> Vec<Weighed> {
        let weigh = |(c, features): &(char, _)| {
            let log_odds = dot(&self.alone, features);
            Weighed { c: *c, log_odds, usual_odds: (log_odds + dot(&self.in_place, &features_of_no_word(*c))).exp() }
        };
        self.candidates(place).iter().map(weigh).collect()
    }

    pub fn draw(&self, place: &Place, random: &mut Random) -> char {
        let (vocabulary, token) = (Vocabulary::shared(), &place.text.tokens[place.at]);
        if token.c.is_ascii_lowercase() {
            // Nothing says how a Latin word sounds, so it is misspelt unless it was seen to be misheard otherwise.
            let [.., with_left, with_right] = place.text.contexts(place.at);
            let seen = [with_left, with_right].iter().find_map(|context| self.heard.of(context).draw(0.5, random));
            return seen
                .copied()
                .unwrap_or_else(|| char::from(b'a' + (token.c as u8 - b'a' + 1 + random.below(25) as u8) % 26));
        } else if self.unrelated.of(&place.wrong_neighbours()).draw(1.0, random) == Some(&true) {
            return draw_unrelated(place, random);
        }
        let rank = vocabulary
            .sounds(token.c)
            .take(2)
            .position(|sound| token.sound.is_some_and(|own| std::ptr::eq(own, sound)));
        let known = self.weighed.get_or_init(|| vec![OnceLock::new(); 2 * vocabulary.len()]);
        let candidates = match vocabulary.index(token.c).zip(rank) {
            Some((index, rank)) => known[2 * index + rank].get_or_init(|| self.weigh(place)),
            None => &self.weigh(place),
        };
        let in_place = self.features_in_place(place);
        let odds = Vec::from_iter(candidates.iter().map(|Weighed { c, log_odds, usual_odds }| {
            in_place(*c).map_or(*usual_odds, |features| (log_odds + dot(&self.in_place, &features)).exp())
        }));
        let chosen = choose(odds.iter().copied().map(f64::from), random.fraction());
        chosen.map_or_else(|| draw_unrelated(place, random), |index| candidates[index].c)
    }
}

fn features_of_no_word(c: char) -> [f32; IN_PLACE] {
    let mut features = [0.0; IN_PLACE];
    features[7] = (Vocabulary::shared().character(c).alone - 8.0) / 3.0;
    features
}

/// The reading of `c` that is most like a sound, with its rank among the readings.
fn closest_sound(said: &Sound, c: char) -> Option<(usize, &'static Sound)> {
    let vocabulary = Vocabulary::shared();
    vocabulary
        .sounds(c)
        .enumerate()
        .min_by_key(|(_, sound)| (vocabulary.distance(said, sound), sound.tone != said.tone))
}

/// Of a few common characters, the one that makes the commonest word.
fn draw_unrelated(place: &Place, random: &mut Random) -> char {
    let (vocabulary, words, said) = (Vocabulary::shared(), place.words(), place.text.tokens[place.at].c);
    let others = std::iter::repeat_with(|| vocabulary.draw(random)).filter(|&c| !vocabulary.are_same(c, said));
    let scored = others.take(8).map(|c| (words(c).iter().sum::<f32>(), c));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(said, |(_, c)| c)
}
