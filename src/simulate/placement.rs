//! Which tokens are misheard, given how many are.
//!
//! A set of tokens is as likely as the product of their odds, with a bonus for each two that are neighbours.

use mishear_base::random::Random;
use mishear_text::score::stats::regression::{binary, fit};
use serde::{Deserialize, Serialize};

use super::difficulty::{binomial, mean_risk};
use super::example::{Example, Tokens};

/// The most tokens whose errors are placed together. The work grows with its square.
const LONGEST_PIECE: usize = 48;
const MOST_FITTED: usize = 100_000;

#[derive(Serialize, Deserialize)]
pub struct Placement {
    /// How much a token's own log-odds count.
    own: f32,
    /// The log-odds that are added by a wrong neighbour: in its word, and in the next.
    in_word: f32,
    across_words: f32,
}

impl Placement {
    /// By pseudo-likelihood: each token is predicted from what became of all the others.
    pub fn learn(examples: &[&Example<impl Tokens>], log_odds: &[Vec<f32>]) -> Self {
        let each = examples.iter().zip(log_odds).flat_map(|(example, log_odds)| {
            let (tokens, errors) = (&example.fates, example.score().errors as f32);
            let expected = (mean_risk(log_odds) * tokens.len() as f64) as f32;
            (0..tokens.len()).map(move |at| {
                let (mut links, mut others) = ([0.0; 2], errors - f32::from(example.is_wrong(at)));
                for other in [at.wrapping_sub(1), at + 1].into_iter().filter(|&other| example.is_wrong(other)) {
                    if let Some(link) = example.said.link(at.max(other)) {
                        links[link] += 1.0;
                    }
                }
                others = ((others + 1.0) / (expected + 1.0)).ln();
                binary([1.0, log_odds[at], links[0], links[1], others], example.is_wrong(at))
            })
        });
        let [_, own, in_word, across_words, _] =
            fit(&Vec::from_iter(each.take(MOST_FITTED)), [0.0, 1.0, 1.5, 1.0, 0.0]);
        Self { own, in_word, across_words }
    }

    /// Exactly `errors` of the results are true.
    pub fn draw(&self, text: &impl Tokens, log_odds: &[f32], mut errors: usize, random: &mut Random) -> Vec<bool> {
        let (mut wrong, length) = (Vec::with_capacity(log_odds.len()), log_odds.len());
        for piece in log_odds.chunks(length.div_ceil(length.div_ceil(LONGEST_PIECE))) {
            let (rest, links) =
                (&log_odds[wrong.len()..], Vec::from_iter((wrong.len()..).take(piece.len()).map(|at| text.link(at))));
            let own = if rest.len() == piece.len() {
                errors
            } else {
                let share = mean_risk(piece) * piece.len() as f64 / (mean_risk(rest) * rest.len() as f64);
                binomial(errors, share, random).max(errors.saturating_sub(rest.len() - piece.len())).min(piece.len())
            };
            errors -= own;
            wrong.extend(self.draw_piece(&links, piece, own, random));
        }
        wrong
    }

    fn draw_piece(&self, links: &[Option<usize>], log_odds: &[f32], errors: usize, random: &mut Random) -> Vec<bool> {
        if errors == 0 {
            return vec![false; links.len()];
        }
        let odds = |log_odds: f32| f64::from(log_odds.clamp(-9.0, 5.0).exp());
        let bonuses = [self.in_word, self.across_words].map(odds);
        // Each token's odds, after a token that is right and after one that is wrong.
        let odds = Vec::from_iter(links.iter().zip(log_odds).map(|(link, log_odds)| {
            let own = odds(self.own * log_odds);
            [own, own * link.map_or(1.0, |link| bonuses[link])]
        }));
        // The weight of all the ways to place some errors from some token on, after each kind of token.
        let cell = |at: usize, left: usize| at * (errors + 1) + left;
        let mut ways = vec![[0.0; 2]; cell(links.len() + 1, 0)];
        ways[cell(links.len(), 0)] = [1.0; 2];
        for at in (0..links.len()).rev() {
            for left in 0..=errors {
                let if_wrong = if left > 0 { ways[cell(at + 1, left - 1)][1] } else { 0.0 };
                ways[cell(at, left)] = odds[at].map(|odds| ways[cell(at + 1, left)][0] + odds * if_wrong);
            }
        }
        let (mut left, mut is_wrong) = (errors, false);
        let next = |at: usize| {
            is_wrong = left > 0
                && random.fraction() * ways[cell(at, left)][usize::from(is_wrong)] >= ways[cell(at + 1, left)][0];
            left -= usize::from(is_wrong);
            is_wrong
        };
        (0..links.len()).map(next).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulate::zh::text::Text;

    #[test]
    fn each_set_of_errors_is_drawn_as_often_as_its_weight_says() {
        // The first two are a word, and a comma parts the last from them.
        let (text, mut random) = (Text::new("銀行，好").unwrap(), Random::new(1, "placement"));
        let placement = Placement { own: 1.0, in_word: 3_f32.ln(), across_words: 9.0 };
        let mut right = [0_f64; 3];
        for _ in 0..11_000 {
            let wrong = placement.draw(&text, &[0.0, 2_f32.ln(), 0.0], 2, &mut random);
            right[wrong.iter().position(|wrong| !wrong).unwrap()] += 1.0;
        }
        let expected = [2.0, 1.0, 6.0].map(|weight| weight * 11_000.0 / 9.0);
        assert!(right.iter().zip(expected).all(|(count, expected)| (count - expected).abs() < 150.0), "{right:?}");
    }

    #[test]
    fn a_long_text_gets_exactly_its_number_of_errors() {
        let written = "前面是銀行，".repeat(40);
        let (text, mut random) = (Text::new(&written).unwrap(), Random::new(1, "placement"));
        let log_odds = Vec::from_iter((0..200).map(|at| if at < 50 { 4.0 } else { -9.0 }));
        for errors in [0, 1, 60, 199, 200] {
            let wrong =
                Placement { own: 1.0, in_word: 5.0, across_words: 5.0 }.draw(&text, &log_odds, errors, &mut random);
            assert_eq!(wrong.into_iter().filter(|wrong| *wrong).count(), errors);
        }
    }
}
