//! Opening the file, and what every query on it shares.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use mishear_base::Remedy::DatabaseOpen;
use mishear_base::error::{Error, Result};
use mishear_base::files;
use mishear_base::message;
use rusqlite::Connection;

use super::audio::AudioStore;
use super::connection::Access;
use super::pool::{Lease, Pool};
use super::sql::Queries;

/// A query on each take that the run `?1` calls for: `u`, `v` and `c`, with its `t` or `f` if it has one.
macro_rules! over_takes {
    ($select:literal, $rest:literal) => {
        concat!(
            $select,
            " FROM utterances u
            LEFT JOIN voices v ON v.run = u.run AND u.recording IS NULL AND v.name = coalesce(u.drawn_voice, v.name)
            CROSS JOIN conditions c ON c.run = u.run AND c.name = coalesce(u.drawn_condition, c.name)
            LEFT JOIN takes t ON t.utterance = u.key AND t.voice = coalesce(v.name, '') AND t.condition = c.name
            LEFT JOIN failures f ON f.utterance = u.key AND f.voice = coalesce(v.name, '') AND f.condition = c.name
            WHERE u.run = ?1 ",
            $rest
        )
    };
}
pub(super) use over_takes;

/// The `drawn_condition` of a text that is left as written. No condition has this name, so the text has no take.
pub(super) const LEFT: &str = "";

/// A file of runs, with their audio in a folder beside it.
pub struct Database {
    pub(super) pool: Arc<Pool>,
    pub(super) access: Access,
    pub(super) path: PathBuf,
    /// Whether it is known to be in the newest format.
    pub(super) is_current: AtomicBool,
}

impl Database {
    /// Opens the file, or creates it. In a folder that cannot be written, it is opened for reading only.
    ///
    /// An older release's file is read as it is. The first write upgrades it, and keeps a copy beside it.
    pub async fn open(path: impl AsRef<Path>) -> Result<Self> {
        files::create_folder_of(path.as_ref())?;
        Self::connect(path.as_ref(), true).await
    }

    /// As [`open`](Self::open), but leaves no empty database behind a misspelt name.
    pub async fn open_existing(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path.exists() { Self::connect(path, false).await } else { Err(Error::no_database(path)) }
    }

    /// `None` if there is no file, or a blank one.
    pub(crate) async fn open_if_made(path: &Path) -> Result<Option<Self>> {
        match Self::open_existing(path).await {
            Err(Error::NoDatabase { .. }) => Ok(None),
            opened => opened.map(Some),
        }
    }

    async fn connect(path: &Path, may_create: bool) -> Result<Self> {
        require_plain_file(path)?;
        let access = Access::to(path).map_err(|cause| unusable(path, cause.into()))?;
        let pool = Pool::new(4, {
            let access = access.clone();
            move || access.open()
        });
        let database = Self { pool, access, path: path.to_owned(), is_current: false.into() };
        match database.make_readable(may_create).await {
            Ok(()) => Ok(database),
            Err(error) => {
                database.close().await;
                Err(error)
            }
        }
    }

    /// The file as it is now, for reading only. No later write shows in it, so several queries agree.
    pub(crate) async fn snapshot(&self) -> Result<Self> {
        // One connection that stays inside one transaction, which its first read begins.
        let access = self.access.clone();
        let pool = Pool::new(1, move || {
            let connection = access.open()?;
            connection.execute_batch("BEGIN")?;
            connection.value::<i64>("SELECT count(*) FROM runs", [])?;
            Ok(connection)
        });
        pool.lease().await.within(self)?;
        Ok(Self { pool, access: self.access.clone(), path: self.path.clone(), is_current: false.into() })
    }

    /// Closes it, and passes on what was read from it.
    pub(crate) async fn closing<T>(self, result: T) -> T {
        self.close().await;
        result
    }

    /// Closes the file, leaving all its data in that one file.
    pub async fn close(self) {
        self.pool.close().await;
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn audio_store(&self) -> AudioStore {
        Self::audio_store_beside(&self.path)
    }

    pub(crate) fn audio_store_beside(path: &Path) -> AudioStore {
        AudioStore::new(files::with_suffix(path, ".audio"))
    }

    /// Does `work` with a connection, on a thread that may block.
    pub(super) async fn query<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T> {
        Ok(self.pool.lease().await.within(self)?.run(work).await.within(self)?.1)
    }

    /// As [`query`](Self::query), for work that leaves the connection unfit for another query.
    pub(super) async fn query_alone<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T> {
        Ok(self.pool.lease().await.within(self)?.single_use().run(work).await.within(self)?.1)
    }

    /// Upgrades an older file first.
    pub(super) async fn begin_write(&self) -> anyhow::Result<Lease> {
        self.upgrade().await?;
        self.pool.lease().await?.begin_write().await
    }

    /// Does `work` in one transaction. It runs on this thread, so it can borrow, and has the write lock, so it need not wait.
    pub(super) async fn write<T>(&self, work: impl FnOnce(&Connection) -> anyhow::Result<T>) -> Result<T> {
        let transaction = self.begin_write().await.within(self)?;
        let value = work(&transaction).within(self)?;
        transaction.commit().await.within(self)?;
        Ok(value)
    }
}

/// Refuses what SQLite would write to though it is no database: a device, or a file of one byte, which it takes for empty.
fn require_plain_file(path: &Path) -> Result<()> {
    if path.metadata().is_ok_and(|file| !file.is_file() || file.len() == 1) {
        let path = path.display();
        return Err(Error::Database(message!("{path} is not a database; name a different file with {DatabaseOpen}")));
    }
    Ok(())
}

pub(super) fn lock_folder(database: &Path) -> PathBuf {
    files::with_suffix(database, ".audio").join("locks")
}

/// Names the file in a database error. One of our own errors comes out as it went in.
pub(super) trait Within<T> {
    fn within(self, database: &Database) -> Result<T>;
}

impl<T> Within<T> for anyhow::Result<T> {
    fn within(self, database: &Database) -> Result<T> {
        self.map_err(|cause| cause.downcast().unwrap_or_else(|cause| unusable(&database.path, cause)))
    }
}

fn unusable(path: &Path, cause: anyhow::Error) -> Error {
    let cause = match cause.downcast_ref() {
        // Without the whole statement.
        Some(rusqlite::Error::SqlInputError { msg, .. }) => msg.clone(),
        _ => cause.to_string(),
    };
    Error::Database(message!("cannot use the database {}: {cause}", path.display()))
}
