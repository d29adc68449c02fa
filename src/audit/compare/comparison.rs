//! What a comparison found.

use mishear_text::score::stats::Statistic;
use mishear_text::score::{Metric, Score, Thresholds};

use super::totals::Totals;
use crate::audit::likeness::Likeness;
use crate::audit::ranking::Ranking;
use crate::store::Pair;

/// Two runs, take against take, and the likeness of their errors. [`Database::compare`](crate::Database::compare) makes one.
pub struct Comparison {
    pub(crate) metric: Metric,
    pub(super) thresholds: Thresholds,
    pub(super) top: usize,
    pub(super) names: [String; 2],
    pub(super) simulation_notices: [Option<String>; 2],
    /// 0 if they are compared unpaired.
    pub(super) pairs: u64,
    /// Takes of each side that the other lacks, and takes that failed or are still to make.
    pub(super) unpaired: [u64; 2],
    pub(super) missing: [u64; 2],
    /// Takes of each side that are left out as misspoken, and so is any partner that they have.
    pub(super) misspoken: [u64; 2],
    pub(super) totals: [Totals; 2],
    pub(crate) likeness: Likeness,
    /// Each side's corpus CER.
    pub(super) rates: [Statistic; 2],
    pub(super) p_value: Option<f64>,
    /// The second less the first, in corpus CER and in mean CER.
    pub(super) differences: [Statistic; 2],
    /// From the first's bucket to the second's.
    pub(super) transitions: [[u64; 5]; 5],
    pub(super) better: u64,
    pub(super) worse: u64,
    pub(super) moved: Ranking<[(Pair, Score); 2]>,
}

impl Comparison {
    /// The number of takes that were paired.
    pub fn pairs(&self) -> u64 {
        self.pairs
    }

    /// The second run's corpus CER less the first's, over the paired takes. It has no value if none are paired.
    pub fn difference(&self) -> Statistic {
        self.differences[0]
    }

    /// The corpus CER of the first run and of the second, over the takes that are compared.
    pub fn rates(&self) -> [Statistic; 2] {
        self.rates
    }

    /// How often a difference in corpus CER this large would arise by chance, from a two-sided paired permutation test
    /// over distinct texts. `None` if no takes are paired.
    pub fn p_value(&self) -> Option<f64> {
        self.p_value
    }
}
