//! One side's scores, which give its error rate.

use mishear_text::score::stats::{ClauseErrors, Tally};
use mishear_text::score::{ErrorUnit, Spacing};

use crate::audit::errors;
use crate::audit::likeness::Judged;

#[derive(Default)]
pub struct Totals {
    pub tally: Tally,
    pub shares_clauses: bool,
    pub spacing: Spacing,
}

impl Totals {
    /// Returns the take's errors by clause, if `by_clause`.
    pub fn add(&mut self, take: &Judged, unit: ErrorUnit, by_clause: bool) -> ClauseErrors {
        let (clauses, none) = (errors::by_clause(take.pair, &take.findings, by_clause), ClauseErrors::default());
        self.tally.add(&take.pair.text, take.score, if self.shares_clauses { &clauses } else { &none });
        if unit == ErrorUnit::Word {
            self.spacing.add(&take.pair.text, &take.pair.asr_text);
        }
        clauses
    }
}
