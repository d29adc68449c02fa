//! Copying a run's rows from another database file.

use mishear_base::error::Result;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use sqlx::{Connection, SqliteConnection};

use super::database::{Database, Within, is_immutable};
use super::format::has_table;
use super::runs::Run;
use super::takes::take_columns;

/// `?1` is the run's key here, and `?2` its key in `other`. Utterances have other keys there, so they
/// are found by id and part.
const COPY: [&str; 9] = [
    "INSERT OR IGNORE INTO main.voices SELECT ?1, name FROM other.voices WHERE run = ?2",
    "INSERT OR IGNORE INTO main.speech SELECT ?1, sha256 FROM other.speech WHERE run = ?2",
    "INSERT INTO main.utterances (run, id, part, position, text, fields, recording, recording_sha256, drawn_voice, drawn_condition)
     SELECT ?1, id, part, position, text, fields, recording, recording_sha256, drawn_voice, drawn_condition
     FROM other.utterances WHERE run = ?2 ORDER BY key
     ON CONFLICT (run, id, part) DO UPDATE SET recording_sha256 = coalesce(recording_sha256, excluded.recording_sha256)",
    concat!(
        "INSERT OR IGNORE INTO main.takes (utterance, ", take_columns!(), ") SELECT u.key, ", take_columns!(),
        " FROM other.takes JOIN other.utterances o ON o.key = utterance AND o.run = ?2
         JOIN main.utterances u ON (u.run, u.id, u.part) = (?1, o.id, o.part)"
    ),
    "INSERT OR IGNORE INTO main.failures (utterance, voice, condition, stage, reason, attempts)
     SELECT u.key, voice, condition, stage, reason, attempts
     FROM other.failures JOIN other.utterances o ON o.key = utterance AND o.run = ?2
     JOIN main.utterances u ON (u.run, u.id, u.part) = (?1, o.id, o.part)",
    "DELETE FROM main.failures AS f WHERE EXISTS
     (SELECT 1 FROM main.takes t WHERE (t.utterance, t.voice, t.condition) = (f.utterance, f.voice, f.condition))",
    "UPDATE main.runs SET builds = (SELECT json_group_array(json(value)) FROM (
         SELECT value FROM json_each(builds) UNION SELECT value FROM other.runs o, json_each(o.builds) WHERE o.key = ?2))
     WHERE key = ?1",
    "UPDATE main.runs SET created_at = min(created_at, (SELECT created_at FROM other.runs WHERE key = ?2)) WHERE key = ?1",
    "INSERT OR IGNORE INTO main.replies SELECT * FROM other.replies",
];

/// From the tables that an older file lacks.
const COPY_IF_THERE: [(&str, &str); 4] = [
    ("reply_uses", "INSERT OR IGNORE INTO main.reply_uses SELECT reply, ?1 FROM other.reply_uses WHERE run = ?2"),
    ("copies", "INSERT OR IGNORE INTO main.copies SELECT ?1, sha256, piece, bytes FROM other.copies WHERE run = ?2"),
    (
        "shared_rows",
        "INSERT OR IGNORE INTO main.shared_rows SELECT ?1, id, fields FROM other.shared_rows WHERE run = ?2",
    ),
    (
        "speech_tags",
        "INSERT OR IGNORE INTO main.speech_tags SELECT ?1, voice, tag FROM other.speech_tags WHERE run = ?2",
    ),
];

impl Database {
    /// Adds all that `run` has in `other` and lacks here, or nothing.
    pub(crate) async fn copy_run(&self, other: &Self, run: &Run) -> Result<()> {
        self.upgrade().await?;
        // Detached from the pool, so that no later query finds the other file attached.
        let mut connection = self.pool.acquire().await.within(self)?.detach();
        let copied = copy(&mut connection, other, run).await;
        connection.close().await.and(copied).within(self)
    }

    /// The id and hash of each recording that could be read.
    pub(crate) async fn recordings(&self, run: &Run) -> Result<Vec<(String, String)>> {
        let query = "SELECT id, recording_sha256 FROM utterances WHERE run = ? AND recording_sha256 NOT NULL";
        sqlx::query_as(query).bind(run.key).fetch_all(&self.pool).await.within(self)
    }
}

async fn copy(connection: &mut SqliteConnection, other: &Database, run: &Run) -> sqlx::Result<()> {
    let path = std::path::absolute(&other.path)?;
    let options = if is_immutable(&path) { "?immutable=1" } else { "" };
    let uri = format!("file:{}{options}", percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC));
    // A connection that has not seen this file's tables since they were made would take the other file's for them.
    sqlx::query("SELECT 1 FROM main.runs, main.shared_rows").execute(&mut *connection).await?;
    sqlx::query("ATTACH ? AS other").bind(uri).execute(&mut *connection).await?;
    let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
    let key = super::utterances::put_run(&mut transaction, &run.name, &run.settings, &run.corpus).await?;
    for statement in COPY {
        sqlx::query(statement).bind(key).bind(run.key).execute(&mut *transaction).await?;
    }
    for (table, statement) in COPY_IF_THERE {
        if has_table(&mut *transaction, "other", table).await? {
            sqlx::query(statement).bind(key).bind(run.key).execute(&mut *transaction).await?;
        }
    }
    transaction.commit().await
}
