//! How likely each token of a text is to be misheard.

use mishear_text::score::stats::regression::{binary, dot, fit};
use serde::{Deserialize, Serialize};

use super::counts::{Context, Counts};
use super::example::{Example, Fate, leave_one_out};
use super::zh::text::{Text, Token};
use super::zh::vocabulary::{Vocabulary, WordHalf};

const FEATURES: usize = 22;

/// More tokens than this would only slow the fit.
const MOST_FITTED: usize = 100_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Risk {
    pub fates: Counts<Context, Fate>,
    weights: [f32; FEATURES],
}

impl Risk {
    /// With the log-odds of each example's tokens, as they would be for a text that it never saw.
    pub fn learn(examples: &[&Example]) -> (Self, Vec<Vec<f32>>) {
        let (mut risk, mut features) = (Self::default(), Vec::new());
        leave_one_out(&mut risk, examples, Self::count, |risk, example| {
            features.push(Vec::from_iter(risk.features(&example.said)));
        });
        let each = examples.iter().zip(&features).flat_map(|(example, features)| features.iter().zip(&example.fates));
        let choices = each.take(MOST_FITTED).map(|(features, fate)| binary(*features, *fate != Fate::Kept));
        let mut prior = [0.0; FEATURES];
        prior[0] = -2.0;
        risk.weights = fit(&Vec::from_iter(choices), prior);
        let log_odds = features.iter().map(|each| each.iter().map(|features| risk.weigh(features)).collect()).collect();
        (risk, log_odds)
    }

    pub fn log_odds(&self, text: &Text) -> Vec<f32> {
        self.features(text).map(|features| self.weigh(&features)).collect()
    }

    fn weigh(&self, features: &[f32; FEATURES]) -> f32 {
        dot(&self.weights, features).clamp(-9.0, 4.0)
    }

    fn count(&mut self, example: &Example, step: i32) {
        for (at, fate) in example.fates.iter().enumerate() {
            let contexts = example.said.contexts(at).into_iter().chain([Context::Any]);
            contexts.for_each(|context| self.fates.add(context, *fate, step));
        }
    }

    /// The rate of errors in a context, drawn towards `usual` as if `weight` more tokens had had that rate.
    fn rate(&self, context: Context, usual: f32, weight: f32) -> f32 {
        let fates = self.fates.of(&context);
        let total = fates.total();
        (total - fates.count(&Fate::Kept) + usual * weight) / (total + weight)
    }

    fn features(&self, text: &Text) -> impl Iterator<Item = [f32; FEATURES]> {
        let (vocabulary, overall) = (Vocabulary::shared(), self.rate(Context::Any, 0.1, 10.0));
        let length = (text.tokens.len().min(30) as f32 / 12.0).ln();
        let like = |token: &Token| token.sound.map_or(WordHalf::Is(token.c), |sound| WordHalf::Like(sound.merged));
        text.tokens.iter().enumerate().map(move |(at, token)| {
            let [syllable, character, with_left, with_right] = text.contexts(at);
            let by_syllable = self.rate(syllable, overall, 40.0);
            let by_character = self.rate(character, by_syllable, 15.0);
            let [with_left, with_right] = [with_left, with_right].map(|context| self.rate(context, by_character, 3.0));

            // How common the word with each neighbour is, and how common are all those that sound like it.
            let ([left, right], own) = (text.neighbours(at), WordHalf::Is(token.c));
            let before = left
                .map_or([0.0; 2], |left| [own, like(token)].map(|side| vocabulary.word(WordHalf::Is(left.c), side)));
            let after = right
                .map_or([0.0; 2], |right| [own, like(token)].map(|side| vocabulary.word(side, WordHalf::Is(right.c))));
            let (mut inside, mut across, mut alike) = ([0.0_f32; 2], [0.0_f32; 2], 0.0_f32);
            for (word, pair) in [(before, left.map(|left| (left, token))), (after, right.map(|right| (token, right)))] {
                let Some((first, second)) = pair else { continue };
                let best = if second.starts_word { &mut across } else { &mut inside };
                *best = [best[0].max(word[0]), best[1].max(word[1] - word[0])];
                if !second.starts_word && second.word_length == 2 {
                    alike = vocabulary.word(like(first), like(second)) - word[0];
                }
            }
            let (entry, is_alone) = (vocabulary.character(token.c), token.word_length == 1);
            let lone_neighbours =
                [left, right].into_iter().flatten().filter(|other| other.word_length == 1).count() as f32;
            [
                1.0,
                (by_syllable / overall).ln(),
                (by_character / by_syllable).ln(),
                (with_left / by_character).ln(),
                (with_right / by_character).ln(),
                f32::from(is_alone),
                f32::from(token.word_length == 3),
                f32::from(token.word_length > 3),
                (entry.frequency - 10.0) / 3.0,
                entry.share / 2.0,
                if is_alone { (entry.alone - 9.0) / 3.0 } else { 0.0 },
                if is_alone { entry.share / 2.0 } else { 0.0 },
                if is_alone { lone_neighbours } else { 0.0 },
                if token.word_length == 2 { (inside[0] - 6.0) / 3.0 } else { 0.0 },
                inside[1].max(0.0).sqrt(),
                across[0] / 5.0,
                if is_alone { across[1] / 5.0 } else { 0.0 },
                alike.max(0.0).sqrt(),
                f32::from(left.is_none()),
                f32::from(right.is_none()),
                length,
                f32::from(token.sound.is_none()),
            ]
        })
    }
}
