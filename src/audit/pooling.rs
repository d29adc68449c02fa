//! Saying which runs, voices and conditions an audit's figures count together.

use std::collections::BTreeSet;

use super::labels::marked;
use super::summary::Audit;
use crate::report::{Report, counted};
use crate::store::Run;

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

    pub(super) fn with_pooled_runs(&self, title: &str) -> String {
        let title = self.pooled_runs().map_or(title.into(), |runs| format!("{title}, {runs}"));
        match self.runs.iter().filter(|run| run.is_simulated()).count() {
            count if (1..self.runs.len()).contains(&count) => format!("{title}, partly simulated"),
            count => marked(&title, count > 0),
        }
    }

    pub(super) fn explain_pooling(&self, report: &mut Report) {
        if self.is_pooled() {
            report.warn(format!(
                "POOLED: every figure counts the {} runs together, except in the table \"By run\". \
                 To see how two runs differ, compare them.",
                self.runs.len()
            ));
        }
        let voices: BTreeSet<_> = self.runs.iter().flat_map(Run::voices).collect();
        let several = [(voices.len(), "voice"), (self.conditions.len(), "condition")];
        let several: Vec<_> =
            several.into_iter().filter(|(count, _)| *count > 1).map(|(count, noun)| counted(count, noun)).collect();
        if !several.is_empty() {
            report.note(format!("The totals count {} together.", several.join(" and ")));
        }
    }
}
