//! Some takes, counted: a run's, a group's, or all.

use std::collections::BTreeMap;

use mishear_text::score::stats::{Statistic, Tally};
use mishear_text::score::{Severity, Thresholds};

#[derive(Default)]
pub struct Set {
    pub tally: Tally,
    pub misspoken: u64,
    pub failed: u64,
    pub pending: u64,
    /// The corpus CER and the mean CER, once every take is in.
    pub rates: [Statistic; 2],
}

impl Set {
    /// Its takes, whether they are scored or not.
    pub fn all(&self) -> u64 {
        self.tally.takes + self.misspoken + self.failed + self.pending
    }

    pub fn figures(&self, thresholds: Thresholds) -> Figures {
        let &Self { ref tally, misspoken, failed, pending, rates: [corpus_cer, mean_cer] } = self;
        let severity = Severity::ALL.into_iter().zip(tally.severity(thresholds)).collect();
        Figures { takes: tally.takes, misspoken, failed, pending, corpus_cer, mean_cer, severity }
    }
}

/// The takes that have the same values in the columns that an audit is broken down by.
pub struct Group {
    pub values: Vec<String>,
    /// The values, with commas between them.
    pub name: String,
    pub set: Set,
}

impl Group {
    /// The values as a table has them.
    pub fn shown(&self) -> Vec<String> {
        self.values.iter().map(|value| if value.is_empty() { "(none)" } else { value }.into()).collect()
    }
}

/// The headline figures of some takes. Those that were misspoken, failed or are still to make are in no rate.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Figures {
    /// The takes that are scored.
    pub takes: u64,
    /// Those that have a transcript, but whose voice left out a part of the text. Only `standard@3` sets any apart.
    pub misspoken: u64,
    /// Those that failed.
    pub failed: u64,
    /// Those that were not tried.
    pub pending: u64,
    /// All errors over all characters.
    pub corpus_cer: Statistic,
    /// The mean of each take's CER.
    pub mean_cer: Statistic,
    /// The number of takes with each severity.
    pub severity: BTreeMap<Severity, u64>,
}
