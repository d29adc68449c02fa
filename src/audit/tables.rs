//! The audit for people.

use super::labels::{diff, marked, name_of};
use super::summary::{Audit, QUANTILES, Set};
use crate::report::{Report, Table, counted, interval, percent, rate};
use crate::score::cause::Cause;
use crate::score::stats::Tally;
use crate::score::{ErrorUnit, Metric, Severity, stats};
use crate::util::error::Result;

const FAILURES_SHOWN: usize = 20;
/// A row may have failed for its length.
const FAILED_TEXT_SHOWN: usize = 40;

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

    /// A table is often pasted alone, so each names its normaliser, its unit and the runs that it pools, and says if
    /// any is simulated.
    fn titled(&self, title: &str) -> String {
        self.with_norm(&self.with_pooled_runs(title))
    }

    fn with_norm(&self, title: &str) -> String {
        format!("{title} ({})", self.options.metric)
    }

    /// `CER`, `WER` or `MER`.
    fn rate_name(&self) -> &'static str {
        self.options.metric.unit.rate()
    }

    fn prefix(&self, run: usize) -> String {
        if self.runs.len() > 1 { format!("{}  ", self.runs[run].name) } else { String::new() }
    }

    pub(super) fn counts(&self, report: &mut Report) {
        for (run, set) in self.by_run() {
            let (scored, texts) = (set.tally.takes, counted(set.tally.texts(), "distinct text"));
            let all = counted(scored + set.failed + set.pending, "take");
            report.note(format!("Run {}: {all} in all: {scored} scored ({texts}), {} failed", run.name, set.failed));
            run.simulation_notice().into_iter().for_each(|notice| report.warn(notice));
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
        report.table("rate", self.titled(self.options.metric.unit.rate_in_full()), table);
        let Tally { takes, score, .. } = self.total.tally;
        if self.options.metric.unit == ErrorUnit::Word && score.ref_chars < 2 * takes {
            report.warn(
                "Words end at spaces, and these references have few. For Chinese as it is written, use mixed units.",
            );
        }
        if let Some(warning) = self.flagged.warning(takes, score, self.options.metric.unit) {
            report.warn(format!("FLAGGED: {warning}."));
        }
    }

    pub(super) fn breakdowns(&self, report: &mut Report) {
        if self.runs.len() > 1 {
            let runs = self.by_run().map(|(run, set)| (vec![marked(&run.name, run.is_simulated())], set));
            report.table("runs", self.with_norm("By run"), self.sets(&["run".into()], runs));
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
        for (values, set) in sets.chain([(total, &self.total)]) {
            let [corpus, mean] = set.rates;
            let figures = [set.tally.takes.to_string(), rate(corpus.value), interval(corpus), rate(mean.value)];
            let severities = set.tally.severity(self.options.thresholds).map(|count| count.to_string());
            table.row(values.into_iter().chain(figures).chain(severities));
        }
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
        report.table("histogram", self.titled("Histogram"), table);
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
        report.table("severity", self.titled("Severity"), table);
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
        report.table("quantiles", self.titled(&format!("Quantiles of {}", self.rate_name())), table);
    }

    pub(super) fn explanation(&self, report: &mut Report) {
        let Metric { norm, unit } = self.options.metric;
        if let Some(spans) = &self.spans {
            report.table("spans", format!("{} ({norm})", self.with_pooled_runs("Spans")), spans.to_table());
        }
        let mut table =
            Table::new(["normaliser", ">errors", &format!(">{}", unit.plural()), &format!(">corpus {}", unit.rate())]);
        for (norm, score) in self.norms {
            table.row([norm.to_string(), score.errors.to_string(), score.ref_chars.to_string(), rate(score.cer())]);
        }
        report.table("normalisers", self.with_pooled_runs("Under each normaliser"), table);

        let errors = self.total.tally.score.errors;
        let mut table = Table::new(["edit", ">errors", ">share"]);
        for (name, &count) in
            ["substitution", "deletion", "insertion"].into_iter().zip(&self.errors.edits[1..]).filter(|_| errors > 0)
        {
            table.share_row([name.into()], count, errors);
        }
        report.table("edits", self.titled("Errors by edit"), table);

        let mut table = Table::new(["cause", ">errors", ">share"]);
        for (cause, count) in Cause::ALL.into_iter().zip(self.errors.causes).filter(|(_, count)| *count > 0) {
            table.share_row([cause.name().replace('_', " ")], count, errors);
        }
        report.table("causes", self.titled("Errors by cause"), table);

        let mut table = Table::new(["said", "heard", "cause", ">times"]);
        for each in self.errors.commonest(self.options.top) {
            table.row([
                each.said.clone(),
                each.heard.clone(),
                each.cause.name().replace('_', " "),
                each.count.to_string(),
            ]);
        }
        report.table("confusions", self.titled("Commonest confusions"), table);
    }

    pub(super) fn mishaps(&self, report: &mut Report) {
        let mut table = Table::new(["flag", ">takes"]);
        self.flags.iter().for_each(|(flag, count)| table.row([flag.clone(), count.to_string()]));
        report.table("flags", self.with_pooled_runs("Flags"), table);

        let mut table = Table::new([">row", "take", "text", "stage", "reason"]);
        for (run, pair, failure) in self.failures.iter().take(FAILURES_SHOWN) {
            table.row([
                pair.position.to_string(),
                self.prefix(*run) + &name_of(pair),
                shortened(&pair.text),
                failure.stage.clone(),
                failure.reason.split_once('\n').map_or(failure.reason.clone(), |(first, _)| format!("{first} …")),
            ]);
        }
        report.table("failures", self.with_pooled_runs("Failed, and not scored"), table);
        if self.failures.len() > FAILURES_SHOWN {
            report.note(format!(
                "And {} more, which the JSON and the HTML page list.",
                self.failures.len() - FAILURES_SHOWN
            ));
        }
    }
}

fn shortened(text: &str) -> String {
    text.char_indices().nth(FAILED_TEXT_SHOWN).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}
