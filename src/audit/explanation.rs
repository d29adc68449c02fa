//! The audit's tables on why its errors arose, and on the takes that went wrong.

use mishear_report::{Report, Table, rate};
use mishear_text::score::Metric;
use mishear_text::score::cause::Cause;

use super::labels::name_of;
use super::summary::{Audit, NormTotal};

const FAILURES_SHOWN: usize = 20;
/// A row may have failed for its length.
const FAILED_TEXT_SHOWN: usize = 40;

impl Audit {
    pub(super) fn explanation(&self, report: &mut Report) {
        let Metric { norm, unit } = self.options.metric;
        if let Some(spans) = &self.spans {
            report.table("spans", format!("{} ({norm})", self.with_scope("Spans")), spans.to_table(norm.unit().rate()));
        }
        let mut table =
            Table::new(["normaliser", ">errors", &format!(">{}", unit.plural()), &format!(">corpus {}", unit.rate())]);
        for NormTotal { norm, score, .. } in &self.norms {
            table.row([norm.to_string(), score.errors.to_string(), score.ref_chars.to_string(), rate(score.cer())]);
        }
        table.count_column("misspoken", self.norms.iter().map(|total| self.total.misspoken + total.misspoken));
        report.table("normalisers", self.with_scope("Under each normaliser"), table);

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

        if let Some(oracle) = &self.oracle {
            report.table("oracle", self.titled_total(&format!("Oracle {}", unit.rate())), oracle.to_table(unit.rate()));
            report.note(oracle.note(self.total.tally.takes));
        }
        if let Some(confidence) = &self.confidence {
            report.table(
                "confidence",
                self.titled_total("Calibration of confidence"),
                confidence.to_table(unit.plural()),
            );
            report.note(confidence.note());
        }
    }

    pub(super) fn mishaps(&self, report: &mut Report) {
        let mut table = Table::new(["flag", ">takes"]);
        self.flags.iter().for_each(|(flag, count)| table.row([flag.clone(), count.to_string()]));
        report.table("flags", self.with_scope("Flags"), table);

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
        report.table("failures", self.with_scope("Failed, and not scored"), table);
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
