//! Copying a run's rows from another database file.

use mishear_base::error::Result;
use rusqlite::{Connection, Transaction, TransactionBehavior, params_from_iter};

use super::database::Database;
use super::runs::Run;
use super::sql::Queries;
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

/// The number of those that come before the takes.
const BEFORE_TAKES: usize = 3;

macro_rules! copy_details {
    ($table:literal, $columns:literal) => {
        concat!(
            "INSERT INTO main.", $table, " SELECT u.key, d.voice, d.condition, ", $columns, " FROM other.", $table, " d
             JOIN other.utterances o ON o.key = d.utterance AND o.run = ?2
             JOIN main.utterances u ON (u.run, u.id, u.part) = (?1, o.id, o.part)
             WHERE NOT EXISTS
             (SELECT 1 FROM main.takes t WHERE (t.utterance, t.voice, t.condition) = (u.key, d.voice, d.condition))"
        )
    };
}

const COPY_DETAILS: [&str; 2] = [
    copy_details!("take_tokens", "first_byte, end_byte, word, logprob, start, end"),
    copy_details!("take_alternatives", "rank, d.text, score"),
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
        let (other, run) = (other.access.uri.clone(), run.clone());
        self.query_alone(move |connection| copy(connection, &other, &run)).await
    }

    /// The id and hash of each recording that could be read.
    pub(crate) async fn recordings(&self, run: &Run) -> Result<Vec<(String, String)>> {
        let query = "SELECT id, recording_sha256 FROM utterances WHERE run = ? AND recording_sha256 NOT NULL";
        self.rows_of(run, query).await
    }
}

fn copy(connection: &Connection, other_uri: &str, run: &Run) -> anyhow::Result<()> {
    // A connection that has not seen this file's tables since they were made would take the other file's for them.
    connection.column::<i64>("SELECT 1 FROM main.runs, main.shared_rows LIMIT 1", [])?;
    connection.execute("ATTACH ? AS other", [other_uri])?;
    let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    let keys = [super::utterances::put_run(&transaction, &run.name, &run.settings, &run.corpus)?, run.key];
    let mut statements = COPY.to_vec();
    for (table, statement) in COPY_IF_THERE {
        statements.extend(transaction.has_table("other", table)?.then_some(statement));
    }
    if !run.settings.details().is_none() {
        // They go with the takes that are new here, which are known only before those are copied.
        transaction.pragma_update(None, "defer_foreign_keys", true)?;
        statements.splice(BEFORE_TAKES..BEFORE_TAKES, COPY_DETAILS);
    }
    for statement in statements {
        let mut statement = transaction.prepare(statement)?;
        statement.execute(params_from_iter(keys.iter().take(statement.parameter_count())))?;
    }
    Ok(transaction.commit()?)
}
