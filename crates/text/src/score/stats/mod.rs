//! Rates over many takes, with their uncertainty.

mod clauses;
#[cfg(test)]
mod coverage;
mod rates;
mod ratio;
pub mod regression;
mod resample;

use std::collections::BTreeMap;

use super::cer::Score;
use super::severity::Thresholds;
pub use clauses::clause_keys;
pub use rates::{ClauseErrors, Rates};
pub use ratio::{Ratio, Statistic};
pub use resample::RESAMPLES;

/// The scores of a set of takes.
#[derive(Default)]
pub struct Tally {
    pub takes: u64,
    pub score: Score,
    /// How many takes have each number of errors and of characters.
    counts: BTreeMap<(u64, u64), u64>,
    rates: Rates,
}

impl Tally {
    pub fn add(&mut self, text: &str, score: Score, clauses: &ClauseErrors) {
        self.takes += 1;
        self.score += score;
        *self.counts.entry((score.errors, score.ref_chars)).or_default() += 1;
        self.rates.add(text, score.errors as f64, score.ref_chars, clauses);
    }

    pub fn texts(&self) -> usize {
        self.rates.corpus.texts()
    }

    /// The corpus CER and the mean CER.
    pub fn rates(&self, seed: u64) -> [Statistic; 2] {
        self.rates.estimate(0.0, seed)
    }

    /// Each distinct score, with its number of takes.
    pub fn scores(&self) -> impl Iterator<Item = (Score, u64)> {
        self.counts.iter().map(|(&(errors, ref_chars), &count)| (Score { errors, ref_chars }, count))
    }

    pub fn severity(&self, thresholds: Thresholds) -> [u64; 5] {
        let mut buckets = [0; 5];
        self.scores().for_each(|(score, count)| buckets[thresholds.bucket(score) as usize] += count);
        buckets
    }

    /// Takes with no error, then in ten bins up to a CER of 1 with upper edges included, then above.
    pub fn histogram(&self) -> [u64; 12] {
        let mut bins = [0; 12];
        self.scores().for_each(|(score, count)| bins[bin(score)] += count);
        bins
    }

    /// Interpolated between takes, as NumPy and R do by default.
    pub fn quantile(&self, share: f64) -> Option<f64> {
        let mut rates: Vec<_> = self.scores().filter_map(|(score, count)| Some((score.cer()?, count))).collect();
        rates.sort_by(|a, b| a.0.total_cmp(&b.0));
        let at = |rank: f64| {
            let mut passed = 0;
            let found = rates.iter().find(|(_, count)| {
                passed += count;
                passed > rank as u64
            });
            found.map(|(rate, _)| *rate)
        };
        let rank = share * rates.iter().map(|(_, count)| count).sum::<u64>().checked_sub(1)? as f64;
        let (below, above) = (at(rank.floor())?, at(rank.ceil())?);
        Some(below + (above - below) * rank.fract())
    }
}

pub fn shares<const N: usize>(counts: [u64; N]) -> [f64; N] {
    counts.map(|count| count as f64 / counts.iter().sum::<u64>().max(1) as f64)
}

/// The total variation distance: the share of takes that would have to change bucket.
pub fn distance<const N: usize>(a: [u64; N], b: [u64; N]) -> f64 {
    shares(a).iter().zip(shares(b)).map(|(a, b)| (a - b).abs()).sum::<f64>() / 2.0
}

/// A score's place in a histogram: 0 for no errors, then tenths of CER, and 11 above 1.
pub fn bin(score: Score) -> usize {
    (score.errors * 10).div_ceil(score.ref_chars.max(1)).min(11) as usize
}

pub fn bin_name(bin: usize) -> String {
    match bin {
        0 => "0".into(),
        11 => "above 1.0".into(),
        _ => format!("up to {:.1}", bin as f64 / 10.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tally(scores: &[(u64, u64)]) -> Tally {
        let mut tally = Tally::default();
        scores.iter().enumerate().for_each(|(n, &(errors, ref_chars))| {
            tally.add(&n.to_string(), Score { errors, ref_chars }, &ClauseErrors::default())
        });
        tally
    }

    #[test]
    fn one_seed_gives_one_interval_and_one_text_gives_none() {
        let many = tally(&(1..40).map(|n| (n % 5, n + 3)).collect::<Vec<_>>());
        assert_eq!(many.rates(1), many.rates(1));
        assert_ne!(many.rates(1), many.rates(2));
        assert_eq!(tally(&[(1, 4)]).rates(0)[0], Statistic { value: Some(0.25), interval: None });
        assert_eq!(tally(&[]).rates(0)[0], Statistic::default());
    }

    #[test]
    fn texts_with_no_error_leave_room_for_some() {
        let [low, high] = tally(&[(0, 10); 20]).rates(0)[0].interval.unwrap();
        // Half an unseen error among 200 characters: the 97.5% point of its gamma distribution is 2.5.
        assert!(low == 0.0 && (0.009..0.015).contains(&high), "{high}");
    }

    #[test]
    fn quantiles_and_bins_are_as_numpy_gives_them() {
        let tally = tally(&[(0, 10), (1, 10), (1, 10), (3, 10), (30, 20)]);
        let quantiles = [0.0, 0.5, 0.875, 1.0].map(|share| (tally.quantile(share).unwrap() * 1e6).round() / 1e6);
        assert_eq!(quantiles, [0.0, 0.1, 0.9, 1.5]);
        assert_eq!(tally.histogram(), [1, 2, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1]);
    }

    #[test]
    fn distance_is_the_share_that_must_move() {
        assert_eq!(distance([2, 2, 0, 0, 0], [25, 50, 25, 0, 0]), 0.25);
    }
}
