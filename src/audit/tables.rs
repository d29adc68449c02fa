//! The audit for people.

use mishear_base::error::Result;
use mishear_report::{Report, Table, counted, interval, percent, rate};
use mishear_text::score::stats::Tally;
use mishear_text::score::{Severity, stats};

use super::labels::{diff, marked, misspoken_notice, name_of};
use super::sets::Set;
use super::summary::{Audit, QUANTILES};

impl Audit {
    /// Its tables and its worst takes, for people.
    pub fn to_report(&self) -> Result<Report> {
        let mut report = Report::about(self.runs.iter().map(|run| &run.name));
        self.counts(&mut report);
        self.error_rate(&mut report);
        self.breakdowns(&mut report);
        for curve in self.curves() {
            report.table(
                "curves",
                self.titled(&format!("{} against {}", self.rate_name(), curve.name)),
                curve.to_table(self.rate_name()),
            );
        }
        self.distribution(&mut report);
        self.explanation(&mut report);
        let mut worst = Vec::new();
        for (run, pair, score) in self.worst.iter() {
            worst.push(diff(
                format!("{}{}  {} {}", self.prefix(*run), name_of(pair), self.rate_name(), rate(score.cer())),
                pair,
                self.options.metric,
            )?);
        }
        report.diffs("worst", self.titled("Worst takes"), worst);
        self.mishaps(&mut report);
        Ok(report)
    }

    /// A table is often pasted alone, so each names its normaliser, its unit and its scope.
    pub(super) fn titled(&self, title: &str) -> String {
        self.with_norm(&self.with_scope(title))
    }

    /// For a table of the total, in which harsh and mild conditions cannot be told apart.
    pub(super) fn titled_total(&self, title: &str) -> String {
        self.titled(&self.pooled_variants(&[]).map_or(title.into(), |pooled| format!("{title}, {pooled}")))
    }

    fn with_norm(&self, title: &str) -> String {
        format!("{title} ({})", self.options.metric)
    }

