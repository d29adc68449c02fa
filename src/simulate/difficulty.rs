//! How many of a text's tokens are misheard.
//!
//! Each take has a hidden difficulty, which multiplies the risk of all its tokens. That is why some takes are perfect
//! and some are ruined.

use serde::{Deserialize, Serialize};

use super::counts::choose;
use super::example::Example;
use crate::score::{Score, Severity};
use crate::util::random::Random;

const LEVELS: usize = 11;
const FITTING_STEPS: usize = 300;

/// How much noise to make.
#[derive(Clone, Copy)]
pub enum Amount {
    AsLearnt,
    /// Every text has this mean risk, whatever its words.
    Risk(f64),
    /// These shares of the severities.
    Shares([f64; 5]),
}

#[derive(Serialize, Deserialize)]
pub struct Difficulty {
    /// The share of takes at each level. Each level is twice as hard as the one before.
    shares: [f64; LEVELS],
    /// What makes the expected number of errors in the examples the real one.
    scale: f64,
    /// The tokens in the longest example. A longer text has a difficulty for each part of that length.
    longest: usize,
}

fn rate(level: usize, risk: f64) -> f64 {
    -(-risk * f64::from(1 << level) / 16.0).exp_m1()
}

pub fn mean_risk(log_odds: &[f32]) -> f64 {
    log_odds.iter().map(|log_odds| f64::from(1.0 / (1.0 + (-log_odds).exp()))).sum::<f64>() / log_odds.len() as f64
}

/// Where a rising function reaches `target`.
fn solve(function: impl Fn(f64) -> f64, target: f64) -> f64 {
    let (mut low, mut high) = (0.0, 1000.0);
    for _ in 0..50 {
        let middle = (low + high) / 2.0;
        if function(middle) < target { low = middle } else { high = middle }
    }
    low
}

impl Difficulty {
    /// The shares are the likeliest mixture of binomial distributions, by expectation maximisation.
    pub fn learn(examples: &[&Example], log_odds: &[Vec<f32>]) -> Self {
        let takes = Vec::from_iter(examples.iter().zip(log_odds).map(|(each, odds)| (each.score(), mean_risk(odds))));
        let likelihoods = Vec::from_iter(takes.iter().map(|&(Score { errors, ref_chars }, risk)| {
            let rates: [f64; LEVELS] = std::array::from_fn(|level| rate(level, risk).min(0.999));
            let logs = rates.map(|rate| errors as f64 * rate.ln() + (ref_chars - errors) as f64 * (-rate).ln_1p());
            let most = logs.into_iter().fold(f64::MIN, f64::max);
            logs.map(|log| (log - most).exp())
        }));
        let mut shares = [1.0 / LEVELS as f64; LEVELS];
        for _ in 0..FITTING_STEPS {
            let mut next = [0.0; LEVELS];
            for likelihood in &likelihoods {
                let sum = likelihood.iter().zip(&shares).map(|(a, b)| a * b).sum::<f64>() * takes.len() as f64;
                (0..LEVELS).for_each(|level| next[level] += shares[level] * likelihood[level] / sum);
            }
            shares = next;
        }
        let longest = examples.iter().map(|example| example.fates.len()).max().unwrap_or_default();
        let unscaled = Self { shares, scale: 1.0, longest };
        let expected =
            |scale| takes.iter().map(|(score, risk)| score.ref_chars as f64 * unscaled.cer(scale * risk)).sum();
        Self { scale: solve(expected, takes.iter().map(|(score, _)| score.errors as f64).sum()), ..unscaled }
    }

    fn cer(&self, risk: f64) -> f64 {
        self.shares.iter().enumerate().map(|(level, share)| share * rate(level, risk)).sum()
    }

    /// The amount that gives any text this expected CER.
    pub fn amount_for(&self, cer: f64) -> Amount {
        Amount::Risk(solve(|risk| self.cer(risk), cer))
    }

    pub fn draw(&self, log_odds: &[f32], amount: Amount, random: &mut Random) -> usize {
        let parts = log_odds.len().div_ceil(self.longest.max(1));
        let mut errors = 0;
        for part in log_odds.chunks(log_odds.len().div_ceil(parts)) {
            let risk = match amount {
                Amount::AsLearnt => self.scale * mean_risk(part),
                Amount::Risk(risk) => risk,
                Amount::Shares(shares) => return draw_in_severity(log_odds.len(), shares, random),
            };
            let level = choose(self.shares.into_iter(), random.fraction()).unwrap_or_default();
            errors += binomial(part.len(), rate(level, risk), random);
        }
        errors
    }
}

pub fn binomial(trials: usize, rate: f64, random: &mut Random) -> usize {
    (0..trials).filter(|_| random.fraction() < rate).count()
}

/// A text that is too short for the severity that it draws gets the next worse one that it can have.
fn draw_in_severity(length: usize, shares: [f64; 5], random: &mut Random) -> usize {
    let wanted = Severity::ALL[choose(shares.into_iter(), random.fraction()).unwrap_or_default()];
    let severity = |errors: &usize| Score { errors: *errors as u64, ref_chars: length as u64 }.severity();
    let least = (0..=length).find(|errors| severity(errors) >= wanted).unwrap_or(length);
    let count = (least..=length).take_while(|errors| severity(errors) == severity(&least)).count();
    // Severe takes are seldom wholly wrong.
    least + if wanted == Severity::Severe { random.below(count).min(random.below(count)) } else { random.below(count) }
}
