//! How alike the errors of two sets of takes are. The sets need not have the same texts.

use mishear_base::error::Result;
use mishear_report::{Report, Table, percent};
use mishear_text::score::cause::Cause;
use mishear_text::score::stats::{ClauseErrors, Tally};
use mishear_text::score::{ErrorUnit, Metric, Score, Severity, Spacing, Thresholds, stats};
use serde_json::{Value, json};

use crate::audit::errors::{self, Errors};
use crate::audit::json::{buckets, object};
use crate::store::Pair;

#[derive(Default)]
pub struct Takes {
    pub tally: Tally,
    pub shares_clauses: bool,
    pub spacing: Spacing,
    severity: [u64; 5],
    errors: Errors,
}

impl Takes {
    /// Returns the take's score, and its errors by clause if `by_clause`.
    pub fn add(
        &mut self,
        pair: &Pair,
        metric: Metric,
        thresholds: Thresholds,
        by_clause: bool,
    ) -> Result<(Score, ClauseErrors)> {
        let score = pair.score_under(metric)?;
        let findings = if score.errors > 0 { errors::find(pair, metric)? } else { Vec::new() };
        let (clauses, none) = (errors::by_clause(pair, &findings, by_clause), ClauseErrors::default());
        self.tally.add(&pair.text, score, if self.shares_clauses { &clauses } else { &none });
        self.severity[thresholds.bucket(score) as usize] += 1;
        findings.into_iter().for_each(|finding| self.errors.add(finding));
        if metric.unit == ErrorUnit::Word {
            self.spacing.add(&pair.text, &pair.asr_text);
        }
        Ok((score, clauses))
    }

    pub fn count(&self) -> u64 {
        self.tally.takes
    }
}

pub struct Likeness(pub [Takes; 2]);

impl Likeness {
    pub fn new(share_clauses: [bool; 2]) -> Self {
        Self(share_clauses.map(|shares_clauses| Takes { shares_clauses, ..Takes::default() }))
    }

    fn severity_distance(&self) -> f64 {
        stats::distance(self.0[0].severity, self.0[1].severity)
    }

    /// `None` unless both have errors.
    fn cause_distance(&self) -> Option<f64> {
        let [first, second] = &self.0;
        (first.tally.score.errors.min(second.tally.score.errors) > 0)
            .then(|| stats::distance(first.errors.causes, second.errors.causes))
    }

    /// For each set, its substitutions that the other also makes somewhere, and all its substitutions.
    fn shared(&self) -> [(u64, u64); 2] {
        let [first, second] = self.0.each_ref().map(|takes| &takes.errors);
        let shared = |own: &Errors, other| own.shared_with(other).iter().map(|(confusion, _)| confusion.count).sum();
        [(shared(first, second), first.substitutions()), (shared(second, first), second.substitutions())]
    }

    pub fn to_json(&self, top: usize) -> Value {
        let ([first, second], shared) = (&self.0, self.shared());
        let side = |takes: &Takes, (shared, substitutions): (u64, u64)| {
            let causes =
                Cause::ALL.into_iter().zip(takes.errors.causes).map(|(cause, count)| (cause.name(), json!(count)));
            json!({
                "takes": takes.count(), "severity": buckets(takes.severity), "causes": object(causes),
                "substitutions": substitutions, "shared_substitutions": shared,
            })
        };
        let confusions = first.errors.shared_with(&second.errors).into_iter().take(top);
        json!({
            "first": side(first, shared[0]),
            "second": side(second, shared[1]),
            "corpus_cer_ratio": first.tally.score.cer().filter(|cer| *cer > 0.0).zip(second.tally.score.cer()).map(|(a, b)| b / a),
            "severity_distance": self.severity_distance(),
            "cause_distance": self.cause_distance(),
            "shared_confusions": confusions.map(|(own, theirs)| {
                json!({ "said": own.said, "heard": own.heard, "first": own.count, "second": theirs })
            }).collect::<Value>(),
        })
    }

    pub fn add_to(&self, report: &mut Report, names: &[String; 2], metric: Metric, top: usize) {
        let (sets, names) = (self.0.each_ref(), names.each_ref().map(|name| format!(">{name}")));
        let table = |headings: &[&str]| Table::new(headings.iter().copied().chain(names.iter().map(String::as_str)));
        let row = |table: &mut Table, name: String, shares: [(u64, u64); 2]| {
            table.row([name].into_iter().chain(shares.map(|(part, whole)| percent(part, whole))))
        };
        let mut severities = table(&["severity"]);
        for severity in Severity::ALL {
            row(&mut severities, severity.to_string(), sets.map(|set| (set.severity[severity as usize], set.count())));
        }
        report.table("severity", format!("Shares of the takes ({metric})"), severities);
        report.note(format!("Severity distance: {:.3} (total variation).", self.severity_distance()));

        let mut causes = table(&["cause"]);
        for cause in
            Cause::ALL.into_iter().filter(|&cause| sets.iter().any(|set| set.errors.causes[cause as usize] > 0))
        {
            let shares = sets.map(|set| (set.errors.causes[cause as usize], set.tally.score.errors));
            row(&mut causes, cause.name().replace('_', " "), shares);
        }
        report.table("causes", format!("Shares of the errors ({metric})"), causes);
        let Some(distance) = self.cause_distance() else { return };
        report.note(format!("Cause distance: {distance:.3} (total variation)."));

        let mut confusions = table(&["said", "heard"]);
        for (own, theirs) in sets[0].errors.shared_with(&sets[1].errors).into_iter().take(top) {
            confusions.row([own.said.clone(), own.heard.clone(), own.count.to_string(), theirs.to_string()]);
        }
        report.table("confusions", format!("Shared confusions ({metric})"), confusions);
        let [first, second] = self.shared().map(|(shared, all)| percent(shared, all));
        report.note(format!(
            "Substitutions that the other run also makes: {first} of the first's, {second} of the second's."
        ));
    }
}
