//! Copies of the corpus files that cannot be written again from their rows alone.

use std::collections::HashMap;
use std::io::Write;

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::message;
use mishear_corpus::Spool;
use sha2::{Digest, Sha256};
use sqlx::SqliteConnection;

use super::database::{Database, Within};
use super::runs::Run;
use super::source::Source;

/// SQLite holds a whole value in memory.
const PIECE: usize = 1 << 20;

impl Database {
    /// The run's copies, by their hashes.
    pub(crate) async fn copies(&self, run: &Run) -> Result<HashMap<String, Spool>> {
        let (mut copies, folder) = (HashMap::new(), std::env::temp_dir());
        for sha256 in run.corpus.layout.copies() {
            let (mut file, mut hasher) = (Spool::writer(), Sha256::new());
            // One query for each piece, since sqlx would read thousands ahead.
            for piece in 0_i64.. {
                let query = sqlx::query_scalar("SELECT bytes FROM copies WHERE run = ? AND sha256 = ? AND piece = ?");
                let bytes =
                    query.bind(run.key).bind(sha256).bind(piece).fetch_optional(&self.pool).await.within(self)?;
                let Some::<Vec<u8>>(bytes) = bytes else { break };
                hasher.update(&bytes);
                file.write_all(&bytes).cannot("write in", &folder)?;
            }
            if hex::encode(hasher.finalize()) != sha256 {
                let (path, corpus) = (self.path.display(), &run.corpus.path);
                return Err(Error::Database(message!("the copy of {corpus} in {path} is damaged")));
            }
            copies.insert(sha256.to_owned(), Spool::of(file).cannot("write in", &folder)?);
        }
        Ok(copies)
    }
}

/// Stores the copies that the run lacks, and deletes those that its corpus no longer has.
pub(super) async fn put(connection: &mut SqliteConnection, run: i64, corpus: &Source) -> sqlx::Result<()> {
    let wanted = serde_json::json!(Vec::from_iter(corpus.layout.copies())).to_string();
    let delete = "DELETE FROM copies WHERE run = ? AND sha256 NOT IN (SELECT value FROM json_each(?))";
    sqlx::query(delete).bind(run).bind(wanted).execute(&mut *connection).await?;
    for (sha256, copy) in &corpus.copies {
        let stored = sqlx::query("SELECT 1 FROM copies WHERE run = ? AND sha256 = ?").bind(run).bind(sha256);
        if stored.fetch_optional(&mut *connection).await?.is_some() {
            continue;
        }
        for (piece, start) in (0_i64..).zip((0..copy.len()).step_by(PIECE)) {
            let insert = sqlx::query("INSERT INTO copies VALUES (?, ?, ?, ?)").bind(run).bind(sha256).bind(piece);
            insert.bind(copy.after(start).head(PIECE)?).execute(&mut *connection).await?;
        }
    }
    Ok(())
}
