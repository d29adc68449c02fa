//! A likeness for programs, for people and as charts.

use crate::audit::errors::causes;
use mishear_report::{Report, Series, Table, counted, percent};
use mishear_text::score::align::Edit;
use mishear_text::score::cause::Cause;
use mishear_text::score::stats::Statistic;
use mishear_text::score::{Metric, Severity};
use serde_json::{Value, json};

use super::profile::Profile;
use super::sample::Likeness;
use crate::audit::errors::Errors;
use crate::audit::json::{buckets, object};

const EDITS: [(Edit, &str); 3] =
    [(Edit::Substitute, "substitution"), (Edit::Delete, "deletion"), (Edit::Insert, "insertion")];

/// Counts that are set side by side.
pub struct Breakdown {
    /// Of its table, what it is by, and what it counts.
    pub name: &'static str,
    pub by: &'static str,
    pub of: &'static str,
    rows: Vec<(String, [u64; 2])>,
}

impl Breakdown {
    /// Its labels, and each run's shares in per cent.
    pub fn bars(&self, names: &[String; 2]) -> (Vec<String>, Vec<Series>) {
        let series = |side: usize| {
            let whole = self.whole(side).max(1) as f64;
            (names[side].clone(), self.rows.iter().map(|(_, counts)| 100.0 * counts[side] as f64 / whole).collect())
        };
        (self.rows.iter().map(|(label, _)| label.clone()).collect(), vec![series(0), series(1)])
    }

    fn whole(&self, side: usize) -> u64 {
        self.rows.iter().map(|(_, counts)| counts[side]).sum()
    }
}

impl Likeness {
    /// Takes by severity, and any errors by cause and by edit.
    pub fn breakdowns(&self) -> Vec<Breakdown> {
        let both = |of: &dyn Fn(&Profile) -> u64| self.profiles.each_ref().map(of);
        let severity = Severity::ALL.map(|each| (each.to_string(), both(&|side| side.severity[each as usize])));
        let causes = Cause::ALL.map(|each| (each.name().replace('_', " "), both(&|side| side.causes[each as usize])));
        let causes = causes.into_iter().filter(|(_, counts)| *counts != [0, 0]).collect();
        let edits = EDITS.map(|(each, name)| (name.into(), both(&|side| side.edits[each as usize])));
        let all = [
            Breakdown { name: "severity", by: "severity", of: "takes", rows: severity.into() },
            Breakdown { name: "causes", by: "cause", of: "errors", rows: causes },
            Breakdown { name: "edits", by: "edit", of: "errors", rows: edits.into() },
        ];
        all.into_iter().filter(|breakdown| breakdown.whole(0) + breakdown.whole(1) > 0).collect()
    }

    /// For each run, its substitutions that the other also makes somewhere, and all its substitutions.
    fn shared(&self) -> [(u64, u64); 2] {
        let [first, second] = &self.errors;
        let shared = |own: &Errors, other| own.shared_with(other).iter().map(|(confusion, _)| confusion.count).sum();
        [(shared(first, second), first.substitutions()), (shared(second, first), second.substitutions())]
    }

    pub fn to_json(&self, metric: Metric, top: usize) -> Value {
        let shared = self.shared();
        let side = |side: usize| {
            let (profile, (shared, substitutions)) = (&self.profiles[side], shared[side]);
            json!({
                "takes": profile.takes(), "looping": self.looping[side], "corpus_cer": profile.rate(None),
                "severity": buckets(profile.severity),
                "causes": causes(profile.causes, metric),
                "edits": object(EDITS.map(|(edit, name)| (name, json!(profile.edits[edit as usize])))),
                "substitutions": substitutions, "shared_substitutions": shared,
            })
        };
        let mut json = json!({ "first": side(0), "second": side(1) });
        for estimate in &self.estimates {
            let [key, _] = estimate.measure.names();
            for (suffix, Statistic { value, interval, .. }) in [("", estimate.found), ("_chance", estimate.chance)] {
                json[format!("{key}{suffix}")] = json!(value);
                json[format!("{key}{suffix}_interval")] = json!(interval);
            }
            json[format!("{key}_verdict")] = json!(estimate.verdict());
        }
        let confusions = self.errors[0].shared_with(&self.errors[1]).into_iter().take(top);
        json["shared_confusions"] = confusions
            .map(|(own, theirs)| json!({ "said": own.said, "heard": own.heard, "first": own.count, "second": theirs }))
            .collect();
        json
    }

    /// The table of its figures.
    pub fn add_figures_to(&self, report: &mut Report, [first, second]: &[String; 2], metric: Metric) {
        let value = |figure: Statistic| figure.value.map_or("-".into(), |value| format!("{value:.3}"));
        let range =
            |figure: Statistic| figure.interval.map_or("-".into(), |[low, high]| format!("[{low:.3}, {high:.3}]"));
        let mut table = Table::new(["figure", ">value", ">95% interval", ">by chance", ">95% by chance", "verdict"]);
        for estimate in self.estimates.iter().filter(|estimate| estimate.found.value.is_some()) {
            let (name, verdict) = (estimate.measure.names()[1], estimate.verdict().unwrap_or_default());
            let (found, chance) = (estimate.found, estimate.chance);
            table.row([name.into(), value(found), range(found), value(chance), range(chance), verdict.into()]);
        }
        report.table("likeness", format!("Likeness of {second} to {first} ({metric})"), table);
        if self.looping != [0, 0] {
            let takes = counted(self.looping.iter().sum::<u64>(), "looping take");
            report.note(format!("{takes}, with any partner, counted only among the severities."));
        }
    }

    pub fn add_breakdowns_to(&self, report: &mut Report, names: &[String; 2], metric: Metric) {
        for breakdown in self.breakdowns() {
            let mut table = table_with(&[breakdown.by], names);
            for (label, counts) in &breakdown.rows {
                table.row(
                    [label.clone()].into_iter().chain([0, 1].map(|side| percent(counts[side], breakdown.whole(side)))),
                );
            }
            report.table(
                breakdown.name,
                format!("Shares of the {} by {} ({metric})", breakdown.of, breakdown.by),
                table,
            );
        }
    }

    pub fn add_confusions_to(&self, report: &mut Report, names: &[String; 2], metric: Metric, top: usize) {
        if self.profiles.iter().any(|side| side.errors() == 0) {
            return;
        }
        let mut confusions = table_with(&["said", "heard"], names);
        for (own, theirs) in self.errors[0].shared_with(&self.errors[1]).into_iter().take(top) {
            confusions.row([own.said.clone(), own.heard.clone(), own.count.to_string(), theirs.to_string()]);
        }
        report.table("confusions", format!("Shared confusions ({metric})"), confusions);
        let [first, second] = self.shared().map(|(shared, all)| percent(shared, all));
        report.note(format!(
            "Substitutions that the other run also makes: {first} of the first's, {second} of the second's."
        ));
    }
}

fn table_with(headings: &[&str], names: &[String; 2]) -> Table {
    Table::new(headings.iter().map(|heading| heading.to_string()).chain(names.iter().map(|name| format!(">{name}"))))
}
