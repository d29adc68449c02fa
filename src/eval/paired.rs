//! Two scores for each question: their means, and the mean of their difference.

use serde_json::{Value, json};

use crate::score::permutation;
use crate::score::stats::{Ratios, Statistic};

/// The permutation test adds whole numbers, so differences are counted in millionths.
const PARTS: f64 = 1e6;

#[derive(Default)]
pub struct Paired {
    questions: u64,
    means: Ratios,
    differences: Ratios,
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
    /// A score is either there for every question, or for none. The bootstrap draws questions by what was `spoken`.
    pub fn add(&mut self, spoken: &str, scores: [Option<f64>; 2]) {
        let [first, second] = scores.map(Option::unwrap_or_default);
        self.questions += 1;
        self.has = scores.map(|score| score.is_some());
        self.means.add(spoken, [first, 1.0, second, 1.0]);
        self.differences.add(spoken, [((first - second) * PARTS).round(), PARTS, first - second, 1.0]);
    }

    pub fn means(&self, seed: u64) -> Means {
        let means = self.means.estimate(seed);
        let each = [0, 1].map(|which| if self.has[which] { means[which] } else { Statistic::default() });
        let difference = if self.has == [true; 2] { self.differences.estimate(seed)[1] } else { Statistic::default() };
        Means { questions: self.questions, each, difference }
    }

    /// Of the difference, from a two-sided paired permutation test.
    pub fn p_value(&self, seed: u64) -> Option<f64> {
        (self.has == [true; 2]).then(|| permutation::p_value(self.differences.numerators(), seed))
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
