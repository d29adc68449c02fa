//! How one habit is spread over a population.

use mishear_audio::measure::quantile;
use serde::Serialize;

use super::habit::rounded;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Spread {
    /// The share of speakers who have the habit.
    pub share: f64,
    /// Rising. As many of those speakers lie between any two neighbours, evenly spread.
    pub values: Vec<f64>,
}

impl Spread {
    pub fn of_all(values: impl IntoIterator<Item = f64>) -> Self {
        Self { share: 1.0, values: values.into_iter().map(rounded).collect() }
    }

    /// The value of the speaker who stands at this place among all, from 0 to 1.
    pub fn at(&self, place: f64) -> Option<f64> {
        (place < self.share).then(|| quantile(&self.values, place / self.share).map(rounded)).flatten()
    }
}
