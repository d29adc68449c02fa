//! A ratio of sums over texts, with its interval.

use rustc_hash::FxHashMap;

use super::clauses::{self, key_of};
use super::resample::{self, Sums};

/// From this many texts on, the bootstrap needs no help from Student's t.
const ENOUGH_TEXTS: f64 = 20.0;

/// A figure with its 95% interval, from a bootstrap over distinct texts that allows for any clauses that they share.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Statistic {
    /// `None` where there is nothing to compute it from.
    pub value: Option<f64>,
    /// `None` for fewer than two distinct texts.
    pub interval: Option<[f64; 2]>,
}

#[doc(hidden)]
impl Statistic {
    /// With no interval.
    pub fn exactly(value: f64) -> Self {
        Self { value: Some(value), interval: None }
    }

    pub fn new(value: Option<f64>, interval: Option<[f64; 2]>) -> Self {
        Self { value, interval }
    }

    pub fn in_percent(self) -> Self {
        let percent = |share| 100.0 * share;
        Self { value: self.value.map(percent), interval: self.interval.map(|ends| ends.map(percent)) }
    }
}

/// Takes of one text are not independent, so their sums are gathered by text.
#[derive(Default)]
pub struct Ratio {
    by_text: FxHashMap<u64, u32>,
    texts: Vec<Sums>,
    /// By clause and text. Empty unless texts share their clauses' audio.
    cells: FxHashMap<(u64, u32), Sums>,
    /// The sum of the takes' steps, and their number.
    steps: Sums,
}

impl Ratio {
    /// Adds one take. `step` is what one more error, or one more right answer, would add to its numerator. `clauses`
    /// has the key of each clause whose audio it may share, with the part of the sums that the clause bears on.
    pub fn add(&mut self, text: &str, sums: Sums, step: f64, clauses: impl IntoIterator<Item = (u64, Sums)>) {
        let index = *self.by_text.entry(key_of(text)).or_insert(self.texts.len() as u32);
        if index as usize == self.texts.len() {
            self.texts.push([0.0; 2]);
        }
        add_to(&mut self.texts[index as usize], sums);
        add_to(&mut self.steps, [step, 1.0]);
        clauses.into_iter().for_each(|(key, sums)| add_to(self.cells.entry((key, index)).or_default(), sums));
    }

    pub fn texts(&self) -> usize {
        self.texts.len()
    }

    pub fn numerators(&self) -> impl Iterator<Item = f64> {
        self.texts.iter().map(|sums| sums[0])
    }

    /// `limits` are the least and the most that the ratio can be.
    pub fn estimate(&self, limits: [f64; 2], seed: u64) -> Statistic {
        let [amount, size] = self.total();
        let value = (size > 0.0).then(|| amount / size);
        let interval = value.filter(|_| self.texts() > 1).map(|value| {
            let ends = resample::interval(&self.texts, self.extremes(value, limits), seed);
            let few = (student(self.texts() as f64 - 1.0) / student(ENOUGH_TEXTS - 1.0)).max(1.0);
            let widening = few * self.widening();
            ends.map(|end| (value + (end - value) * widening).clamp(limits[0], limits[1]))
        });
        Statistic { value, interval }
    }

    /// How many times as uncertain shared clauses make it. At least 1.
    pub fn widening(&self) -> f64 {
        let [amount, size] = self.total();
        // A large cluster pulls the ratio towards itself, which hides that share of its variance.
        let variance = |[numerator, denominator]: Sums| {
            let rest = 1.0 - denominator / size;
            (rest > 1e-9).then(|| (numerator - denominator * amount / size).powi(2) / rest)
        };
        let mut cells = Vec::from_iter(self.cells.iter().map(|(&(clause, _), &sums)| (clause, sums)));
        cells.sort_by_key(|(clause, _)| *clause);
        let (shared, freedom) = clauses::shared_variance(&cells, size, variance);
        // Texts that all fare alike would leave only rounding to divide by.
        let least = (self.steps[0] / self.steps[1]).min(1.0).powi(2);
        let by_text = self.texts.iter().copied().filter_map(variance).sum::<f64>().max(least);
        if shared == 0.0 {
            return 1.0;
        }
        (1.0 + shared / by_text * (student(freedom) / student(f64::INFINITY)).powi(2)).sqrt()
    }

    fn total(&self) -> Sums {
        [0, 1].map(|term| self.texts.iter().map(|sums| sums[term]).sum())
    }

    /// The texts that pull the ratio down and up the most, each a step further out where it can be. So a sample with no
    /// error at all still leaves room for some.
    fn extremes(&self, value: f64, [least, most]: [f64; 2]) -> [Sums; 2] {
        let [steps, takes] = self.steps;
        // A text's takes may err alone or all together.
        let step = steps / takes * (takes / self.texts() as f64).sqrt();
        [-1.0, 1.0].map(|side: f64| {
            let stepped =
                |&[numerator, size]: &Sums| [(numerator + side * step).clamp(least * size, most * size), size];
            let pull = |[numerator, size]: &Sums| side * (numerator - value * size);
            let texts = self.texts.iter().filter(|[_, size]| *size > 0.0).map(stepped);
            texts.max_by(|a, b| pull(a).total_cmp(&pull(b))).unwrap_or_default()
        })
    }
}

fn add_to(sums: &mut Sums, more: Sums) {
    *sums = [sums[0] + more[0], sums[1] + more[1]];
}

/// The 97.5% point of Student's t, by its expansion in the degrees of freedom. It is within 1% from 2 up.
fn student(freedom: f64) -> f64 {
    [1.590, 2.556, 2.822, 2.372, 1.960].into_iter().fold(0.0, |sum, term| sum / freedom + term)
}
