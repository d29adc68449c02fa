//! Saving what the workers made.

use std::collections::HashSet;

use mishear_base::error::Result;
use rusqlite::{Connection, Statement};
use serde::{Deserialize, Serialize};

use super::database::Database;
use super::details;
use super::runs::Run;
use crate::run::{Failure, NewTake};

/// Every column of `takes` but `utterance`, as a literal for `concat!`.
macro_rules! take_columns {
    () => {
        "voice, condition, asr_text, errors, ref_chars, severity, flags, audio_sha256, seconds, backend, draws"
    };
}
pub(super) use take_columns;

/// What became of one utterance in one voice, under one condition.
#[derive(Serialize, Deserialize)]
pub struct TakeRecord {
    pub id: String,
    pub part: String,
    pub voice: Option<String>,
    pub condition: String,
    pub outcome: Result<NewTake, Failure>,
}

impl TakeRecord {
    /// The hashes of its take's audio, and of the speech that this was made from.
    pub fn clips(&self) -> impl Iterator<Item = &String> {
        let heard = self.outcome.iter().flat_map(|take| &take.heard);
        heard.flat_map(|heard| heard.speech.iter().chain(&heard.audio_sha256))
    }
}

impl Database {
    /// Notes that the run has made these clips, so that they are removed with it.
    pub(crate) async fn hold(&self, run: &Run, clips: &HashSet<String>) -> Result<()> {
        self.write(|connection| Ok(hold_speech(connection, run.key, clips.iter())?)).await
    }

    /// Saves all of the records or none. A stored take is never overwritten.
    pub(crate) async fn save(&self, run: &Run, records: &[TakeRecord]) -> Result<()> {
        self.write(|connection| {
            let mut outcomes = Outcomes::new(connection)?;
            Ok(records.iter().try_for_each(|record| save_one(connection, &mut outcomes, run.key, record))?)
        })
        .await
    }
}

pub(super) fn save_one(
    connection: &Connection,
    outcomes: &mut Outcomes,
    run: i64,
    record: &TakeRecord,
) -> rusqlite::Result<()> {
    let mut find = connection.prepare_cached("SELECT key FROM utterances WHERE run = ? AND id = ? AND part = ?")?;
    let utterance: i64 = find.query_one((run, &record.id, &record.part), |row| row.get(0))?;
    let (voice, condition) = (record.voice.as_deref().unwrap_or(""), record.condition.as_str());
    if let Ok(take) = &record.outcome {
        hold_speech(connection, run, take.heard.iter().flat_map(|heard| &heard.speech))?;
        let query = "DELETE FROM failures WHERE utterance = ? AND voice = ? AND condition = ?";
        connection.prepare_cached(query)?.execute((utterance, voice, condition))?;
    }
    outcomes.insert(utterance, voice, condition, &record.outcome)
}

/// Notes that the run uses these clips.
pub(super) fn hold_speech<'a>(
    connection: &Connection,
    run: i64,
    clips: impl Iterator<Item = &'a String>,
) -> rusqlite::Result<()> {
    for clip in clips {
        connection.prepare_cached("INSERT OR IGNORE INTO speech VALUES (?, ?)")?.execute((run, clip))?;
    }
    Ok(())
}

/// Adds rows to `takes` and to `failures`.
pub(super) struct Outcomes<'a> {
    connection: &'a Connection,
    take: Statement<'a>,
    failure: Statement<'a>,
}

impl<'a> Outcomes<'a> {
    pub fn new(connection: &'a Connection) -> rusqlite::Result<Self> {
        let take = concat!(
            "INSERT INTO takes (utterance, ",
            take_columns!(),
            ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
        );
        let failure = "
            INSERT INTO failures (utterance, voice, condition, stage, reason) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET stage = excluded.stage, reason = excluded.reason, attempts = attempts + 1";
        Ok(Self { connection, take: connection.prepare(take)?, failure: connection.prepare(failure)? })
    }

    /// A stored take is left as it is. A repeated failure counts one more attempt. `voice` is empty if there is none.
    pub fn insert(
        &mut self,
        utterance: i64,
        voice: &str,
        condition: &str,
        outcome: &Result<NewTake, Failure>,
    ) -> rusqlite::Result<()> {
        let added = match outcome {
            Ok(NewTake { asr_text, score, flags, heard }) => self.take.execute((
                utterance,
                voice,
                condition,
                asr_text,
                score.errors,
                score.ref_chars,
                score.severity().name(),
                flags.join("|"),
                heard.as_ref().map(|heard| &heard.audio_sha256),
                heard.as_ref().map(|heard| heard.seconds),
                heard.as_ref().map(|heard| &heard.backend),
                heard.as_ref().and_then(|heard| heard.draws.as_ref()).map(ToString::to_string),
            )),
            Err(Failure { stage, reason }) => self.failure.execute((utterance, voice, condition, stage, reason)),
        }?;
        match outcome {
            Ok(NewTake { asr_text, heard: Some(heard), .. }) if added > 0 => {
                details::insert(self.connection, (utterance, voice, condition), asr_text, heard)
            }
            _ => Ok(()),
        }
    }
}
