//! Saving what the workers made.

use sqlx::SqliteConnection;

use super::database::{Database, Within};
use super::runs::Run;
use crate::run::{Failure, NewTake};
use crate::util::error::Result;

/// What became of one utterance in one voice, under one condition.
pub struct Record {
    pub id: String,
    pub part: String,
    pub voice: Option<String>,
    pub condition: String,
    pub outcome: Result<NewTake, Failure>,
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
    let keyed = |sql: &'static str| {
        sqlx::query(sql).bind(utterance).bind(record.voice.as_deref().unwrap_or("")).bind(&record.condition)
    };
    let insert = match &record.outcome {
        Ok(take) => {
            for piece in take.heard.iter().flat_map(|heard| &heard.speech) {
                sqlx::query("INSERT OR IGNORE INTO speech VALUES (?, ?)")
                    .bind(run.key)
                    .bind(piece)
                    .execute(&mut *connection)
                    .await?;
            }
            keyed("DELETE FROM failures WHERE utterance = ? AND voice = ? AND condition = ?")
                .execute(&mut *connection)
                .await?;
            keyed("INSERT INTO takes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING")
                .bind(&take.asr_text)
                .bind(take.score.errors as i64)
                .bind(take.score.ref_chars as i64)
                .bind(take.score.severity().name())
                .bind(take.flags.join("|"))
                .bind(take.heard.as_ref().and_then(|heard| heard.audio_sha256.as_ref()))
                .bind(take.heard.as_ref().map(|heard| heard.seconds))
                .bind(take.heard.as_ref().map(|heard| &heard.backend))
                .bind(take.heard.as_ref().and_then(|heard| Some(heard.draws.as_ref()?.to_string())))
        }
        Err(failure) => keyed(
            "INSERT INTO failures (utterance, voice, condition, stage, reason) VALUES (?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET stage = excluded.stage, reason = excluded.reason, attempts = attempts + 1",
        )
        .bind(&failure.stage)
        .bind(&failure.reason),
    };
    insert.execute(connection).await.map(drop)
}
