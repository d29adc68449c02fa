//! How much of an error rate is owed to transcripts that loop or are empty.

use super::cer::Score;
use super::metric::ErrorUnit;

/// The takes that are flagged `looping` or `empty`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Flagged {
    pub takes: u64,
    pub score: Score,
}

impl Flagged {
    pub fn is(flags: &[String]) -> bool {
        flags.iter().any(|flag| flag == "looping" || flag == "empty")
    }

    /// Counts the take if it is one.
    pub fn offer(&mut self, flags: &[String], score: Score) {
        if Self::is(flags) {
            self.takes += 1;
            self.score += score;
        }
    }

    /// Logs the [warning](Self::warning) about a run's stored scores, if there is one.
    pub fn log(self, takes: u64, all: Score, unit: ErrorUnit) {
        if let Some(warning) = self.warning(takes, all, unit) {
            tracing::warn!("{warning}");
        }
    }

    /// The score of the other takes.
    pub fn without(self, all: Score) -> Score {
        Score { errors: all.errors - self.score.errors, ref_chars: all.ref_chars - self.score.ref_chars }
    }

    /// A warning, if they are at most a quarter of the takes, and the rate would be a tenth lower without them.
    pub fn warning(self, takes: u64, all: Score, unit: ErrorUnit) -> Option<String> {
        let (with, without) = (all.cer()?, self.without(all).cer()?);
        (self.takes * 4 <= takes && without < 0.9 * with).then(|| {
            format!(
                "takes that loop or are empty ({} of {takes}) have {:.0}% of the errors; without them the corpus {} is {without:.4}",
                self.takes,
                100.0 * self.score.errors as f64 / all.errors as f64,
                unit.rate(),
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_few_takes_with_many_errors_are_warned_of() {
        let warning = |takes, errors| {
            let flagged = Flagged { takes, score: Score { errors, ref_chars: 10 * takes } };
            flagged.warning(100, Score { errors: 200, ref_chars: 1000 }, ErrorUnit::Char)
        };
        assert!(
            warning(1, 101)
                .unwrap()
                .ends_with("(1 of 100) have 50% of the errors; without them the corpus CER is 0.1000")
        );
        assert_eq!([warning(0, 0), warning(1, 10), warning(40, 190)], [None, None, None]);
    }
}
