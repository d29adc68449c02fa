//! Deleting a run, so that none of its text stays in the file, in its log or in the copy that an upgrade kept.

use std::time::Duration;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::threads::blocking;
use rusqlite::{Connection, Transaction, TransactionBehavior};

use super::database::Database;
use super::runs::Run;
use super::sql::Queries;

impl Database {
    /// Deletes a run and the audio that only it used, and gives the bytes of that audio. The file's format stays as it is.
    pub(crate) async fn delete_run(&self, run: &Run) -> Result<u64> {
        // A run that is going may have found a clip that it has not yet recorded.
        let _lock = Self::lock_all(&self.path)?;
        self.require_no_reader().await?;
        // The copies first: after an error there, the same call can be repeated.
        for path in self.kept_copies() {
            let copy = Self::open_existing(path).await?;
            let erased = copy.erase_namesake(run).await;
            copy.closing(erased).await?;
        }
        let (clips, audio_store) = (self.own_clips(run).await?, self.audio_store());
        self.erase(run).await?;
        let bytes = blocking(move || audio_store.remove(&clips)).await?;
        self.compact(run).await.map(|()| bytes)
    }

    /// For as long as it reads, a reader keeps the file as it was, with the run in it.
    async fn require_no_reader(&self) -> Result<()> {
        // A write that changes nothing, so that the log has something for a reader to hold back.
        if self.query_alone(|connection| after_writing(connection, "PRAGMA user_version = 0")).await? {
            return Ok(());
        }
        Err(Error::Conflict(message!("another process is reading {}; wait for it, or stop it", self.path.display())))
    }

    async fn erase_namesake(&self, run: &Run) -> Result<()> {
        match self.find_run(&run.name).await? {
            Some(same) if same.created_at == run.created_at => {
                self.erase(&same).await?;
                self.compact(&same).await
            }
            _ => Ok(()),
        }
    }

    async fn erase(&self, run: &Run) -> Result<()> {
        let key = run.key;
        self.query_alone(move |connection| erase(connection, key)).await
    }

    /// Writes the file anew, since free pages and the gaps in full ones hold what any earlier write replaced.
    async fn compact(&self, run: &Run) -> Result<()> {
        match self.query_alone(|connection| after_writing(connection, "VACUUM")).await {
            Ok(true) => Ok(()),
            Ok(false) => {
                let path = self.path.display();
                tracing::warn!(
                    "another process has begun to read {path}; the run's last traces go when it closes the file"
                );
                Ok(())
            }
            Err(cause) => Err(Error::Database(message!(
                "the run {:?} is removed, but its text may stay in the file until SQLite's VACUUM is run: {cause}",
                run.name
            ))),
        }
    }
}

fn erase(connection: &Connection, run: i64) -> anyhow::Result<()> {
    connection.pragma_update(None, "secure_delete", true)?;
    let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    super::replies::remove_of_run(&transaction, run)?;
    transaction.execute("DELETE FROM runs WHERE key = ?", [run])?;
    Ok(transaction.commit()?)
}

/// Returns whether the log could be emptied after `statement`.
fn after_writing(connection: &Connection, statement: &str) -> anyhow::Result<bool> {
    connection.execute_batch(statement)?;
    connection.busy_timeout(Duration::from_secs(5))?;
    let is_busy: bool = connection.value("PRAGMA wal_checkpoint(TRUNCATE)", [])?;
    Ok(!is_busy)
}
