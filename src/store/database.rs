//! Opening the file, and what every query on it shares.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use mishear_base::Remedy::DatabaseOpen;
use mishear_base::error::{Error, Result};
use mishear_base::files;
use mishear_base::message;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{Executor, Sqlite, SqlitePool, Transaction};

use super::audio::AudioStore;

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

/// Rows cross from SQLite's thread in batches: waking it for each row costs more than reading the row.
pub(super) const ROWS_AT_ONCE: usize = 1024;

/// Held while the file's format is brought up to date.
pub(super) const FORMAT_LOCK: &str = "format";

/// A file of runs, with their audio in a folder beside it.
pub struct Database {
    pub(super) pool: SqlitePool,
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
        let read_only = is_in_a_read_only_folder(path);
        let options = SqliteConnectOptions::new()
            // A bare `:memory:` or `file:…` would not be taken for a file's name.
            .filename(Path::new(".").join(path))
            .create_if_missing(!read_only)
            .read_only(read_only)
            .immutable(is_immutable(path))
            .row_buffer_size(ROWS_AT_ONCE)
            // In kilobytes. Ids that are hashes go all over their index.
            .pragma("cache_size", "-8192")
            .synchronous(SqliteSynchronous::Normal)
            .busy_timeout(Duration::from_secs(120));
        let pool = SqlitePoolOptions::new().max_connections(4).connect_lazy_with(options);
        let database = Self { pool, path: path.to_owned(), is_current: false.into() };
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
        let options = SqlitePoolOptions::new().max_connections(1).idle_timeout(None).max_lifetime(None);
        let options = options.after_connect(|connection, _| {
            Box::pin(async { connection.execute("BEGIN; SELECT count(*) FROM runs").await.map(drop) })
        });
        let pool = options.connect_with((*self.pool.connect_options()).clone()).await.within(self)?;
        Ok(Self { pool, path: self.path.clone(), is_current: false.into() })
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

    /// Upgrades an older file, and takes the write lock at once: a read that turns into a write would ignore the busy timeout.
    pub(super) async fn begin_write(&self) -> sqlx::Result<Transaction<'static, Sqlite>> {
        self.upgrade().await.map_err(|cause| sqlx::Error::Decode(cause.into()))?;
        self.pool.begin_with("BEGIN IMMEDIATE").await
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

fn is_in_a_read_only_folder(path: &Path) -> bool {
    let probe = |path: PathBuf| tempfile::tempfile_in(files::folder_of(&path)).map(drop);
    let is_refusal =
        |cause: std::io::Error| matches!(cause.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem);
    path.canonicalize().is_ok_and(|path| probe(path).is_err_and(is_refusal))
}

/// To read a file, SQLite needs its log's index beside it, or a promise that the file will not change. That is
/// given only where the index is absent and cannot be made, and the log holds nothing.
pub(super) fn is_immutable(path: &Path) -> bool {
    let beside = |suffix| path.canonicalize().and_then(|path| files::with_suffix(&path, suffix).metadata());
    is_in_a_read_only_folder(path) && beside("-shm").is_err() && !beside("-wal").is_ok_and(|log| log.len() > 0)
}

/// Names the file in a database error. One of our own errors, which travels as `Decode`, comes out as it went in.
pub(super) trait Within<T> {
    fn within(self, database: &Database) -> Result<T>;
}

impl<T> Within<T> for sqlx::Result<T> {
    fn within(self, database: &Database) -> Result<T> {
        self.map_err(|cause| {
            let cause = match cause {
                sqlx::Error::Database(cause) => cause.message().to_owned(),
                sqlx::Error::Decode(cause) => match cause.downcast::<Error>() {
                    Ok(ours) => return *ours,
                    Err(cause) => cause.to_string(),
                },
                cause => cause.to_string(),
            };
            Error::Database(message!("cannot use the database {}: {cause}", database.path.display()))
        })
    }
}
