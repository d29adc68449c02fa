//! Accuracy on ASR text against the CER of that text.

use std::collections::BTreeMap;

use mishear_report::{Report, Table, percent, rate};
use mishear_text::score::{Norm, Score, stats};
use serde_json::{Value, json};

use super::case::Case;

#[derive(Default)]
struct Group {
    score: Score,
    takes: u64,
    right: u64,
}

#[derive(Default)]
pub struct Curve {
    by_cer: BTreeMap<usize, Group>,
    by_condition: BTreeMap<String, Group>,
}

impl Curve {
    pub fn add(&mut self, case: &Case, right: bool) {
        for group in [
            self.by_cer.entry(stats::bin(case.score)).or_default(),
            self.by_condition.entry(case.condition.clone()).or_default(),
        ] {
            group.score += case.score;
            group.takes += 1;
            group.right += u64::from(right);
        }
    }

    /// Each way of grouping, with its groups in the order of their CER.
    fn groupings(&self) -> [(&'static str, Vec<(String, &Group)>); 2] {
        let mut conditions: Vec<_> = self.by_condition.iter().map(|(name, group)| (name.clone(), group)).collect();
        conditions.sort_by(|a, b| a.1.score.cer().unwrap_or(0.0).total_cmp(&b.1.score.cer().unwrap_or(0.0)));
        [
            ("CER", self.by_cer.iter().map(|(bin, group)| (stats::bin_name(*bin), group)).collect()),
            ("condition", conditions),
        ]
    }

    /// Adds `by_cer` and `by_condition`.
    pub fn add_to_json(&self, json: &mut Value) {
        for (by, groups) in self.groupings() {
            let point = |(name, Group { score, takes, right }): (String, &Group)| json!({ "value": name, "takes": takes, "corpus_cer": score.cer(), "asr_accuracy": *right as f64 / *takes as f64 });
            json[format!("by_{}", by.to_lowercase())] = groups.into_iter().map(point).collect();
        }
    }

    pub fn add_to_report(&self, report: &mut Report, norm: Norm) {
        for (by, groups) in self.groupings().into_iter().filter(|(_, groups)| groups.len() > 1) {
            let mut table = Table::new([by, ">takes", ">corpus CER", ">accuracy"]);
            for (name, &Group { score, takes, right }) in groups {
                table.bar_row(
                    [name, takes.to_string(), rate(score.cer()), percent(right, takes)],
                    right as f64 / takes as f64,
                );
            }
            report.table("curves", format!("Accuracy on ASR text by {by} ({norm})"), table);
        }
    }
}
