//! Storing takes that were made elsewhere or simulated, in bulk.

use rusqlite::Connection;
use tokio::sync::mpsc::Receiver;

use super::database::{Database, LEFT, Within};
use super::direct::directly;
use super::runs::{Counts, Run, Source};
use super::takes::Outcomes;
use super::utterances::put_run;
use crate::corpus::Utterance;
use crate::run::{Failure, NewTake, RunSettings};
use crate::score::Flagged;
use crate::util::error::Result;

/// With an outcome for each of the run's conditions, or with none if it is left as written.
pub type Scored = (Utterance, Vec<Result<NewTake, Failure>>);

/// A run, with the totals that were kept while it was stored.
pub struct Imported {
    pub run: Run,
    pub counts: Counts,
    pub flagged: Flagged,
}

impl Database {
    /// Makes these the run's only rows, all or none. An empty batch marks the end, so that a sender
    /// that dies cannot pass for one that finished.
    pub(crate) async fn import(
        &self,
        name: &str,
        settings: &RunSettings,
        corpus: &Source,
        mut batches: Receiver<Result<Vec<Scored>>>,
    ) -> Result<Imported> {
        let mut transaction = self.begin_write().await.within(self)?;
        let query = sqlx::query("DELETE FROM conditions WHERE run = (SELECT key FROM runs WHERE name = ?)");
        query.bind(name).execute(&mut *transaction).await.within(self)?;
        let run = put_run(&mut transaction, name, settings, corpus).await.within(self)?;
        sqlx::query("DELETE FROM utterances WHERE run = ?").bind(run).execute(&mut *transaction).await.within(self)?;
        let (mut counts, mut flagged) = (Counts::default(), Flagged::default());
        loop {
            let batch = batches.recv().await.ok_or(sqlx::Error::WorkerCrashed).within(self)??;
            if batch.is_empty() {
                transaction.commit().await.within(self)?;
                return Ok(Imported { run: self.run(Some(name)).await?, counts, flagged });
            }
            directly(&mut transaction, |connection| insert(connection, run, &batch, &settings.conditions))
                .await
                .within(self)?;
            for outcome in batch.iter().flat_map(|(_, outcomes)| outcomes) {
                counts.failed += u64::from(outcome.is_err());
                if let Ok(take) = outcome {
                    counts.takes += 1;
                    counts.score += take.score;
                    flagged.offer(&take.flags, take.score);
                }
            }
        }
    }

    /// For a run that was imported earlier.
    pub(crate) async fn recount(&self, run: Run) -> Result<Imported> {
        Ok(Imported { counts: self.counts(&run).await?, flagged: self.flagged(&run).await?, run })
    }
}

fn insert(connection: &Connection, run: i64, batch: &[Scored], conditions: &[String]) -> rusqlite::Result<()> {
    let query =
        "INSERT INTO utterances (run, id, part, position, text, fields, drawn_condition) VALUES (?, ?, ?, ?, ?, ?, ?)";
    let (mut utterances, mut takes) = (connection.prepare(query)?, Outcomes::new(connection)?);
    for (Utterance { id, part, position, text, fields, is_left, .. }, outcomes) in batch {
        let key = utterances.insert((run, id, part, position, text, fields, is_left.then_some(LEFT)))?;
        outcomes
            .iter()
            .zip(conditions)
            .try_for_each(|(outcome, condition)| takes.insert(key, "", condition, outcome))?;
    }
    Ok(())
}
