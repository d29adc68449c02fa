//! Storing takes that were made elsewhere or simulated, in bulk.

use std::ops::RangeInclusive;

use anyhow::Context;
use mishear_base::error::Result;
use mishear_corpus::Utterance;
use mishear_text::score::Flagged;
use rusqlite::config::DbConfig;
use rusqlite::types::{Null, ToSqlOutput};
use rusqlite::{Connection, params_from_iter};
use tokio::sync::mpsc::Receiver;

use super::corpus_file::CorpusFile;
use super::counts::Counts;
use super::database::{Database, LEFT, Within};
use super::runs::Run;
use super::shared_rows::{self, RowWriter};
use super::takes::Outcomes;
use super::utterances::put_run;
use crate::run::{Failure, NewTake, RunSettings};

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
    /// that dies cannot pass for one that finished. `approve` has the last word then.
    pub(crate) async fn import(
        &self,
        name: &str,
        settings: &RunSettings,
        corpus: &CorpusFile,
        mut batches: Receiver<Result<Vec<Scored>>>,
        approve: impl FnOnce() -> Result<()>,
    ) -> Result<Imported> {
        let (own_name, own_settings, corpus) = (name.to_owned(), settings.clone(), corpus.clone());
        let empty = move |connection: &Connection| {
            connection
                .execute("DELETE FROM conditions WHERE run = (SELECT key FROM runs WHERE name = ?)", [&own_name])?;
            let run = put_run(connection, &own_name, &own_settings, &corpus)?;
            connection.execute("DELETE FROM utterances WHERE run = ?", [run])?;
            shared_rows::remove_unused(connection, run)?;
            Ok(run)
        };
        let (transaction, run) = self.begin_write().await.within(self)?.run(empty).await.within(self)?;
        let (mut counts, mut flagged, mut rows) = (Counts::default(), Flagged::default(), RowWriter::new(run));
        loop {
            let batch = batches.recv().await.context("the thread that reads the rows ended early").within(self)??;
            if batch.is_empty() {
                approve()?;
                transaction.commit().await.within(self)?;
                return Ok(Imported { run: self.run(Some(name)).await?, counts, flagged });
            }
            let mut store = |connection: &Connection| {
                rows.put(connection, batch.iter().map(|(row, _)| row))?;
                anyhow::Ok(insert(connection, run, &batch, &settings.conditions)?)
            };
            store(&transaction).within(self)?;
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

    /// For a file that has the run's very rows.
    pub(crate) async fn note_corpus(&self, run: &Run, corpus: &CorpusFile) -> Result<Run> {
        self.write(|connection| put_run(connection, &run.name, &run.settings, corpus)).await?;
        self.run(Some(&run.name)).await
    }

    /// For a run that was imported earlier.
    pub(crate) async fn recount(&self, run: Run) -> Result<Imported> {
        Ok(Imported {
            counts: self.counts(&run).await?,
            flagged: self.flagged(&run).await?,
            run: self.with_details(run).await?,
        })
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
    let keys = insert_utterances(connection, run, batch)?;
    let (mut takes, mut failures) = (Vec::with_capacity(batch.len() * conditions.len()), Outcomes::new(connection)?);
    for (key, (_, outcomes)) in keys.zip(batch) {
        for (outcome, condition) in outcomes.iter().zip(conditions) {
            let Ok(NewTake { asr_text, score, flags, heard: None }) = outcome else {
                failures.insert(key, "", condition, outcome)?;
                continue;
            };
            let [errors, length] = [score.errors, score.ref_chars].map(|count| number(count as i64));
            let (severity, flags) = (text(score.severity().name()), flags.join("|").into());
            takes.push([number(key), text(""), text(condition), text(asr_text), errors, length, severity, flags]);
        }
    }
    insert_rows(connection, "takes (utterance, voice, condition, asr_text, errors, ref_chars, severity, flags)", &takes)
}

/// Returns their keys. SQLite chooses those, since a statement that gives them keeps a journal of every page it changes.
fn insert_utterances(connection: &Connection, run: i64, batch: &[Scored]) -> rusqlite::Result<RangeInclusive<i64>> {
    let rows = Vec::from_iter(batch.iter().map(|(row, _)| {
        let drawn = if row.is_left { text(LEFT) } else { Null.into() };
        let [id, part, clean, fields] = [&*row.id, &row.part, &row.text, shared_rows::own_fields(row)].map(text);
        [number(run), id, part, number(row.position as i64), clean, fields, drawn]
    }));
    // Each new key is one more than the largest, unless that would overflow, and then this sum is not an integer.
    let query = "SELECT coalesce(max(key), 0) + 1, coalesce(max(key), 0) + ? FROM utterances";
    let keys = connection.query_one(query, [rows.len()], |row| Ok(row.get(0)?..=row.get(1)?))?;
    insert_rows(connection, "utterances (run, id, part, position, text, fields, drawn_condition)", &rows)?;
    Ok(keys)
}

fn text(text: &str) -> ToSqlOutput<'_> {
    text.into()
}

fn number<'a>(number: i64) -> ToSqlOutput<'a> {
    number.into()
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
