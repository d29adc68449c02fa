//! A run's totals, from its stored scores.

use mishear_base::error::Result;
use mishear_text::score::{Flagged, Score, Severity};

use super::database::{Database, over_takes};
use super::runs::Run;

/// How far a run has come, in takes.
#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    pub takes: u64,
    /// Those of them that are [misspoken](Run::is_misspoken).
    pub misspoken: u64,
    pub failed: u64,
    pub pending: u64,
    /// The stored scores of the others, summed.
    pub score: Score,
}

impl Database {
    pub(crate) async fn counts(&self, run: &Run) -> Result<Counts> {
        let query = over_takes!(
            "SELECT count(*), count(t.utterance), count(f.utterance), coalesce(sum(t.errors), 0), coalesce(sum(t.ref_chars), 0)",
            ""
        );
        let key = run.key;
        let (planned, takes, failed, errors, ref_chars): (u64, u64, u64, u64, u64) =
            self.query(move |connection| Ok(connection.query_one(query, [key], |row| row.try_into())?)).await?;
        let (misspoken, left_out) = self.total_of(run, |flags| run.is_misspoken(flags)).await?;
        let score = Score::new(errors.saturating_sub(left_out.errors), ref_chars.saturating_sub(left_out.ref_chars));
        Ok(Counts { takes, misspoken, failed, pending: planned.saturating_sub(takes + failed), score })
    }

    /// The number of takes with each stored severity.
    pub(crate) async fn severities(&self, run: &Run) -> Result<[u64; 5]> {
        let query =
            "SELECT severity, count(*) FROM takes JOIN utterances u ON u.key = utterance WHERE run = ? GROUP BY 1";
        let counts: Vec<(String, u64)> = self.rows_of(run, query).await?;
        Ok(Severity::ALL
            .map(|severity| counts.iter().find(|(name, _)| name == severity.name()).map_or(0, |found| found.1)))
    }

    pub(crate) async fn flagged(&self, run: &Run) -> Result<Flagged> {
        let (takes, score) = self.total_of(run, |flags| Flagged::is(flags) && !run.is_misspoken(flags)).await?;
        Ok(Flagged { takes, score })
    }

    /// The number of the takes that have flags which pass this test, and the sum of their scores.
    async fn total_of(&self, run: &Run, test: impl Fn(&[String]) -> bool) -> Result<(u64, Score)> {
        let query = "
            SELECT flags, count(*), sum(errors), sum(ref_chars) FROM takes
            WHERE flags != '' AND ? = (SELECT run FROM utterances WHERE key = utterance) GROUP BY flags";
        let groups: Vec<(String, u64, u64, u64)> = self.rows_of(run, query).await?;
        let (mut takes, mut score) = (0, Score::default());
        for (flags, count, errors, ref_chars) in groups {
            if test(&Vec::from_iter(flags.split('|').map(String::from))) {
                takes += count;
                score += Score::new(errors, ref_chars);
            }
        }
        Ok((takes, score))
    }
}
