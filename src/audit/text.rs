//! The audit for a terminal.

use std::fmt;

use super::Audit;
use crate::score::Severity;
use crate::table::{Table, bar, printable, rate};

const FAILURES_SHOWN: usize = 10;

impl fmt::Display for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, failed) = (printable(&self.run.name), self.failures.len());
        writeln!(f, "Run {name}: {} takes, {failed} failed; normaliser {}", self.takes, self.norm)?;
        if self.pending > 0 {
            writeln!(f, "UNFINISHED: {} more takes are still to make", self.pending)?;
        }
        let (errors, characters) = (self.score.errors, self.score.ref_chars);
        writeln!(f, "\nCorpus CER  {}  ({errors} errors in {characters} characters)", rate(self.score.cer()))?;
        writeln!(f, "Mean CER    {}", rate(self.mean_cer()))?;
        let [_, substituted, deleted, inserted] = self.edits;
        writeln!(f, "Errors      {substituted} substituted, {deleted} deleted, {inserted} inserted")?;

        let mut table = Table::new(["severity", "CER", ">takes", ">share", ""]);
        for (severity, count) in Severity::ALL.into_iter().zip(self.severity) {
            let share = count as f64 / self.takes.max(1) as f64;
            table.row([
                severity.to_string(),
                self.thresholds.span(severity),
                count.to_string(),
                format!("{:.1}%", 100.0 * share),
                bar(share),
            ]);
        }
        write!(f, "\n{table}")?;

        if !self.flags.is_empty() {
            let flags: Vec<_> = self.flags.iter().map(|(flag, count)| format!("{flag} {count}")).collect();
            writeln!(f, "\nFlags: {}", flags.join(", "))?;
        }
        if failed > 0 {
            let mut table = Table::new(["failed id", "stage", "reason"]);
            for (id, failure) in self.failures.iter().take(FAILURES_SHOWN) {
                table.row([id.clone(), failure.stage.clone(), failure.reason.clone()]);
            }
            write!(f, "\n{table}")?;
        }
        if failed > FAILURES_SHOWN {
            writeln!(f, "and {} more, which --json lists", failed - FAILURES_SHOWN)?;
        }
        Ok(())
    }
}
