//! A run's rows: reading what is stored, and bringing it in line with a corpus.

use mishear_base::error::Result;
use mishear_base::http::private_folder;
use mishear_corpus::Utterance;
use rusqlite::Connection;
use rusqlite::types::Type;
use serde_json::json;
use sqlx::{QueryBuilder, SqliteConnection};

use super::database::{Database, LEFT, Within};
use super::direct::directly;
use super::runs::Run;
use super::shared_rows::{self, RowReader, RowWriter};
use super::source::Source;
use super::{speech_tags, staged};
use crate::run::RunSettings;

/// Rows in one statement, well inside SQLite's limit on parameters.
const BATCH: usize = 500;

/// Each takes a run's key, an id, a part, a voice and a condition. In the first, null stands for any.
const KEEP_AUDIO: &str = "
    INSERT OR IGNORE INTO speech SELECT run, audio_sha256 FROM utterances u JOIN takes ON utterance = u.key
    WHERE (run, id, part, voice, condition) = (?1, ?2, ?3, coalesce(?4, voice), coalesce(?5, condition))
    AND audio_sha256 NOT NULL";
const DISCARD: &str = "
    DELETE FROM takes WHERE utterance = (SELECT key FROM utterances WHERE (run, id, part) = (?1, ?2, ?3))
    AND voice = ?4 AND condition = ?5";

pub struct StoredUtterance {
    pub utterance: Utterance,
    pub recording_sha256: Option<String>,
    /// The voice and condition of each take, and of each failure.
    pub done: Vec<[String; 2]>,
    pub failed: Vec<[String; 2]>,
}

pub struct NewUtterance {
    pub utterance: Utterance,
    pub recording_sha256: Option<String>,
    /// Its only voice and condition, where the run draws one take for each utterance.
    pub drawn: Option<(Option<String>, String)>,
}

/// What one transaction does to a run. It is created if it is new.
pub struct Revision<'a, Rows> {
    pub name: &'a str,
    pub settings: &'a RunSettings,
    /// Each with the tag of its speech.
    pub voices: Vec<(&'a str, &'a str)>,
    pub corpus: Source,
    /// The ids and parts of utterances to delete first, with their takes.
    pub drop: &'a [(String, String)],
    /// The ids and parts of takes to delete too, with their voices and conditions.
    pub discard: Vec<[String; 4]>,
    /// Rows to add or overwrite.
    pub put: Rows,
    /// Whether the staged takes then join the run.
    pub adopts_staged: bool,
}

impl Database {
    /// In corpus order.
    pub(crate) async fn each_utterance(
        &self,
        run: &Run,
        mut visit: impl FnMut(StoredUtterance) -> Result<()>,
    ) -> Result<()> {
        let query = "
            SELECT fields, id, text, position, recording, recording_sha256,
                (SELECT json_group_array(json_array(voice, condition)) FROM takes WHERE utterance = u.key),
                (SELECT json_group_array(json_array(voice, condition)) FROM failures WHERE utterance = u.key), part,
                drawn_condition IS ?2
            FROM utterances u WHERE run = ?1 ORDER BY position, part";
        let read = |connection: &Connection| {
            let (mut statement, mut reader) = (connection.prepare(query)?, RowReader::new(run.key));
            let mut rows = statement.query((run.key, LEFT))?;
            while let Some(row) = rows.next()? {
                let names = |index: usize| {
                    serde_json::from_str(row.get_ref(index)?.as_str()?)
                        .map_err(|cause| rusqlite::Error::FromSqlConversionFailure(index, Type::Text, cause.into()))
                };
                let utterance = Utterance {
                    fields: reader.fields(connection, row)?,
                    id: row.get(1)?,
                    text: row.get(2)?,
                    position: row.get(3)?,
                    recording: row.get(4)?,
                    part: row.get(8)?,
                    transcript: None,
                    fault: None,
                    is_left: row.get(9)?,
                };
                let stored =
                    StoredUtterance { utterance, recording_sha256: row.get(5)?, done: names(6)?, failed: names(7)? };
                if let Err(error) = visit(stored) {
                    return Ok(Err(error));
                }
            }
            Ok(Ok(()))
        };
        directly(&mut *self.pool.acquire().await.within(self)?, read).await.within(self)?
    }

    /// The number of texts that are left as written.
    pub(crate) async fn count_left(&self, run: &Run) -> Result<u64> {
        if run.corpus.layout.leave.is_none() {
            return Ok(0);
        }
        let query = "SELECT count(*) FROM utterances WHERE run = ? AND drawn_condition = ? AND text != ''";
        sqlx::query_scalar(query).bind(run.key).bind(LEFT).fetch_one(&self.pool).await.within(self)
    }

