//! Deleting a run, so that none of its text stays in the file, in its log or in the copy that an upgrade kept.

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::threads::blocking;
use sqlx::{Connection, Executor, SqliteConnection};

use super::database::{Database, Within};
use super::runs::Run;

impl Database {
    /// Deletes a run and the audio that only it used, and gives the bytes of that audio. The file's format stays as it is.
    pub(crate) async fn delete_run(&self, run: &Run) -> Result<u64> {
        // A run that is going may have found a clip that it has not yet recorded.
        let _locks = Self::lock_all(&self.path)?;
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
        let mut connection = self.pool.acquire().await.within(self)?.detach();
        // A write that changes nothing, so that the log has something for a reader to hold back.
        let is_free = after_writing(&mut connection, "PRAGMA user_version = 0").await;
        if connection.close().await.and(is_free).within(self)? {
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
        let mut connection = self.pool.acquire().await.within(self)?.detach();
        let erased = erase(&mut connection, run.key).await;
        connection.close().await.and(erased).within(self)
    }

    /// Writes the file anew, since free pages and the gaps in full ones hold what any earlier write replaced.
    async fn compact(&self, run: &Run) -> Result<()> {
        let mut connection = self.pool.acquire().await.within(self)?.detach();
        let compacted = after_writing(&mut connection, "VACUUM").await;
        match connection.close().await.and(compacted).within(self) {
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

async fn erase(connection: &mut SqliteConnection, run: i64) -> sqlx::Result<()> {
    connection.execute("PRAGMA secure_delete = ON").await?;
    let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
    super::replies::remove_of_run(&mut transaction, run).await?;
    sqlx::query("DELETE FROM runs WHERE key = ?").bind(run).execute(&mut *transaction).await?;
    transaction.commit().await
}

/// Returns whether the log could be emptied after `statement`.
async fn after_writing(connection: &mut SqliteConnection, statement: &'static str) -> sqlx::Result<bool> {
    connection.execute(statement).await?;
    connection.execute("PRAGMA busy_timeout = 5000").await?;
    let is_busy: bool = sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(connection).await?;
    Ok(!is_busy)
}
