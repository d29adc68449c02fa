//! How many of a text's tokens are misheard.
//!
//! Each take has a hidden difficulty, which multiplies the risk of all its tokens. That is why some takes are perfect
//! and some are ruined.

use mishear_base::random::Random;
use mishear_text::score::{Score, Severity};
use serde::{Deserialize, Serialize};

use super::counts::choose;
use super::example::{Example, Tokens};

const LEVELS: usize = 11;
const FITTING_STEPS: usize = 300;

/// The numbers of errors that are calibrated. The last stands for any more.
const COUNTS: usize = 5;

/// The rounds of that, and in each the most tokens that are drawn, and the most draws of one take.
const CALIBRATING_STEPS: u64 = 8;
const CALIBRATING_TOKENS: u64 = 1_000_000;
const CALIBRATING_DRAWS: u64 = 100;

/// The takes that each number of errors is given beforehand, so that a rare one is not calibrated by chance.
const PRIOR_TAKES: f64 = 3.0;

const MOST_TRIES: usize = 1000;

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
    /// How likely a draw of each number of errors is to stand, and not be made again. It mends what the levels get
    /// wrong: for one, errors come by the word, so a single error is rarer than they say.
    acceptance: [f64; COUNTS],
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
    pub fn learn(examples: &[&Example<impl Tokens>], log_odds: &[Vec<f32>]) -> Self {
        let takes = Vec::from_iter(examples.iter().zip(log_odds).map(|(each, odds)| (each.score(), mean_risk(odds))));
        let likelihoods = Vec::from_iter(takes.iter().map(|&(Score { errors, ref_chars, .. }, risk)| {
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
        let unscaled = Self { shares, scale: 1.0, acceptance: [1.0; COUNTS], longest };
        let expected =
            |scale| takes.iter().map(|(score, risk)| score.ref_chars as f64 * unscaled.cer(scale * risk)).sum();
        let mut model =
            Self { scale: solve(expected, takes.iter().map(|(score, _)| score.errors as f64).sum()), ..unscaled };
        (0..CALIBRATING_STEPS).for_each(|step| model.calibrate(&takes, &mut Random::new(step, "calibrate")));
        model
    }

    /// One step of iterative scaling, towards the real share of takes with each number of errors.
    fn calibrate(&mut self, takes: &[(Score, f64)], random: &mut Random) {
        let draws =
            CALIBRATING_TOKENS.div_ceil(takes.iter().map(|(score, _)| score.ref_chars).sum()).min(CALIBRATING_DRAWS);
        let (mut real, mut drawn) = ([PRIOR_TAKES; COUNTS], [PRIOR_TAKES; COUNTS]);
        for &(score, risk) in takes {
            real[(score.errors as usize).min(COUNTS - 1)] += 1.0;
            for _ in 0..draws {
                drawn[self.draw_as_learnt(score.ref_chars as usize, risk, random).min(COUNTS - 1)] +=
                    1.0 / draws as f64;
            }
        }
        let weights: [f64; COUNTS] = std::array::from_fn(|at| self.acceptance[at] * real[at] / drawn[at]);
        let most = weights.into_iter().fold(0.0, f64::max);
        self.acceptance = weights.map(|weight| (weight / most).max(0.02));
    }

    fn draw_as_learnt(&self, length: usize, risk: f64, random: &mut Random) -> usize {
        let try_once = |_| {
            let errors = self.draw_at(length, self.scale * risk, random);
            (random.fraction() < self.acceptance[errors.min(COUNTS - 1)]).then_some(errors)
        };
        (0..MOST_TRIES).find_map(try_once).unwrap_or_default()
    }

    fn draw_at(&self, length: usize, risk: f64, random: &mut Random) -> usize {
        let level = choose(self.shares.into_iter(), random.fraction()).unwrap_or_default();
        binomial(length, rate(level, risk), random)
    }

    fn cer(&self, risk: f64) -> f64 {
        self.shares.iter().enumerate().map(|(level, share)| share * rate(level, risk)).sum()
    }

    /// The amount that gives any text this expected error rate.
    pub fn amount_for(&self, cer: f64) -> Amount {
        Amount::Risk(solve(|risk| self.cer(risk), cer))
    }

    pub fn draw(&self, log_odds: &[f32], amount: Amount, random: &mut Random) -> usize {
        let parts = log_odds.len().div_ceil(self.longest.max(1));
        let mut errors = 0;
        for part in log_odds.chunks(log_odds.len().div_ceil(parts)) {
            errors += match amount {
                Amount::AsLearnt => self.draw_as_learnt(part.len(), mean_risk(part), random),
                Amount::Risk(risk) => self.draw_at(part.len(), risk, random),
                Amount::Shares(shares) => return draw_in_severity(log_odds.len(), shares, random),
            };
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
    let severity = |errors: &usize| Score::new(*errors as u64, length as u64).severity();
    let least = (0..=length).find(|errors| severity(errors) >= wanted).unwrap_or(length);
    let count = (least..=length).take_while(|errors| severity(errors) == severity(&least)).count();
    // Severe takes are seldom wholly wrong.
    least + if wanted == Severity::Severe { random.below(count).min(random.below(count)) } else { random.below(count) }
}
