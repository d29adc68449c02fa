//! Storing pairs that were made elsewhere, in bulk.

use sqlx::{QueryBuilder, SqliteConnection};
use tokio::sync::mpsc::Receiver;

use super::database::{Database, Within};
use super::runs::{Run, Source};
use super::takes::{OutcomeRow, insert_outcomes};
use super::utterances::{BATCH, put_run};
use crate::corpus::Utterance;
use crate::run::{CLEAN, Failure, NewTake, RunSettings};
use crate::util::error::Result;

pub type Scored = (Utterance, Result<NewTake, Failure>);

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
            insert(&mut transaction, run, last + 1, &batch).await.within(self)?;
            last += batch.len() as i64;
        }
    }
}

async fn insert(connection: &mut SqliteConnection, run: i64, first: i64, batch: &[Scored]) -> sqlx::Result<()> {
    let keyed = || (first..).zip(batch);
    let mut query = QueryBuilder::new("INSERT INTO utterances (key, run, id, position, text, fields) ");
    query.push_values(keyed(), |mut values, (key, (row, _))| {
        values
            .push_bind(key)
            .push_bind(run)
            .push_bind(&row.id)
            .push_bind(row.position as i64)
            .push_bind(&row.text)
            .push_bind(&row.fields);
    });
    query.build().execute(&mut *connection).await?;

    let rows = keyed().map(|(utterance, (_, outcome))| OutcomeRow { utterance, voice: "", condition: CLEAN, outcome });
    insert_outcomes(connection, &Vec::from_iter(rows)).await
}
