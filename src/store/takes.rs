//! Saving what the workers made.

use sqlx::{QueryBuilder, SqliteConnection};

use super::database::{Database, Within};
use super::runs::Run;
use crate::run::{Failure, Heard, NewTake};
use crate::util::error::Result;

/// Every column of `takes` but `utterance`, as a literal for `concat!`.
macro_rules! take_columns {
    () => {
        "voice, condition, asr_text, errors, ref_chars, severity, flags, audio_sha256, seconds, backend, draws"
    };
}
pub(super) use take_columns;

/// What became of one utterance in one voice, under one condition.
pub struct Record {
    pub id: String,
    pub part: String,
    pub voice: Option<String>,
    pub condition: String,
    pub outcome: Result<NewTake, Failure>,
}

/// A row of `takes` or of `failures`.
pub(super) struct OutcomeRow<'a> {
    pub utterance: i64,
    /// Empty if there is none.
    pub voice: &'a str,
    pub condition: &'a str,
    pub outcome: &'a Result<NewTake, Failure>,
}

impl Database {
    /// Saves all of the records or none. A stored take is never overwritten.
    pub(crate) async fn save(&self, run: &Run, records: &[Record]) -> Result<()> {
        let work = async {
            let mut transaction = self.begin_write().await?;
            for record in records {
                save_one(&mut transaction, run, record).await?;
            }
            transaction.commit().await
        };
        work.await.within(self)
    }
}

async fn save_one(connection: &mut SqliteConnection, run: &Run, record: &Record) -> sqlx::Result<()> {
    let find = sqlx::query_scalar("SELECT key FROM utterances WHERE run = ? AND id = ? AND part = ?");
    let utterance: i64 = find.bind(run.key).bind(&record.id).bind(&record.part).fetch_one(&mut *connection).await?;
    let (voice, condition) = (record.voice.as_deref().unwrap_or(""), record.condition.as_str());
    if let Ok(take) = &record.outcome {
        for piece in take.heard.iter().flat_map(|heard| &heard.speech) {
            let query = sqlx::query("INSERT OR IGNORE INTO speech VALUES (?, ?)");
            query.bind(run.key).bind(piece).execute(&mut *connection).await?;
        }
        let query = sqlx::query("DELETE FROM failures WHERE utterance = ? AND voice = ? AND condition = ?");
        query.bind(utterance).bind(voice).bind(condition).execute(&mut *connection).await?;
    }
    insert_outcomes(connection, &[OutcomeRow { utterance, voice, condition, outcome: &record.outcome }]).await
}

/// A stored take is left as it is. A repeated failure counts one more attempt.
pub(super) async fn insert_outcomes(connection: &mut SqliteConnection, rows: &[OutcomeRow<'_>]) -> sqlx::Result<()> {
    let takes: Vec<_> = rows.iter().filter_map(|row| Some((row, row.outcome.as_ref().ok()?))).collect();
    if !takes.is_empty() {
        let mut query = QueryBuilder::new(concat!("INSERT INTO takes (utterance, ", take_columns!(), ") "));
        // What an imported pair lacks is written, not bound: each bound value slows a bulk import.
        query.push_values(&takes, |mut values, (row, take)| {
            values.push_bind(row.utterance);
            match row.voice {
                "" => values.push("''"),
                voice => values.push_bind(voice),
            };
            values.push_bind(row.condition).push_bind(&take.asr_text);
            values.push_bind(take.score.errors as i64).push_bind(take.score.ref_chars as i64);
            values.push_bind(take.score.severity().name()).push_bind(take.flags.join("|"));
            match &take.heard {
                None => values.push("NULL, NULL, NULL, NULL"),
                Some(Heard { audio_sha256, seconds, backend, draws, .. }) => {
                    let draws = draws.as_ref().map(ToString::to_string);
                    values.push_bind(audio_sha256).push_bind(seconds).push_bind(backend).push_bind(draws)
                }
            };
        });
        // Only a full batch's statement is worth keeping: the others each have their own length.
        let query = query.push(" ON CONFLICT DO NOTHING").build().persistent(takes.len() == rows.len());
        query.execute(&mut *connection).await?;
    }
    for row in rows {
        let Err(Failure { stage, reason }) = row.outcome else { continue };
        let query = sqlx::query(
            "INSERT INTO failures (utterance, voice, condition, stage, reason) VALUES (?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET stage = excluded.stage, reason = excluded.reason, attempts = attempts + 1",
        );
        let query = query.bind(row.utterance).bind(row.voice).bind(row.condition);
        query.bind(stage).bind(reason).execute(&mut *connection).await?;
    }
    Ok(())
}
