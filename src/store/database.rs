//! Opening the file, and what every query on it shares.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sqlx::migrate::Migrator;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{Executor, Sqlite, SqlitePool, Transaction};

use super::audio::AudioStore;
use crate::util::error::{Error, Result};
use crate::util::files::{self, Lock};
use crate::util::threads::blocking;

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

static MIGRATOR: Migrator = sqlx::migrate!();

/// Set by the first migration.
const APPLICATION_ID: i64 = 0x4D53_4852;

/// The formats after this one add only what their own runs use, so a file in it can be read without an upgrade.
const READABLE_AS_IT_IS: usize = 4;

/// Rows cross from SQLite's thread in batches: waking it for each row costs more than reading the row.
pub(super) const ROWS_AT_ONCE: usize = 1024;

/// Held while the file's format is brought up to date.
pub(super) const FORMAT_LOCK: &str = "format";

/// A file of runs, with their audio in a folder beside it.
pub struct Database {
    pub(super) pool: SqlitePool,
    pub(super) path: PathBuf,
}

impl Database {
    /// Opens the file, creating it or bringing its format up to date as needed. In a folder that
    /// cannot be written, it is opened for reading only.
    pub async fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        files::create_folder_of(path)?;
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
        let database = Self { pool, path: path.to_owned() };
        match database.migrate().await {
            Ok(()) => Ok(database),
            Err(error) => {
                database.close().await;
                Err(error)
            }
        }
    }

    /// As [`open`](Self::open), but leaves no empty database behind a misspelt name.
    pub async fn open_existing(path: impl AsRef<Path>) -> Result<Self> {
        Self::require_existing(path.as_ref())?;
        Self::open(path).await
    }

    pub(crate) fn require_existing(path: &Path) -> Result<()> {
        if path.exists() { Ok(()) } else { Err(Error::NoDatabase { path: path.into() }) }
    }

    /// The file as it is now, for reading only. No later write shows in it, so several queries agree.
    pub(crate) async fn snapshot(&self) -> Result<Self> {
        // One connection that stays inside one transaction, which its first read begins.
        let options = SqlitePoolOptions::new().max_connections(1).idle_timeout(None).max_lifetime(None);
        let options = options.after_connect(|connection, _| {
            Box::pin(async { connection.execute("BEGIN; SELECT count(*) FROM runs").await.map(drop) })
        });
        let pool = options.connect_with((*self.pool.connect_options()).clone()).await.within(self)?;
        Ok(Self { pool, path: self.path.clone() })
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

    async fn migrate(&self) -> Result<()> {
        if self.is_current().await? {
            return Ok(());
        }
        // sqlx takes no lock of its own on SQLite.
        let path = lock_folder(&self.path).join(FORMAT_LOCK);
        let _lock = blocking(move || Lock::wait_for(&path)).await?;
        let mut connection = self.pool.acquire().await.within(self)?;
        sqlx::query("PRAGMA journal_mode = WAL").execute(&mut *connection).await.within(self)?;
        MIGRATOR.run_direct(None, &mut *connection, false).await.map_err(sqlx::Error::from).within(self)
    }

    /// Refuses, before anything is written, a file that is not ours or is from a newer version.
    async fn is_current(&self) -> Result<bool> {
        let query = "SELECT application_id, (SELECT count(*) FROM sqlite_schema WHERE tbl_name != '_sqlx_migrations') FROM pragma_application_id";
        let (id, objects): (i64, i64) = sqlx::query_as(query).fetch_one(&self.pool).await.within(self)?;
        let path = self.path.display();
        match (id, objects) {
            (0, 0) => return Ok(false),
            (APPLICATION_ID, _) => {}
            _ => {
                return Err(Error::Database(format!(
                    "{path} is another program's database; name a different file with `Database::open`"
                )));
            }
        }
        let applied: Vec<i64> =
            sqlx::query_scalar("SELECT version FROM _sqlx_migrations").fetch_all(&self.pool).await.within(self)?;
        if let Some(version) = applied.iter().find(|&&version| !MIGRATOR.version_exists(version)) {
            return Err(Error::Database(format!(
                "{path} was written by a newer version of mishear (format {version}); upgrade mishear, or name a different file with `Database::open`"
            )));
        }
        let is_readable = applied.len() >= READABLE_AS_IT_IS;
        Ok(applied.len() == MIGRATOR.iter().count() || is_readable && is_in_a_read_only_folder(&self.path))
    }

    /// Takes the write lock at once: a read that turns into a write would ignore the busy timeout.
    pub(super) async fn begin_write(&self) -> sqlx::Result<Transaction<'static, Sqlite>> {
        self.pool.begin_with("BEGIN IMMEDIATE").await
    }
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

/// Names the file in a database error.
pub(super) trait Within<T> {
    fn within(self, database: &Database) -> Result<T>;
}

impl<T> Within<T> for sqlx::Result<T> {
    fn within(self, database: &Database) -> Result<T> {
        self.map_err(|cause| {
            let cause = match cause {
                sqlx::Error::Database(cause) => cause.message().to_owned(),
                sqlx::Error::Decode(cause) => cause.to_string(),
                cause => cause.to_string(),
            };
            Error::Database(format!("cannot use the database {}: {cause}", database.path.display()))
        })
    }
}
