//! The two error rates of some takes, or the differences in them between two runs.

use super::clauses;
use super::ratio::{Ratio, Statistic};

/// Each clause of a take: its key, its errors, and its share of the text. The default, with none, is for a take whose
/// audio is all its own.
#[derive(Default)]
pub struct ClauseErrors(Vec<(u64, f64, f64)>);

impl ClauseErrors {
    /// `places` has the byte of the text at which each error is.
    pub fn new(text: &str, places: impl IntoIterator<Item = usize>) -> Self {
        let clauses = clauses::of(text);
        let letters = clauses.iter().map(|clause| clause.letters).sum::<usize>() as f64;
        let mut each = Vec::from_iter(clauses.iter().map(|clause| (clause.key, 0.0, clause.letters as f64 / letters)));
        for place in places {
            let index = clauses.partition_point(|clause| clause.end <= place.min(text.len().saturating_sub(1)));
            if let Some((_, errors, _)) = each.get_mut(index) {
                *errors += 1.0;
            }
        }
        Self(each)
    }

    /// The errors that it has more than another take of the same text.
    pub fn less(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(&(key, own, share), theirs)| (key, own - theirs.1, share)).collect())
    }
}

#[derive(Default)]
pub struct Rates {
    pub corpus: Ratio,
    mean: Ratio,
}

impl Rates {
    pub fn add(&mut self, text: &str, errors: f64, length: u64, clauses: &ClauseErrors) {
        // Scored again under another normaliser, a reference may have no characters left.
        let (length, step) = (length as f64, if length > 0 { 1.0 / length as f64 } else { 0.0 });
        for (ratio, step, size) in [(&mut self.corpus, 1.0, length), (&mut self.mean, step, 1.0)] {
            let clauses = clauses.0.iter().map(|&(key, errors, share)| (key, [errors * step, share * size]));
            ratio.add(text, [errors * step, size], step, clauses);
        }
    }

    /// The corpus rate and the mean rate, which cannot be below `least`.
    pub fn estimate(&self, least: f64, seed: u64) -> [Statistic; 2] {
        [&self.corpus, &self.mean].map(|ratio| ratio.estimate([least, f64::INFINITY], seed))
    }
}
