//! What a comparison is asked for.

use mishear_text::score::ErrorUnit;

use crate::run::Scoring;

/// How to compare two runs.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CompareOptions {
    /// The voice to take from the first run, and from the second. By default takes are paired by voice.
    pub voices: Option<[String; 2]>,
    /// The condition to take from the first run, and from the second. By default takes are paired by condition.
    pub conditions: Option<[String; 2]>,
    /// Pair no takes, and only say how alike the errors are, so that the texts may differ. Where a run is simulated and
    /// its takes cannot be paired, this need not be set.
    pub unpaired: bool,
    /// How many of the takes that moved most, and of the shared confusions, to list.
    pub top: usize,
    /// The seed of the bootstrap.
    pub seed: u64,
    /// How the takes are scored.
    pub scoring: Scoring,
    /// What the errors and rates count.
    pub unit: ErrorUnit,
}

impl Default for CompareOptions {
    fn default() -> Self {
        Self {
            voices: None,
            conditions: None,
            unpaired: false,
            top: 5,
            seed: 0,
            scoring: Scoring::default(),
            unit: ErrorUnit::Auto,
        }
    }
}
