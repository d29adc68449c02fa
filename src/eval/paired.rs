//! Two scores for each question: their means, and the mean of their difference.

use mishear_text::score::permutation;
use mishear_text::score::stats::{Ratio, Statistic, clause_keys};
use serde_json::{Value, json};

use super::selection::Selection;

/// The permutation test adds whole numbers, so differences are counted in millionths.
const PARTS: f64 = 1e6;

#[derive(Default)]
pub struct Paired {
    questions: u64,
    means: [Ratio; 2],
    differences: Ratio,
    /// The lowest that a mean can be: 0, or -1 where it is itself a difference.
    least: f64,
    has: [bool; 2],
}

#[derive(Clone, Copy, Default)]
pub struct Means {
    pub questions: u64,
    pub each: [Statistic; 2],
    /// The first less the second.
    pub difference: Statistic,
}

impl Paired {
    /// Each list has a value for each of these questions. The bootstrap draws them by what was spoken.
    pub fn new(selection: &Selection, questions: &[usize], values: [Option<Vec<f64>>; 2]) -> Self {
        // A CER can be above 1, and so 1 less it below 0.
        let is_negative = values.iter().flatten().any(|values| values.iter().sum::<f64>() < -1e-9);
        let mut paired = Self { least: if is_negative { f64::NEG_INFINITY } else { 0.0 }, ..Self::default() };
        for (rank, &index) in questions.iter().enumerate() {
            let spoken = selection.questions[index].spoken();
            let clauses = if selection.run.settings.reuses_clauses() { clause_keys(&spoken) } else { Vec::new() };
            paired.add(&spoken, &clauses, values.each_ref().map(|values| Some(values.as_ref()?[rank])));
        }
        paired
    }

    /// A score is either there for every question, or for none. `clauses` are those whose audio it may share.
    pub fn add(&mut self, spoken: &str, clauses: &[u64], scores: [Option<f64>; 2]) {
        let [first, second] = scores.map(Option::unwrap_or_default);
        self.questions += 1;
        self.has = scores.map(|score| score.is_some());
        // A question's takes have one clean text, so a text that has not been seen may be all right or all wrong.
        let [ours, theirs] = &mut self.means;
        let ratios = [(ours, first, f64::INFINITY), (theirs, second, f64::INFINITY)];
        for (ratio, score, step) in ratios.into_iter().chain([(&mut self.differences, first - second, 1.0)]) {
            // An answer cannot be traced to one clause, so each bears on all of it.
            ratio.add(spoken, [score, 1.0], step, clauses.iter().map(|key| (*key, [score, 1.0])));
        }
    }

    /// As [`new`](Self::new), for values that are themselves differences.
    pub fn of_differences(selection: &Selection, questions: &[usize], values: [Option<Vec<f64>>; 2]) -> Self {
        let least = if values.iter().flatten().flatten().any(|value| *value < 0.0) { -1.0 } else { 0.0 };
        Self { least, ..Self::new(selection, questions, values) }
    }

    pub fn means(&self, seed: u64) -> Means {
        let estimate = |is_there: bool, ratio: &Ratio, limits| match is_there {
            true => ratio.estimate(limits, seed),
            false => Statistic::default(),
        };
        let each = [0, 1].map(|which| estimate(self.has[which], &self.means[which], [self.least, 1.0]));
        let difference = estimate(self.has == [true; 2], &self.differences, [self.least - 1.0, 1.0 - self.least]);
        Means { questions: self.questions, each, difference }
    }

    /// Of the difference, from a two-sided paired permutation test.
    pub fn p_value(&self, seed: u64) -> Option<f64> {
        (self.has == [true; 2]).then(|| permutation::p_value(&self.differences, PARTS, seed))
    }
}

/// Sets the field `name`, and its interval beside it.
pub fn put(json: &mut Value, name: &str, statistic: Statistic) {
    json[name] = json!(statistic.value);
    json[format!("{name}_interval")] = json!(statistic.interval);
}

/// A share as a percentage, or a difference of shares in points.
pub fn points(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| format!("{:.2}", 100.0 * share).replace("-0.00", "0.00"))
}

pub fn interval(statistic: Statistic) -> String {
    statistic.interval.map_or("-".into(), |[low, high]| format!("[{}, {}]", points(Some(low)), points(Some(high))))
}