    /// `CER`, `WER` or `MER`.
    fn rate_name(&self) -> &'static str {
        self.options.metric.unit.rate()
    }

    pub(super) fn prefix(&self, run: usize) -> String {
        if self.runs.len() > 1 { format!("{}  ", self.runs[run].name) } else { String::new() }
    }

    pub(super) fn counts(&self, report: &mut Report) {
        for (run, set) in self.by_run() {
            let (scored, texts) = (set.tally.takes, counted(set.tally.texts(), "distinct text"));
            let (all, failed) = (counted(set.all(), "take"), set.failed);
            let misspoken = if set.misspoken > 0 { format!("{} misspoken, ", set.misspoken) } else { String::new() };
            report
                .note(format!("Run {}: {all} in all: {scored} scored ({texts}), {misspoken}{failed} failed", run.name));
            if let Some(notice) = run.simulation_notice() {
                report.warn(notice);
            }
            if set.pending > 0 {
                report.warn(format!("UNFINISHED: {} still to make", counted(set.pending, "take")));
            }
        }
        if self.left > 0 {
            report.note(format!("Left as written, and in no figure: {}", counted(self.left, "text")));
        }
        self.explain_pooling(report);
    }

    pub(super) fn error_rate(&self, report: &mut Report) {
        let mut table = Table::new(["", &format!(">{}", self.rate_name()), ">95% interval"]);
        for (name, estimate) in ["corpus", "mean of takes"].into_iter().zip(self.total.rates) {
            table.row([name.into(), rate(estimate.value), interval(estimate)]);
        }
        table.count_column("misspoken", [self.total.misspoken; 2]);
        report.table("rate", self.titled_total(self.options.metric.unit.rate_in_full()), table);
        let Tally { takes, score, .. } = self.total.tally;
        if self.total.misspoken > 0 {
            report.warn(misspoken_notice(&counted(self.total.misspoken, "take")));
        }
        if let Some(warning) = self.flagged.warning(takes, score, self.options.metric.unit) {
            report.warn(format!("FLAGGED: {warning}."));
        }
    }

    pub(super) fn breakdowns(&self, report: &mut Report) {
        if self.runs.len() > 1 {
            let runs = self.by_run().map(|(run, set)| (vec![marked(&run.name, run.is_simulated())], set));
            report.table("runs", self.with_norm(&self.with_selection("By run")), self.sets(&["run".into()], runs));
        }
        if let conditions = self.shown_conditions()
            && !conditions.is_empty()
            && self.by != ["condition"]
        {
            let conditions = conditions.into_iter().map(|(name, set)| (vec![name], set));
            report.table("conditions", self.titled("By condition"), self.sets(&["condition".into()], conditions));
        }
        if !self.by.is_empty() {
            let groups = self.groups.iter().map(|group| (group.shown(), &group.set));
            report.table("by", self.titled(&format!("By {}", self.by.join(" and "))), self.sets(&self.by, groups));
        }
    }

    /// Each set has a value for each of the `columns`.
    fn sets<'a>(&'a self, columns: &[String], sets: impl Iterator<Item = (Vec<String>, &'a Set)>) -> Table {
        let [corpus, mean] = ["corpus", "mean"].map(|kind| format!(">{kind} {}", self.rate_name()));
        let headings = columns.iter().cloned().chain([">takes".into(), corpus, ">95% interval".into(), mean]);
        let mut table = Table::new(headings.chain(Severity::ALL.map(|severity| format!(">{severity}"))));
        let mut total = vec![String::new(); columns.len()];
        total[0] = if self.is_pooled() { "total, pooled" } else { "total" }.into();
        let mut misspoken = Vec::new();
        for (values, set) in sets.chain([(total, &self.total)]) {
            misspoken.push(set.misspoken);
            let [corpus, mean] = set.rates;
            let figures = [set.tally.takes.to_string(), rate(corpus.value), interval(corpus), rate(mean.value)];
            let severities = set.tally.severity(self.options.thresholds).map(|count| count.to_string());
            table.row(values.into_iter().chain(figures).chain(severities));
        }
        table.count_column("misspoken", misspoken);
        table
    }

    fn distribution(&self, report: &mut Report) {
        let tally = &self.total.tally;
        self.severity(report);
        let mut table = Table::new([self.rate_name(), ">takes", ">share"]);
        let bins = tally.histogram();
        for (bin, &takes) in
            bins.iter().enumerate().take(bins.iter().rposition(|&takes| takes > 0).map_or(0, |last| last + 1))
        {
            table.share_row([stats::bin_name(bin)], takes, tally.takes);
        }
        report.table("histogram", self.titled_total("Histogram"), table);
        self.quantiles(report);
    }

    pub(super) fn severity(&self, report: &mut Report) {
        let (tally, thresholds) = (&self.total.tally, self.options.thresholds);
        let counts = tally.severity(thresholds);
        let reference = self.options.against.map(|profile| format!(">{}", profile.name));
        let mut table = Table::new(
            ["severity", self.rate_name()].into_iter().chain(reference.as_deref()).chain([">takes", ">share"]),
        );
        for (severity, count) in Severity::ALL.into_iter().zip(counts) {
            let reference = self
                .options
                .against
                .map(|profile| percent(profile.counts[severity as usize], profile.counts.iter().sum()));
            table.share_row(
                [severity.to_string(), thresholds.span(severity)].into_iter().chain(reference),
                count,
                tally.takes,
            );
        }
        report.table("severity", self.titled_total("Severity"), table);
        if let Some(profile) = self.options.against.filter(|_| tally.takes > 0) {
            let (name, distance) = (profile.name, stats::distance(counts, profile.counts));
            report
                .note(format!("Distance from {name}: {distance:.3} (total variation). Its cut-offs may not be ours."));
        }
        for (severity, takes) in self.too_short() {
            report.warn(format!(
                "{takes} of {} references are too short to reach {severity}: no number of errors lands there.",
                tally.takes
            ));
        }
    }

    pub(super) fn quantiles(&self, report: &mut Report) {
        let mut table = Table::new([">min", ">25%", ">median", ">75%", ">90%", ">95%", ">max"]);
        table.row(QUANTILES.map(|share| rate(self.total.tally.quantile(share))));
        report.table("quantiles", self.titled_total(&format!("Quantiles of {}", self.rate_name())), table);
    }
}
