//! An evaluation's charts.

use mishear_base::error::Result;
use mishear_report::{Chart, Figure, Marks, Series};
use mishear_text::score::stats::Statistic;

use super::breakdown::Groups;
use super::evaluation::Evaluation;
use super::side::Side;

impl Evaluation {
    /// The names that its charts, and those of a comparison or a summary, can have.
    pub const FIGURES: &[&str] =
        &["accuracy", "accuracy-conditions", "accuracy-causes", "accuracy-by", "accuracy-models", "accuracy-runs"];

    /// Its charts: `accuracy`, which is by severity, `accuracy-conditions`, `accuracy-causes` and `accuracy-by`. One with
    /// nothing to show is left out.
    pub fn to_figures(&self) -> Result<Vec<Figure>> {
        let mut figures =
            Vec::from_iter(self.severity_figure("accuracy", Side::BOTH.map(Side::title), &self.breakdown.severity)?);
        let (breakdown, by) = (&self.breakdown, self.by_name());
        let axis = format!("{} on transcripts (%)", self.set.grader.metric.title());
        let charts = [
            ("conditions", "", &breakdown.condition),
            ("causes", "cause of error", &breakdown.cause),
            ("by", &by, &breakdown.by),
        ];
        for (name, heading, groups) in charts.into_iter().filter(|(.., groups)| groups.len() > 1) {
            let bars = groups.iter().filter(|(_, means)| means.each[1].value.is_some());
            if let Some(marks) = Marks::rows(
                "group",
                bars.map(|(name, means)| (name.clone(), Statistic::in_percent(means.each[1]))).collect(),
            ) {
                let chart = Chart { notice: self.notice(), axes: [axis.clone(), heading.into()], marks };
                figures.push(chart.to_figure(&format!("accuracy-{name}"))?);
            }
        }
        Ok(figures)
    }

    /// The groups' two means side by side. `None` if no question was answered.
    pub(super) fn severity_figure(&self, name: &str, series: [&str; 2], groups: &Groups) -> Result<Option<Figure>> {
        let (labels, series) = severity_bars(series, groups);
        let mut title = format!("{} (%)", self.set.grader.metric.title());
        if let [(only, _)] = &series[..] {
            title = format!("{title}, {only}");
        }
        let axes = [format!("Severity ({})", self.set.selection.norm), title];
        let is_empty = labels.is_empty();
        let chart = Chart { notice: self.notice(), axes, marks: Marks::Columns(labels, series) };
        (!is_empty).then(|| chart.to_figure(name)).transpose()
    }

    fn notice(&self) -> String {
        let simulated = self.set.selection.run.is_simulated().then_some("simulated");
        let incomplete = (self.set.selection.missing + self.failed() > 0).then_some("incomplete");
        let only = self.set.chosen().map(|chosen| format!("only {chosen}"));
        Vec::from_iter(simulated.into_iter().chain(incomplete).chain(only.as_deref())).join("; ")
    }
}

/// A group with no questions has no bars, since empty ones would read as an accuracy of 0.
fn severity_bars(names: [&str; 2], groups: &Groups) -> (Vec<String>, Vec<Series>) {
    let groups = Vec::from_iter(groups.iter().filter(|(_, means)| means.questions > 0));
    let series = |(which, name): (usize, &str)| {
        Some((
            name.into(),
            groups.iter().map(|(_, means)| Statistic::in_percent(means.each[which]).value).collect::<Option<_>>()?,
        ))
    };
    (groups.iter().map(|(name, _)| name.clone()).collect(), names.into_iter().enumerate().filter_map(series).collect())
}
