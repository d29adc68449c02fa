//! The Bayesian bootstrap of a ratio of sums: each resample weighs every text at random.
//!
//! A small sample seldom holds the rare bad text that its source has, so resampling it alone gives too narrow an
//! interval. Each end is therefore found with half a text added on its side. For answers that are right or wrong,
//! that is close to the mid-p binomial interval.

use std::collections::BTreeMap;

use mishear_base::random::Random;
use rayon::prelude::*;

pub const RESAMPLES: usize = 1000;
/// Resamples that share a stream of random numbers, and a thread.
const BATCH: usize = 125;
const ADDED_WEIGHT: f64 = 0.5;

/// A numerator and a denominator.
pub type Sums = [f64; 2];

/// The 95% interval of the ratio of the texts' sums. `added` are the texts for its low end and its high end.
pub fn interval(texts: &[Sums], added: [Sums; 2], seed: u64) -> [f64; 2] {
    // Texts with equal sums are weighed together, so a million cost little more than a thousand.
    let mut kinds = BTreeMap::<_, f64>::new();
    texts.iter().for_each(|sums| *kinds.entry(sums.map(f64::to_bits)).or_default() += 1.0);
    let kinds = Vec::from_iter(kinds.into_iter().map(|(bits, count)| (bits.map(f64::from_bits), count)));
    let resample = |random: &mut Random| {
        let (mut above, mut below) = (0.0, 0.0);
        for &([numerator, denominator], count) in &kinds {
            let weight = gamma(count, random);
            (above, below) = (above + weight * numerator, below + weight * denominator);
        }
        let weight = gamma(ADDED_WEIGHT, random);
        added.map(|[numerator, denominator]| (above + weight * numerator) / (below + weight * denominator))
    };
    let batch = |number: usize| {
        let mut random = Random::new(seed, &format!("bootstrap {number}"));
        (0..BATCH).map(move |_| resample(&mut random))
    };
    let mut draws: Vec<_> = (0..RESAMPLES / BATCH).into_par_iter().flat_map_iter(batch).collect();
    let tail = RESAMPLES / 40;
    [(0, tail - 1), (1, RESAMPLES - tail)]
        .map(|(end, rank)| draws.select_nth_unstable_by(rank, |a, b| a[end].total_cmp(&b[end])).1[end])
}

/// The total weight of `shape` texts, from the gamma distribution, by Marsaglia and Tsang's method.
fn gamma(shape: f64, random: &mut Random) -> f64 {
    if shape == 1.0 {
        return -(1.0 - random.fraction()).ln();
    } else if shape < 1.0 {
        return gamma(shape + 1.0, random) * random.fraction().powf(1.0 / shape);
    }
    let centre = shape - 1.0 / 3.0;
    loop {
        let normal = random.normal();
        let scale = (1.0 + normal / (9.0 * centre).sqrt()).powi(3);
        if scale > 0.0 && random.fraction().ln() < normal * normal / 2.0 + centre * (1.0 - scale + scale.ln()) {
            return centre * scale;
        }
    }
}
