//! Copies of the corpus files that cannot be written again from their rows alone.

use rusqlite::Connection;
use std::collections::HashMap;
use std::io::Write;

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::message;
use mishear_corpus::Spool;
use sha2::{Digest, Sha256};

use super::corpus_file::CorpusFile;
use super::database::Database;
use super::runs::Run;
use super::sql::Queries;

/// SQLite holds a whole value in memory.
const PIECE: usize = 1 << 20;

impl Database {
    /// The run's copies, by their hashes.
    pub(crate) async fn copies(&self, run: &Run) -> Result<HashMap<String, Spool>> {
        let (mut copies, folder) = (HashMap::new(), std::env::temp_dir());
        for sha256 in run.corpus.layout.copies() {
            let (key, wanted, temporary) = (run.key, sha256.to_owned(), folder.clone());
            let read = move |connection: &Connection| {
                let (mut file, mut hasher) = (Spool::writer(), Sha256::new());
                let mut select =
                    connection.prepare("SELECT bytes FROM copies WHERE run = ? AND sha256 = ? ORDER BY piece")?;
                let mut pieces = select.query((key, wanted))?;
                while let Some(piece) = pieces.next()? {
                    let bytes = piece.get_ref(0)?.as_bytes()?;
                    hasher.update(bytes);
                    file.write_all(bytes).cannot("write in", &temporary)?;
                }
                Ok((file, hex::encode(hasher.finalize())))
            };
            let (file, found) = self.query(read).await?;
            if found != sha256 {
                let (path, corpus) = (self.path.display(), &run.corpus.path);
                return Err(Error::Database(message!("the copy of {corpus} in {path} is damaged")));
            }
            copies.insert(sha256.to_owned(), Spool::of(file).cannot("write in", &folder)?);
        }
        Ok(copies)
    }
}

/// Stores the copies that the run lacks, and deletes those that its corpus no longer has.
pub(super) fn put(connection: &Connection, run: i64, corpus: &CorpusFile) -> anyhow::Result<()> {
    let wanted = serde_json::json!(Vec::from_iter(corpus.layout.copies())).to_string();
    let delete = "DELETE FROM copies WHERE run = ? AND sha256 NOT IN (SELECT value FROM json_each(?))";
    connection.execute(delete, (run, wanted))?;
    for (sha256, copy) in &corpus.copies {
        if connection.value("SELECT EXISTS (SELECT 1 FROM copies WHERE run = ? AND sha256 = ?)", (run, sha256))? {
            continue;
        }
        for (piece, start) in (0_i64..).zip((0..copy.len()).step_by(PIECE)) {
            let bytes = copy.after(start).head(PIECE)?;
            connection.execute("INSERT INTO copies VALUES (?, ?, ?, ?)", (run, sha256, piece, bytes))?;
        }
    }
    Ok(())
}
