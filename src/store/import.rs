//! Storing takes that were made elsewhere or simulated, in bulk.

use sqlx::{QueryBuilder, SqliteConnection};
use tokio::sync::mpsc::Receiver;

use super::database::{Database, LEFT, Within};
use super::runs::{Run, Source};
use super::takes::{OutcomeRow, insert_outcomes};
use super::utterances::{BATCH, put_run};
use crate::corpus::Utterance;
use crate::run::{Failure, NewTake, RunSettings};
use crate::util::error::Result;

/// With an outcome for each of the run's conditions, or with none if it is left as written.
pub type Scored = (Utterance, Vec<Result<NewTake, Failure>>);

impl Database {
    /// The most rows that one batch of [`import`](Self::import) may hold.
    pub(crate) const IMPORT_BATCH: usize = BATCH;

    /// Makes these the run's only rows, all or none. An empty batch marks the end, so that a sender
    /// that dies cannot pass for one that finished.
    pub(crate) async fn import(
        &self,
        name: &str,
        settings: &RunSettings,
        corpus: &Source,
        mut batches: Receiver<Result<Vec<Scored>>>,
    ) -> Result<Run> {
        let mut transaction = self.begin_write().await.within(self)?;
        let query = sqlx::query("DELETE FROM conditions WHERE run = (SELECT key FROM runs WHERE name = ?)");
        query.bind(name).execute(&mut *transaction).await.within(self)?;
        let run = put_run(&mut transaction, name, settings, corpus).await.within(self)?;
        sqlx::query("DELETE FROM utterances WHERE run = ?").bind(run).execute(&mut *transaction).await.within(self)?;
        let last = sqlx::query_scalar("SELECT coalesce(max(key), 0) FROM utterances").fetch_one(&mut *transaction);
        let mut last: i64 = last.await.within(self)?;
        loop {
            let batch = batches.recv().await.ok_or(sqlx::Error::WorkerCrashed).within(self)??;
            if batch.is_empty() {
                transaction.commit().await.within(self)?;
                return self.run(Some(name)).await;
            }
            insert(&mut transaction, run, last + 1, &batch, &settings.conditions).await.within(self)?;
            last += batch.len() as i64;
        }
    }
}

async fn insert(
    connection: &mut SqliteConnection,
    run: i64,
    first: i64,
    batch: &[Scored],
    conditions: &[String],
) -> sqlx::Result<()> {
    // Each bound value slows a bulk import, and most corpora need neither of these.
    let is_plain = batch.iter().all(|(row, _)| row.part.is_empty() && !row.is_left);
    let (keyed, more) = (|| (first..).zip(batch), if is_plain { "" } else { ", part, drawn_condition" });
    let mut query = QueryBuilder::new(format!("INSERT INTO utterances (key, run, id, position, text, fields{more}) "));
    query.push_values(keyed(), |mut values, (key, (row, _))| {
        values.push_bind(key).push(run).push_bind(&row.id).push_bind(row.position as i64);
        values.push_bind(&row.text).push_bind(&row.fields);
        if !is_plain {
            values.push_bind(&row.part).push_bind(row.is_left.then_some(LEFT));
        }
    });
    query.build().execute(&mut *connection).await?;

    let rows = Vec::from_iter(keyed().flat_map(|(utterance, (_, outcomes))| {
        outcomes.iter().zip(conditions).map(move |(outcome, condition)| OutcomeRow {
            utterance,
            voice: "",
            condition,
            outcome,
        })
    }));
    for rows in rows.chunks(BATCH) {
        insert_outcomes(connection, rows).await?;
    }
    Ok(())
}
