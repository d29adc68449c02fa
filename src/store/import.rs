//! Storing takes that were made elsewhere or simulated, in bulk.

use rusqlite::config::DbConfig;
use rusqlite::types::{Null, ToSqlOutput};
use rusqlite::{Connection, params_from_iter};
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

const ROWS_IN_A_STATEMENT: usize = 50;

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

/// Every row refers to one that this transaction has just added, so SQLite is spared looking those up.
fn insert(connection: &Connection, run: i64, batch: &[Scored], conditions: &[String]) -> rusqlite::Result<()> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, false)?;
    let inserted = insert_unchecked(connection, run, batch, conditions);
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, true).and(inserted)
}

fn insert_unchecked(
    connection: &Connection,
    run: i64,
    batch: &[Scored],
    conditions: &[String],
) -> rusqlite::Result<()> {
    let first: i64 = connection.query_one("SELECT coalesce(max(key), 0) + 1 FROM utterances", [], |row| row.get(0))?;
    let (mut utterances, mut takes, mut failures) = (Vec::new(), Vec::new(), Outcomes::new(connection)?);
    let (text, number) = (ToSqlOutput::from, |number: i64| ToSqlOutput::from(number));
    for (key, (row, outcomes)) in (first..).zip(batch) {
        let drawn = if row.is_left { text(LEFT) } else { Null.into() };
        let [id, part, clean, fields] = [&row.id, &row.part, &row.text, &row.fields].map(|cell| text(cell.as_str()));
        utterances.push([number(key), number(run), id, part, number(row.position as i64), clean, fields, drawn]);
        for (outcome, condition) in outcomes.iter().zip(conditions) {
            let Ok(NewTake { asr_text, score, flags, heard: None }) = outcome else {
                failures.insert(key, "", condition, outcome)?;
                continue;
            };
            let [errors, length] = [score.errors, score.ref_chars].map(|count| number(count as i64));
            let (severity, flags) = (text(score.severity().name()), flags.join("|").into());
            takes.push([
                number(key),
                text(""),
                text(condition.as_str()),
                text(asr_text.as_str()),
                errors,
                length,
                severity,
                flags,
            ]);
        }
    }
    let table = "utterances (key, run, id, part, position, text, fields, drawn_condition)";
    insert_rows(connection, table, &utterances)?;
    insert_rows(connection, "takes (utterance, voice, condition, asr_text, errors, ref_chars, severity, flags)", &takes)
}

/// Within one statement SQLite keeps its place in each index, where it would otherwise search again for every row.
fn insert_rows<const N: usize>(
    connection: &Connection,
    table: &str,
    rows: &[[ToSqlOutput; N]],
) -> rusqlite::Result<()> {
    let row = format!("({})", ["?"; N].join(","));
    rows.chunks(ROWS_IN_A_STATEMENT).try_for_each(|rows| {
        // FAIL needs no journal of the statement. After an error the whole transaction is rolled back.
        let query = format!("INSERT OR FAIL INTO {table} VALUES {}", vec![row.as_str(); rows.len()].join(","));
        connection.prepare_cached(&query)?.execute(params_from_iter(rows.as_flattened())).map(drop)
    })
}