    pub(crate) async fn revise<Rows>(&self, revision: Revision<'_, Rows>) -> Result<Run>
    where
        Rows: Iterator<Item = Result<NewUtterance>>,
    {
        let Revision { name, settings, voices, corpus, drop, discard, mut put, adopts_staged } = revision;
        let work = async {
            let mut transaction = self.begin_write().await?;
            let run = put_run(&mut transaction, name, settings, &corpus).await?;
            for (voice, tag) in voices {
                speech_tags::put(&mut transaction, run, voice, tag).await?;
                sqlx::query("INSERT OR IGNORE INTO voices VALUES (?, ?)")
                    .bind(run)
                    .bind(voice)
                    .execute(&mut *transaction)
                    .await?;
            }
            // The run holds on to the audio of deleted takes, until its update has ended and may have used it again.
            for [id, part, voice, condition] in &discard {
                for statement in [KEEP_AUDIO, DISCARD] {
                    let query = sqlx::query(statement).bind(run).bind(id).bind(part).bind(voice).bind(condition);
                    query.execute(&mut *transaction).await?;
                }
            }
            for (id, part) in drop {
                let any = None::<&str>;
                sqlx::query(KEEP_AUDIO)
                    .bind(run)
                    .bind(id)
                    .bind(part)
                    .bind(any)
                    .bind(any)
                    .execute(&mut *transaction)
                    .await?;
                sqlx::query("DELETE FROM utterances WHERE run = ? AND id = ? AND part = ?")
                    .bind(run)
                    .bind(id)
                    .bind(part)
                    .execute(&mut *transaction)
                    .await?;
            }
            if !drop.is_empty() {
                shared_rows::remove_unused(&mut transaction, run).await?;
            }
            let mut rows = RowWriter::new(run);
            loop {
                let batch: Result<Vec<_>> = put.by_ref().take(BATCH).collect();
                let batch = batch.map_err(|cause| sqlx::Error::Decode(cause.into()))?;
                if batch.is_empty() {
                    break;
                }
                directly(&mut transaction, |direct| rows.put(direct, batch.iter().map(|new| &new.utterance))).await?;
                put_rows(&mut transaction, run, batch).await?;
            }
            if adopts_staged {
                directly(&mut transaction, |direct| staged::adopt(direct, run)).await?;
            }
            transaction.commit().await
        };
        work.await.within(self)?;
        self.run(Some(name)).await
    }
}

/// Creates the run or notes its settings and corpus anew, and returns its key.
pub(super) async fn put_run(
    connection: &mut SqliteConnection,
    name: &str,
    settings: &RunSettings,
    corpus: &Source,
) -> sqlx::Result<i64> {
    // Only the path that is about to be forgotten tells which folder an older release's failures name.
    let earlier = sqlx::query_as("SELECT key, corpus ->> 'path' FROM runs WHERE name = ?").bind(name);
    if let Some::<(i64, String)>((run, path)) = earlier.fetch_optional(&mut *connection).await?
        && let Some(folder) = private_folder(&path)
    {
        let query = "
            UPDATE failures SET reason = replace(reason, ?, '')
            WHERE ? = (SELECT run FROM utterances WHERE key = utterance)";
        sqlx::query(query).bind(folder).bind(run).execute(&mut *connection).await?;
    }
    let query = "
        INSERT INTO runs (name, settings, corpus) VALUES (?, ?, ?)
        ON CONFLICT (name) DO UPDATE SET settings = excluded.settings, corpus = excluded.corpus RETURNING key";
    let run = sqlx::query_scalar(query)
        .bind(name)
        .bind(settings.to_json().to_string())
        .bind(json!(corpus).to_string())
        .fetch_one(&mut *connection)
        .await?;
    super::copies::put(connection, run, corpus).await?;
    for condition in &settings.conditions {
        sqlx::query("INSERT OR IGNORE INTO conditions VALUES (?, ?)")
            .bind(run)
            .bind(condition)
            .execute(&mut *connection)
            .await?;
    }
    Ok(run)
}

async fn put_rows(connection: &mut SqliteConnection, run: i64, rows: Vec<NewUtterance>) -> sqlx::Result<()> {
    let mut query = QueryBuilder::new(
        "INSERT INTO utterances (run, id, part, position, text, fields, recording, recording_sha256, drawn_voice, drawn_condition) ",
    );
    query.push_values(rows, |mut values, NewUtterance { utterance: row, recording_sha256, drawn }| {
        let (voice, condition) = if row.is_left { Some((None, LEFT.into())) } else { drawn }.unzip();
        let fields = shared_rows::own_fields(&row).to_owned();
        values
            .push_bind(run)
            .push_bind(row.id)
            .push_bind(row.part)
            .push_bind(row.position as i64)
            .push_bind(row.text)
            .push_bind(fields);
        values.push_bind(row.recording).push_bind(recording_sha256).push_bind(voice.flatten()).push_bind(condition);
    });
    query.push(
        " ON CONFLICT (run, id, part) DO UPDATE SET position = excluded.position, fields = excluded.fields,
            recording = excluded.recording, recording_sha256 = excluded.recording_sha256,
            drawn_voice = excluded.drawn_voice, drawn_condition = excluded.drawn_condition",
    );
    query.build().execute(connection).await.map(drop)
}
