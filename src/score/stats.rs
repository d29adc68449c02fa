//! Rates over many takes, with their uncertainty.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cer::Score;
use super::severity::Thresholds;
use crate::util::random::Random;

pub const RESAMPLES: usize = 1000;

/// A figure with its 95% interval, from a bootstrap over distinct texts.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Statistic {
    /// `None` where there is nothing to compute it from.
    pub value: Option<f64>,
    /// `None` for fewer than two distinct texts.
    pub interval: Option<[f64; 2]>,
}

/// Two ratios of sums, gathered by text. Takes of one text are not independent, so the bootstrap
/// draws whole texts.
#[derive(Default)]
pub struct Ratios {
    by_text: FxHashMap<u64, u32>,
    /// Each text's first numerator and denominator, then its second.
    sums: Vec<[f64; 4]>,
}

impl Ratios {
    pub fn add(&mut self, text: &str, terms: [f64; 4]) {
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(text);
        let index = *self.by_text.entry(hash).or_insert(self.sums.len() as u32) as usize;
        if index == self.sums.len() {
            self.sums.push([0.0; 4]);
        }
        self.sums[index] = plus(self.sums[index], &terms);
    }

    pub fn texts(&self) -> usize {
        self.sums.len()
    }

    /// Each text's first numerator, which is a count.
    pub fn numerators(&self) -> impl Iterator<Item = i64> {
        self.sums.iter().map(|sums| sums[0] as i64)
    }

    /// The percentile bootstrap.
    pub fn estimate(&self, seed: u64) -> [Statistic; 2] {
        let ratios = |sum: [f64; 4]| [sum[0] / sum[1], sum[2] / sum[3]];
        let whole = ratios(self.sums.iter().fold([0.0; 4], plus));
        let mut draws =
            if self.texts() < 2 { Vec::new() } else { self.resample(seed) }.into_iter().map(ratios).collect::<Vec<_>>();
        [0, 1].map(|which| {
            draws.sort_by(|a, b| a[which].total_cmp(&b[which]));
            let tail = RESAMPLES / 40;
            let interval = (!draws.is_empty()).then(|| [draws[tail - 1][which], draws[RESAMPLES - tail][which]]);
            Statistic { value: (self.texts() > 0).then_some(whole[which]), interval }
        })
    }

    /// Most texts share their sums with many others. Drawing two bytes that name the sums, and not
    /// the sums themselves, keeps a million texts within the processor's cache.
    fn resample(&self, seed: u64) -> Vec<[f64; 4]> {
        let (mut kinds, mut index_of) = (Vec::new(), FxHashMap::default());
        let mut kind = |sums: &[f64; 4]| {
            *index_of.entry(sums.map(f64::to_bits)).or_insert_with(|| {
                kinds.push(*sums);
                u16::try_from(kinds.len() - 1).ok()
            })
        };
        let compact: Option<Vec<u16>> = self.sums.iter().map(&mut kind).collect();
        let draw = |random| match &compact {
            Some(compact) => sum_of_draws(compact, random, {
                let kinds = kinds.as_slice();
                move |kind| &kinds[usize::from(*kind)]
            }),
            None => sum_of_draws(&self.sums, random, |sums| sums),
        };
        (0..RESAMPLES).into_par_iter().map(|number| draw(Random::new(seed, &format!("bootstrap {number}")))).collect()
    }
}

/// Over as many items as there are, drawn with replacement.
fn sum_of_draws<'a, T>(items: &'a [T], mut random: Random, sums: impl Fn(&'a T) -> &'a [f64; 4]) -> [f64; 4] {
    (0..items.len()).map(|_| sums(&items[random.below(items.len())])).fold([0.0; 4], plus)
}

fn plus(a: [f64; 4], b: &[f64; 4]) -> [f64; 4] {
    std::array::from_fn(|index| a[index] + b[index])
}

/// The scores of a set of takes.
#[derive(Default)]
pub struct Tally {
    pub takes: u64,
    pub score: Score,
    /// How many takes have each number of errors and of characters.
    counts: BTreeMap<(u64, u64), u64>,
    ratios: Ratios,
}

impl Tally {
    pub fn add(&mut self, text: &str, score: Score) {
        self.takes += 1;
        self.score += score;
        *self.counts.entry((score.errors, score.ref_chars)).or_default() += 1;
        self.ratios.add(text, [score.errors as f64, score.ref_chars as f64, score.cer().unwrap_or(0.0), 1.0]);
    }

    pub fn texts(&self) -> usize {
        self.ratios.texts()
    }

    /// The corpus CER and the mean CER.
    pub fn rates(&self, seed: u64) -> [Statistic; 2] {
        self.ratios.estimate(seed)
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
        scores
            .iter()
            .enumerate()
            .for_each(|(n, &(errors, ref_chars))| tally.add(&n.to_string(), Score { errors, ref_chars }));
        tally
    }

    /// Texts differ in how hard they are, about a true rate of 0.15, and each is repeated with the
    /// same result. An interval that took the repeats for evidence would cover about 70%.
    #[test]
    fn the_interval_covers_a_known_rate_95_times_in_100() {
        let mut random = Random::new(1, "coverage");
        let covered = (0..300).filter(|&trial| {
            let mut tally = Tally::default();
            for text in 0..100 {
                let (percent, ref_chars) = (random.below(31), 8 + random.below(25) as u64);
                let errors = (0..ref_chars).filter(|_| random.below(100) < percent).count() as u64;
                (0..4).for_each(|_| tally.add(&text.to_string(), Score { errors, ref_chars }));
            }
            tally.rates(trial)[0].interval.is_some_and(|[low, high]| (low..=high).contains(&0.15))
        });
        let share = covered.count() as f64 / 300.0;
        assert!((0.92..=0.98).contains(&share), "{share}");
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
