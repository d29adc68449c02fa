//! A paired permutation test: if two systems were alike, each text's difference could as well have the other sign.

use std::collections::BTreeMap;

use mishear_base::random::Random;

use super::stats::Ratio;

/// With the observed signs, 10,000 in all.
const DRAWS: usize = 9999;
/// With up to this many differences that are not 0, there are fewer ways to sign them than draws.
const MOST_ENUMERATED: usize = 13;

/// Of a ratio of differences. Its numerators are rounded to whole numbers of `1 / parts`.
pub fn p_value(differences: &Ratio, parts: f64, seed: u64) -> f64 {
    of_counts(differences.numerators().map(|sum| (sum * parts).round() as i64), differences.widening(), seed)
}

/// The share of all ways to sign the differences whose sum is as far from 0 as theirs is, or further. Texts that share
/// clauses do not change sign alone, so their sums would be spread `widening` times as far.
fn of_counts(differences: impl Iterator<Item = i64>, widening: f64, seed: u64) -> f64 {
    let differences = Vec::from_iter(differences.filter(|difference| *difference != 0));
    let observed = (differences.iter().sum::<i64>().abs() as f64 / widening) as i64;
    if differences.len() <= MOST_ENUMERATED {
        let both_ways = |sums: Vec<i64>, each: &i64| sums.iter().flat_map(|sum| [sum + each, sum - each]).collect();
        let sums = differences.iter().fold(vec![0], both_ways);
        return sums.iter().filter(|sum| sum.abs() >= observed).count() as f64 / sums.len() as f64;
    }
    // Differences of one size are signed together, 64 with each random number.
    let (mut sizes, mut random) = (BTreeMap::<i64, i64>::new(), Random::new(seed, "permutation"));
    differences.iter().for_each(|difference| *sizes.entry(difference.abs()).or_default() += 1);
    let mut signed_sum = |(size, &count): (&i64, &i64)| {
        let plus = |done: i64| i64::from((random.bits() >> (64 - (count - done).min(64))).count_ones());
        size * (2 * (0..count).step_by(64).map(plus).sum::<i64>() - count)
    };
    let as_far = (0..DRAWS).filter(|_| sizes.iter().map(&mut signed_sum).sum::<i64>().abs() >= observed).count();
    (as_far + 1) as f64 / (DRAWS + 1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_differences_are_signed_in_every_way() {
        let cases: [&[i64]; 5] = [&[], &[0, 3], &[1, 1, 1, 0], &[-1, 2, 3], &[-2; 6]];
        assert_eq!(cases.map(|case| of_counts(case.iter().copied(), 1.0, 0)), [1.0, 1.0, 0.25, 0.5, 1.0 / 32.0]);
    }

    /// With differences of one size it is the sign test. For 60 of 100 the binomial distribution gives 0.0569.
    #[test]
    fn many_differences_give_what_the_sign_test_does_and_never_0() {
        let signs = |plus| (0..100).map(move |index| if index < plus { 2 } else { -2 });
        assert!((of_counts(signs(60), 1.0, 0) - 0.0569).abs() < 0.007);
        assert_eq!([50, 100].map(|plus| of_counts(signs(plus), 1.0, 0)), [1.0, 0.0001]);
    }
}
