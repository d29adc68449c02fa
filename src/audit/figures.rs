//! The audit's charts.

use mishear_base::error::Result;
use mishear_report::{Chart, Figure, Marks, Series, counted};
use mishear_text::score::cause::Cause;
use mishear_text::score::stats::{Statistic, shares};
use mishear_text::score::{Severity, stats};

use super::confidence::Confidence;
use super::sets::Set;
use super::summary::Audit;
use crate::store::Run;

/// The labels and the series of upright bars.
pub type Bars = (Vec<String>, Vec<Series>);

impl Audit {
    /// Its charts: `histogram`, `severity`, `causes`, `conditions`, `by`, `oracle`, `calibration`, and a `curve-NAME` for each curve. One with
    /// nothing to show is left out.
    pub fn to_figures(&self) -> Result<Vec<Figure>> {
        let (tally, metric) = (&self.total.tally, self.options.metric);
        let rate = format!("{} ({metric})", metric.unit.rate());
        let (corpus_rate, takes) = (format!("Corpus {rate}"), String::from("Share of takes (%)"));
        let mut charts = Vec::new();
        if tally.takes > 0 {
            let bin = |bin| stats::bin_name(bin).replace("up to ", "").replace("above 1.0", ">1");
            let (bins, series) = self.histogram_bars("", bin);
            charts.push(("histogram".into(), [format!("{rate}, up to"), takes.clone()], Marks::Columns(bins, series)));
            let name = if let [Run { name, .. }] = &self.runs[..] { name } else { "pooled" };
            let (severities, series) = self.severity_bars(name, str::to_owned);
            charts.push((
                "severity".into(),
                [format!("Severity ({metric})"), takes],
                Marks::Columns(severities, series),
            ));
        }
        if tally.score.errors > 0 {
            charts.push((
                "causes".into(),
                [format!("Share of errors (%, {metric})"), String::new()],
                self.cause_bars(),
            ));
        }
        if let Some(bars) = rate_bars("condition", self.shown_conditions()) {
            charts.push(("conditions".into(), [corpus_rate.clone(), String::new()], bars));
        }
        if let Some(bars) = rate_bars("group", self.groups.iter().map(|group| (group.shown().join(", "), &group.set))) {
            charts.push(("by".into(), [corpus_rate.clone(), self.by.join(", ")], bars));
        }
        if let Some(oracle) = &self.oracle {
            charts.push(("oracle".into(), [corpus_rate.clone(), String::new()], oracle.to_marks()));
        }
        if let Some((bins, series)) =
            self.confidence.as_ref().map(Confidence::to_bars).filter(|bars| !bars.0.is_empty())
        {
            let axes = ["Confidence, up to".into(), format!("Share (%, {metric})")];
            charts.push(("calibration".into(), axes, Marks::Columns(bins, series)));
        }
        for curve in self.curves() {
            let name = format!("curve-{}", curve.name.replace(|c: char| !c.is_alphanumeric() && c != '+', "-"));
            // The whole name would be taller than the chart.
            let rate = format!("Corpus {}", metric.unit.rate());
            charts.push((name, [curve.axis(), rate], curve.to_marks()));
        }
        let draw = |(name, axes, marks): (String, _, _)| {
            let is_curve = matches!(marks, Marks::Line(..));
            let apart = match name.as_str() {
                "by" => self.by.clone(),
                name => Vec::from_iter((is_curve || name == "conditions").then(|| "condition".into())),
            };
            let notice = self.notice(is_curve, &apart);
            Chart { notice, axes, marks }.to_figure(&name)
        };
        charts.into_iter().map(draw).collect()
    }

    /// A figure is often shown alone. `apart` are the columns that it keeps apart.
    fn notice(&self, with_metric: bool, apart: &[String]) -> String {
        let simulated = match self.runs.iter().filter(|run| run.is_simulated()).count() {
            0 => None,
            count => Some(if count == self.runs.len() { "simulated" } else { "partly simulated" }.into()),
        };
        let unfinished = (self.total.pending > 0).then(|| "unfinished".into());
        let failed = (self.total.failed > 0).then(|| counted(self.total.failed, "failed take"));
        let metric = with_metric.then(|| self.options.metric.to_string());
        let misspoken = (self.total.misspoken > 0).then(|| format!("{} misspoken left out", self.total.misspoken));
        let parts = [simulated, unfinished, metric, self.only(), failed, misspoken];
        Vec::from_iter(parts.into_iter().chain([self.pooled_runs(), self.pooled_variants(apart)]).flatten()).join("; ")
    }

    pub(super) fn histogram_bars(&self, name: &str, bin_label: fn(usize) -> String) -> Bars {
        let counts = self.total.tally.histogram();
        ((0..counts.len()).map(bin_label).collect(), vec![(name.into(), percentages(counts))])
    }

    pub(super) fn severity_bars(&self, name: &str, profile_key: fn(&str) -> String) -> Bars {
        let ours = (name.to_owned(), percentages(self.total.tally.severity(self.options.thresholds)));
        let reference = self.options.against.map(|profile| (profile_key(profile.name), percentages(profile.counts)));
        (Severity::ALL.map(|each| each.to_string()).into(), [ours].into_iter().chain(reference).collect())
    }

    fn cause_bars(&self) -> Marks {
        let bar = |(cause, share): (Cause, f64)| (cause.name().replace('_', " "), Statistic::exactly(share));
        let causes = Cause::ALL.into_iter().zip(percentages(self.errors.causes));
        Marks::Rows(causes.filter(|(_, share)| *share > 0.0).map(bar).collect())
    }
}

fn percentages<const N: usize>(counts: [u64; N]) -> Vec<f64> {
    shares(counts).map(|share| 100.0 * share).into()
}

/// A set with no takes has no bar, since an empty one would read as a rate of 0.
fn rate_bars<'a>(noun: &str, sets: impl IntoIterator<Item = (String, &'a Set)>) -> Option<Marks> {
    let scored = sets.into_iter().filter(|(_, set)| set.tally.takes > 0);
    Marks::rows(noun, scored.map(|(name, set)| (name, set.rates[0])).collect())
}
