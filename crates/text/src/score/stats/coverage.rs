//! How often an interval holds the true figure, in samples drawn from sources whose figure is known.

use mishear_base::random::Random;
use rayon::prelude::*;

use super::clauses::clause_keys;
use super::rates::{ClauseErrors, Rates};
use super::ratio::{Ratio, Statistic};

/// Draws a sample of so many texts, and gives its figure. The second number seeds the sample and its bootstrap.
type Estimator = fn(usize, u64) -> Statistic;

/// Each with its true figure.
const SOURCES: [(&str, Estimator, f64); 12] = [
    ("corpus CER", |texts, seed| rates(texts, seed, 0.15)[0], 0.15),
    ("mean CER", |texts, seed| rates(texts, seed, 0.15)[1], 0.15),
    ("corpus CER, few errors", |texts, seed| rates(texts, seed, 0.02)[0], 0.02),
    ("difference in CER", differences, 0.03),
    ("accuracy", |texts, seed| answers(texts, seed, [0.0, 0.7], 0.0), 0.7),
    ("accuracy, high", |texts, seed| answers(texts, seed, [0.0, 0.93], 0.0), 0.93),
    ("drop in accuracy", |texts, seed| answers(texts, seed, [0.04, 0.16], -1.0), 0.12),
    ("corpus CER, 20 clauses", |texts, seed| joined(texts, seed, 20, false), 0.15),
    ("corpus CER, 100 clauses", |texts, seed| joined(texts, seed, 100, false), 0.15),
    ("difference in CER, 20 clauses", |texts, seed| joined(texts, seed, 20, true), 0.03),
    ("drop in accuracy, 20 clauses", |texts, seed| joined_answers(texts, seed, 20), 0.3),
    ("drop in accuracy, 100 clauses", |texts, seed| joined_answers(texts, seed, 100), 0.3),
];

/// Most texts are easy and a few are hard, as real ones are. The mean is 1.
fn hardness(random: &mut Random) -> f64 {
    4.0 * random.fraction().powi(3)
}

fn errors(random: &mut Random, length: usize, chance: f64) -> usize {
    (0..length).filter(|_| random.fraction() < chance).count()
}

/// Each text has two takes with the same result, which are no more evidence than one.
fn rates(texts: usize, seed: u64, rate: f64) -> [Statistic; 2] {
    let (mut random, mut rates) = (Random::new(seed, "sample"), Rates::default());
    for text in 0..texts {
        let (length, chance) = (8 + random.below(25), rate * hardness(&mut random));
        let errors = errors(&mut random, length, chance) as f64;
        (0..2).for_each(|_| rates.add(&text.to_string(), errors, length as u64, &ClauseErrors::default()));
    }
    rates.estimate(0.0, seed)
}

fn differences(texts: usize, seed: u64) -> Statistic {
    let (mut random, mut rates) = (Random::new(seed, "sample"), Rates::default());
    for text in 0..texts {
        let (length, hardness) = (8 + random.below(25), hardness(&mut random));
        let [first, second] = [0.12, 0.15].map(|rate| errors(&mut random, length, rate * hardness) as f64);
        rates.add(&text.to_string(), second - first, length as u64, &ClauseErrors::default());
    }
    rates.corpus.estimate([f64::NEG_INFINITY, f64::INFINITY], seed)
}

/// Each answer scores -1 or 1 with these chances, and otherwise 0.
fn answers(texts: usize, seed: u64, [below, above]: [f64; 2], least: f64) -> Statistic {
    let (mut random, mut ratio) = (Random::new(seed, "sample"), Ratio::default());
    for text in 0..texts {
        let draw = random.fraction();
        ratio.add(&text.to_string(), [f64::from(draw < above) - f64::from(draw >= 1.0 - below), 1.0], 1.0, []);
    }
    ratio.estimate([least, 1.0], seed)
}

const CLAUSE_LENGTH: usize = 8;

/// A text of three clauses from a stock, and which they are.
fn join(random: &mut Random, stock: usize) -> (String, [usize; 3]) {
    let clauses = [(); 3].map(|()| random.below(stock));
    (String::from_iter(clauses.map(|clause| format!("{clause:0CLAUSE_LENGTH$}\n"))), clauses)
}

/// A clause is misheard in the same way four times in five, and otherwise afresh.
fn joined(texts: usize, seed: u64, stock: usize, is_difference: bool) -> Statistic {
    let (mut random, mut rates) = (Random::new(seed, "sample"), Rates::default());
    let hear = |random: &mut Random| {
        let hardness = hardness(random);
        [if is_difference { 0.12 } else { 0.0 }, 0.15].map(|rate| errors(random, CLAUSE_LENGTH, rate * hardness))
    };
    let usual = Vec::from_iter((0..stock).map(|_| hear(&mut random)));
    for _ in 0..texts {
        let (text, clauses) = join(&mut random, stock);
        let heard = clauses.map(|clause| if random.below(5) > 0 { usual[clause] } else { hear(&mut random) });
        let places =
            |run: usize| (0..3).flat_map(move |at| std::iter::repeat_n(at * (CLAUSE_LENGTH + 1), heard[at][run]));
        let [first, second] = [0, 1].map(|run| ClauseErrors::new(&text, places(run)));
        let more = places(1).count() as f64 - places(0).count() as f64;
        rates.add(&text, more, 3 * CLAUSE_LENGTH as u64, &second.less(&first));
    }
    rates.corpus.estimate([if is_difference { f64::NEG_INFINITY } else { 0.0 }, f64::INFINITY], seed)
}

/// An answer rests on one clause of its text, and is lost if that one is misheard.
fn joined_answers(texts: usize, seed: u64, stock: usize) -> Statistic {
    let (mut random, mut ratio) = (Random::new(seed, "sample"), Ratio::default());
    let is_misheard = Vec::from_iter((0..stock).map(|_| random.fraction() < 0.3));
    for _ in 0..texts {
        let (text, clauses) = join(&mut random, stock);
        let sums = [f64::from(is_misheard[random.pick(clauses)]), 1.0];
        ratio.add(&text, sums, 1.0, clause_keys(&text).into_iter().map(|key| (key, sums)));
    }
    ratio.estimate([-1.0, 1.0], seed)
}

fn coverage(source: Estimator, truth: f64, texts: usize, samples: u64) -> f64 {
    let covers = |seed: &u64| source(texts, *seed).interval.is_some_and(|[low, high]| (low..=high).contains(&truth));
    100.0 * (0..samples).into_par_iter().filter(covers).count() as f64 / samples as f64
}

/// With so few samples, a figure is itself uncertain by 3 points. The mean of all is not.
///
/// With `MISHEAR_SAMPLES` set, it first prints the table in docs/auditing.md, from that many samples for each figure.
#[test]
fn intervals_cover_about_95_times_in_100() {
    if let Ok(samples) = std::env::var("MISHEAR_SAMPLES") {
        for (name, source, truth) in SOURCES {
            let found = [5, 20, 50, 200].map(|texts| coverage(source, truth, texts, samples.parse().unwrap()));
            println!("| {name} | {} |", found.map(|share| format!("{share:.1}")).join(" | "));
        }
    }
    let measure = |(name, source, truth): (&'static str, Estimator, f64)| {
        (name, coverage(source, truth, if name.ends_with("clauses") { 100 } else { 20 }, 150))
    };
    let found = SOURCES.map(measure);
    let mean = found.iter().map(|(_, share)| share).sum::<f64>() / found.len() as f64;
    assert!(found.iter().all(|(_, share)| *share >= 90.0) && (94.0..=97.0).contains(&mean), "{found:?}");
}
