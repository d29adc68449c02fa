//! The steps from one format of the file to the next, and the table that records which of them it has had.

use std::time::Instant;

use anyhow::{Result, anyhow, bail};
use rusqlite::{Connection, Transaction, TransactionBehavior};
use sha2::{Digest, Sha384};

use super::sql::Queries;

/// Each file of migrations/, with its description. A format's number is how many of them it has had.
const MIGRATIONS: [(&str, &str); 8] = [
    ("runs", include_str!("../../migrations/0001_runs.sql")),
    ("replies", include_str!("../../migrations/0002_replies.sql")),
    ("conditions", include_str!("../../migrations/0003_conditions.sql")),
    ("speech", include_str!("../../migrations/0004_speech.sql")),
    ("copies", include_str!("../../migrations/0005_copies.sql")),
    ("rows and updates", include_str!("../../migrations/0006_rows_and_updates.sql")),
    ("reply uses", include_str!("../../migrations/0007_reply_uses.sql")),
    ("tokens and alternatives", include_str!("../../migrations/0008_tokens_and_alternatives.sql")),
];

pub const NEWEST: i64 = MIGRATIONS.len() as i64;

/// The table is sqlx's, in name and layout, since the released files have it.
pub const HISTORY: &str = "_sqlx_migrations";
const HISTORY_COLUMNS: &str = "
    version BIGINT PRIMARY KEY,
    description TEXT NOT NULL,
    installed_on TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,
    success BOOLEAN NOT NULL,
    checksum BLOB NOT NULL,
    execution_time BIGINT NOT NULL
";

pub fn applied(connection: &Connection) -> Result<Vec<i64>> {
    if !connection.has_table("main", HISTORY)? {
        return Ok(Vec::new());
    }
    connection.column(&format!("SELECT version FROM {HISTORY}"), [])
}

/// Applies those that the file lacks, each whole or not at all.
pub fn apply(connection: &Connection) -> Result<()> {
    connection.execute_batch(&format!("CREATE TABLE IF NOT EXISTS {HISTORY} ({HISTORY_COLUMNS})"))?;
    for (version, (description, sql)) in (1_i64..).zip(MIGRATIONS) {
        let (checksum, start) = (Sha384::digest(sql).to_vec(), Instant::now());
        let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
        let is_same = format!("SELECT success AND checksum = ? FROM {HISTORY} WHERE version = ?");
        match transaction.column(&is_same, (&checksum, version))?.pop() {
            Some(true) => continue,
            Some(false) => bail!("migration {version} was previously applied but has been modified"),
            None => {}
        }
        transaction.execute_batch(sql).map_err(|cause| anyhow!("while executing migration {version}: {cause}"))?;
        let record = format!("INSERT INTO {HISTORY} VALUES (?, ?, CURRENT_TIMESTAMP, TRUE, ?, ?)");
        transaction.execute(&record, (version, description, checksum, start.elapsed().as_nanos() as i64))?;
        transaction.commit()?;
    }
    Ok(())
}
