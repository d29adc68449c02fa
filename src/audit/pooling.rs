//! Saying which takes an audit's figures are of, and which runs, voices and conditions they count together.

use std::collections::BTreeSet;

use mishear_report::{Report, counted};

use super::labels::marked;
use super::selection::selection;
use super::summary::Audit;

/// With more runs than this, a title gives their number.
const RUNS_NAMED: usize = 4;

impl Audit {
    pub(super) fn is_pooled(&self) -> bool {
        self.runs.len() > 1
    }

    /// Such as `a and b pooled`, where there are several runs.
    pub(super) fn pooled_runs(&self) -> Option<String> {
        let names: Vec<_> = self.runs.iter().map(|run| run.name.as_str()).collect();
        match names.as_slice() {
            [] | [_] => None,
            _ if names.len() > RUNS_NAMED => Some(format!("{} runs pooled", names.len())),
            [rest @ .., last] => Some(format!("{} and {last} pooled", rest.join(", "))),
        }
    }

    /// Such as `2 voices and 5 conditions`, where there are several. `apart` are the columns that a figure keeps apart.
    fn variants(&self, apart: &[String]) -> Option<String> {
        let voices = BTreeSet::from_iter(self.voices.iter().flatten()).len();
        let several = [(voices, "voice"), (self.shown_conditions().len(), "condition")].into_iter();
        let several = several.filter(|(count, noun)| *count > 1 && !apart.iter().any(|column| column == noun));
        several.map(|(count, noun)| counted(count, noun)).reduce(|first, second| format!("{first} and {second}"))
    }

    pub(super) fn pooled_variants(&self, apart: &[String]) -> Option<String> {
        self.variants(apart).map(|variants| format!("{variants} pooled"))
    }

    /// Such as `only condition white:0`, where takes are chosen.
    pub(super) fn only(&self) -> Option<String> {
        selection(&self.options.filter, self.options.metric.unit).map(|words| format!("only {words}"))
    }

    pub(super) fn with_selection(&self, title: &str) -> String {
        self.only().map_or(title.into(), |only| format!("{title}, {only}"))
    }

    /// With the runs that are pooled, the takes that are chosen, and whether any is simulated.
    pub(super) fn with_scope(&self, title: &str) -> String {
        let title = self.with_selection(&self.pooled_runs().map_or(title.into(), |runs| format!("{title}, {runs}")));
        match self.runs.iter().filter(|run| run.is_simulated()).count() {
            count if (1..self.runs.len()).contains(&count) => format!("{title}, partly simulated"),
            count => marked(&title, count > 0),
        }
    }

    pub(super) fn explain_pooling(&self, report: &mut Report) {
        if let Some(only) = self.only() {
            report.warn(format!("FILTERED: every figure counts {only}."));
        }
        if self.is_pooled() {
            report.warn(format!(
                "POOLED: every figure counts the {} runs together, except in the table \"By run\". \
                 To see how two runs differ, compare them.",
                self.runs.len()
            ));
        }
        if let Some(several) = self.variants(&[]) {
            report.note(format!("The totals count {several} together."));
        }
    }
}
