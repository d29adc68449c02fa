//! A run's rows: reading what is stored, and bringing it in line with a corpus.

use mishear_base::error::Result;
use mishear_base::http::private_folder;
use mishear_corpus::Utterance;
use rusqlite::types::Null;
use rusqlite::{Connection, OptionalExtension};
use serde_json::json;

use super::corpus_file::CorpusFile;
use super::database::{Database, LEFT, Within};
use super::runs::Run;
use super::shared_rows::{self, RowReader, RowWriter};
use super::sql::Queries;
use super::{speech_tags, staged};
use crate::run::RunSettings;

/// The rows that are stored before other tasks get a turn.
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
    /// Its only voice and condition, where the run draws them.
    pub drawn: [Option<String>; 2],
}

/// What one transaction does to a run. It is created if it is new.
pub struct Revision<'a, Rows> {
    pub name: &'a str,
    pub settings: &'a RunSettings,
    /// Each with the tag of its speech.
    pub voices: Vec<(&'a str, &'a str)>,
    pub corpus: CorpusFile,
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
        let mut read = |connection: &Connection| {
            let (mut statement, mut reader) = (connection.prepare(query)?, RowReader::new(run.key));
            let mut rows = statement.query((run.key, LEFT))?;
            while let Some(row) = rows.next()? {
                let names = |index: usize| anyhow::Ok(serde_json::from_str(row.get_ref(index)?.as_str()?)?);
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
                visit(StoredUtterance {
                    utterance,
                    recording_sha256: row.get(5)?,
                    done: names(6)?,
                    failed: names(7)?,
                })?;
            }
            anyhow::Ok(())
        };
        let connection = self.pool.lease().await.within(self)?;
        read(&connection).within(self)
    }

    /// The number of texts that are left as written.
    pub(crate) async fn count_left(&self, run: &Run) -> Result<u64> {
        if !run.corpus.layout.may_leave() {
            return Ok(0);
        }
        let query = "SELECT count(*) FROM utterances WHERE run = ? AND drawn_condition = ? AND text != ''";
        let key = run.key;
        self.query(move |connection| connection.value(query, (key, LEFT))).await
    }

    /// Some thousands of its texts, from all over its corpus.
    pub(crate) async fn some_texts(&self, run: &Run) -> Result<Vec<String>> {
        let query = "
            SELECT substr(text, 1, 200) FROM utterances
            WHERE run = ?1 AND position % (SELECT 1 + count(*) / 2000 FROM utterances WHERE run = ?1) = 0
            ORDER BY position, part";
        self.texts_of(run, query).await
    }

    pub(crate) async fn revise<Rows>(&self, revision: Revision<'_, Rows>) -> Result<Run>
    where
        Rows: Iterator<Item = Result<NewUtterance>>,
    {
        let Revision { name, settings, voices, corpus, drop, discard, mut put, adopts_staged } = revision;
        let work = async {
            let transaction = self.begin_write().await?;
            let run = put_run(&transaction, name, settings, &corpus)?;
            for (voice, tag) in voices {
                speech_tags::put(&transaction, run, voice, tag)?;
                transaction.execute("INSERT OR IGNORE INTO voices VALUES (?, ?)", (run, voice))?;
            }
            delete(&transaction, run, &discard, drop)?;
            let mut rows = RowWriter::new(run);
            while let batch = put.by_ref().take(BATCH).collect::<Result<Vec<_>>>()?
                && !batch.is_empty()
            {
                rows.put(&transaction, batch.iter().map(|new| &new.utterance))?;
                put_rows(&transaction, run, batch)?;
                tokio::task::yield_now().await;
            }
            if adopts_staged {
                staged::adopt(&transaction, run)?;
            }
            transaction.commit().await
        };
        work.await.within(self)?;
        self.run(Some(name)).await
    }
}

/// Creates the run or notes its settings and corpus anew, and returns its key.
pub(super) fn put_run(
    connection: &Connection,
    name: &str,
    settings: &RunSettings,
    corpus: &CorpusFile,
) -> anyhow::Result<i64> {
    // Only the path that is about to be forgotten tells which folder an older release's failures name.
    let earlier =
        connection.query_one("SELECT key, corpus ->> 'path' FROM runs WHERE name = ?", [name], |row| row.try_into());
    if let Some::<(i64, String)>((run, path)) = earlier.optional()?
        && let Some(folder) = private_folder(&path)
    {
        let query = "
            UPDATE failures SET reason = replace(reason, ?, '')
            WHERE ? = (SELECT run FROM utterances WHERE key = utterance)";
        connection.execute(query, (folder, run))?;
    }
    let query = "
        INSERT INTO runs (name, settings, corpus) VALUES (?, ?, ?)
        ON CONFLICT (name) DO UPDATE SET settings = excluded.settings, corpus = excluded.corpus RETURNING key";
    let run = connection.value(query, (name, settings.to_json().to_string(), json!(corpus).to_string()))?;
    super::copies::put(connection, run, corpus)?;
    for condition in &settings.conditions {
        connection.execute("INSERT OR IGNORE INTO conditions VALUES (?, ?)", (run, condition))?;
    }
    Ok(run)
}

/// The run holds on to the audio of deleted takes, until its update has ended and may have used it again.
fn delete(
    connection: &Connection,
    run: i64,
    takes: &[[String; 4]],
    utterances: &[(String, String)],
) -> rusqlite::Result<()> {
    let (mut keep_audio, mut discard) = (connection.prepare(KEEP_AUDIO)?, connection.prepare(DISCARD)?);
    for [id, part, voice, condition] in takes {
        keep_audio.execute((run, id, part, voice, condition))?;
        discard.execute((run, id, part, voice, condition))?;
    }
    let mut drop = connection.prepare("DELETE FROM utterances WHERE run = ? AND id = ? AND part = ?")?;
    for (id, part) in utterances {
        keep_audio.execute((run, id, part, Null, Null))?;
        drop.execute((run, id, part))?;
    }
    if utterances.is_empty() { Ok(()) } else { shared_rows::remove_unused(connection, run) }
}

fn put_rows(connection: &Connection, run: i64, rows: Vec<NewUtterance>) -> rusqlite::Result<()> {
    let mut put = connection.prepare_cached(
        "INSERT INTO utterances (run, id, part, position, text, fields, recording, recording_sha256, drawn_voice, drawn_condition)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT (run, id, part) DO UPDATE SET position = excluded.position, fields = excluded.fields,
            recording = excluded.recording, recording_sha256 = excluded.recording_sha256,
            drawn_voice = excluded.drawn_voice, drawn_condition = excluded.drawn_condition",
    )?;
    for NewUtterance { utterance: row, recording_sha256, drawn } in rows {
        let [voice, condition] = if row.is_left { [None, Some(LEFT.into())] } else { drawn };
        let (Utterance { id, part, position, text, recording, .. }, fields) = (&row, shared_rows::own_fields(&row));
        put.execute((run, id, part, position, text, fields, recording, recording_sha256, voice, condition))?;
    }
    Ok(())
}
