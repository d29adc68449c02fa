//! How low the error rate would be if the best of each take's first alternatives were picked.

use mishear_base::error::Result;
use mishear_report::{Marks, Table, percent, rate};
use mishear_text::score::stats::Statistic;
use mishear_text::score::{Metric, Score};
use serde_json::{Value, json};

use crate::store::Pair;

#[derive(Default)]
pub struct Oracle {
    takes: u64,
    /// The takes with fewer alternatives than were asked for.
    short: u64,
    transcripts: Score,
    /// Of the first one, the first two, and so on.
    best: Vec<Score>,
}

impl Oracle {
    /// That of one take whose transcript has this score, in a run that asked for `count` alternatives.
    pub fn of(pair: &Pair, score: Score, count: usize, Metric { norm, unit }: Metric) -> Result<Option<Self>> {
        let mut best = Vec::<Score>::new();
        for alternative in &pair.alternatives {
            let own = Score::in_units(&pair.text, &alternative.text, norm, unit)?;
            best.push(best.last().copied().filter(|earlier| earlier.errors <= own.errors).unwrap_or(own));
        }
        let (Some(&last), short) = (best.last(), (best.len() < count).into()) else { return Ok(None) };
        best.resize(count, last);
        Ok(Some(Self { takes: 1, short, transcripts: score, best }))
    }

    /// Runs are pooled as far as the shortest of their lists goes.
    pub fn add(&mut self, other: Self) {
        if self.takes == 0 {
            return *self = other;
        }
        (self.takes, self.short) = (self.takes + other.takes, self.short + other.short);
        self.transcripts += other.transcripts;
        self.best.truncate(other.best.len());
        self.best.iter_mut().zip(other.best).for_each(|(total, more)| *total += more);
    }

    fn rows(&self) -> impl Iterator<Item = (String, Score)> {
        let best = (1..).zip(&self.best).map(|(count, score)| (format!("best of {count}"), *score));
        [("transcript".into(), self.transcripts)].into_iter().chain(best)
    }

    pub fn to_table(&self, rate_name: &str) -> Table {
        let mut table = Table::new(["", &format!(">corpus {rate_name}"), ">errors", ">of the transcripts' errors"]);
        for (name, score) in self.rows() {
            table.row([
                name,
                rate(score.cer()),
                score.errors.to_string(),
                percent(score.errors, self.transcripts.errors),
            ]);
        }
        table
    }

    /// `all` is the number of takes that are scored.
    pub fn note(&self, all: u64) -> String {
        let only = (self.takes < all).then(|| format!(" Only {} of the {all} takes have alternatives.", self.takes));
        let short = (self.short > 0)
            .then(|| format!(" The list is shorter than was asked for in {} of the takes.", self.short));
        String::from_iter(
            ["The best is picked with the clean text in hand.".into()].into_iter().chain(only).chain(short),
        )
    }

    pub fn to_marks(&self) -> Marks {
        Marks::Rows(self.rows().map(|(name, score)| (name, Statistic::new(score.cer(), None))).collect())
    }

    pub fn to_json(&self) -> Value {
        let best = (1..)
            .zip(&self.best)
            .map(|(count, score)| json!({ "n": count, "corpus_cer": score.cer(), "errors": score.errors }));
        json!({
            "takes": self.takes, "short_lists": self.short, "transcript_cer": self.transcripts.cer(),
            "transcript_errors": self.transcripts.errors, "best_of": Value::from_iter(best),
        })
    }
}
