//! The file's format. An older one is read as it is, and upgraded by the first write, which keeps a copy.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use mishear_base::Remedy::DatabaseOpen;
use mishear_base::error::{Error, FileContext, Result};
use mishear_base::files::{self, Lock};
use mishear_base::message;
use mishear_base::threads::blocking;
use sqlx::migrate::Migrator;
use sqlx::{Executor, Sqlite};

use super::database::{Database, FORMAT_LOCK, Within, lock_folder};

static MIGRATOR: Migrator = sqlx::migrate!();

/// Set by the first migration.
const APPLICATION_ID: i64 = 0x4D53_4852;

/// The first release's. Later formats only add tables, which a reader [asks for](has_table) before it uses them.
const READABLE_AS_IT_IS: i64 = 4;

/// A kept copy is called `FILE.format5.bak`.
const COPY_NAME: [&str; 2] = [".format", ".bak"];

impl Database {
    /// Makes the file fit to read. A blank one gets its tables only if `may_create`.
    pub(super) async fn make_readable(&self, may_create: bool) -> Result<()> {
        match self.format().await? {
            0 if !may_create => Err(Error::no_database(&self.path)),
            READABLE_AS_IT_IS.. => Ok(()),
            _ => self.upgrade().await,
        }
    }

    pub(super) async fn upgrade(&self) -> Result<()> {
        let newest = MIGRATOR.iter().map(|migration| migration.version).max().unwrap_or_default();
        if !self.is_current.load(Ordering::Relaxed) && self.format().await? < newest {
            // sqlx takes no lock of its own on SQLite.
            let path = lock_folder(&self.path).join(FORMAT_LOCK);
            let _lock = blocking(move || Lock::wait_for(&path)).await?;
            let format = self.format().await?;
            if (1..newest).contains(&format) {
                let (path, copy) = (self.path.display(), self.keep_copy(format).await?);
                tracing::info!(
                    "upgrading {path}; {} keeps it as it was, for older versions of mishear",
                    copy.display()
                );
            }
            let mut connection = self.pool.acquire().await.within(self)?;
            sqlx::query("PRAGMA journal_mode = WAL").execute(&mut *connection).await.within(self)?;
            MIGRATOR.run_direct(None, &mut *connection, false).await.map_err(sqlx::Error::from).within(self)?;
        }
        self.is_current.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// 0 for a blank file. Refuses one that is not ours or is from a newer version.
    async fn format(&self) -> Result<i64> {
        let query = "
            SELECT application_id, user_version != 0 OR EXISTS (SELECT 1 FROM sqlite_schema WHERE tbl_name != ?1),
                EXISTS (SELECT 1 FROM sqlite_schema WHERE tbl_name = ?1)
            FROM pragma_application_id, pragma_user_version";
        let mut transaction = self.pool.begin().await.within(self)?;
        let query = sqlx::query_as(query).bind("_sqlx_migrations");
        let (id, is_used, has_history): (i64, bool, bool) = query.fetch_one(&mut *transaction).await.within(self)?;
        let mut applied = Vec::<i64>::new();
        if has_history {
            let query = sqlx::query_scalar("SELECT version FROM _sqlx_migrations");
            applied = query.fetch_all(&mut *transaction).await.within(self)?;
        }
        transaction.commit().await.within(self)?;
        let path = self.path.display();
        let is_blank = id == 0 && !is_used && applied.is_empty();
        if id != APPLICATION_ID && !is_blank {
            return Err(Error::Database(message!(
                "{path} is another program's database; name a different file with {DatabaseOpen}"
            )));
        } else if let Some(version) = applied.iter().find(|&&version| !MIGRATOR.version_exists(version)) {
            return Err(Error::Database(message!(
                "{path} was written by a newer version of mishear (format {version}); upgrade mishear, or name a different file with {DatabaseOpen}"
            )));
        }
        Ok(applied.into_iter().max().unwrap_or(0))
    }

    /// It appears whole or not at all, with the file's own permissions, and takes no other file's place.
    async fn keep_copy(&self, format: i64) -> Result<PathBuf> {
        let [middle, end] = COPY_NAME;
        let (mut path, mut number) = (files::with_suffix(&self.path, &format!("{middle}{format}{end}")), 1);
        while path.symlink_metadata().is_ok() {
            number += 1;
            path = files::with_suffix(&self.path, &format!("{middle}{format}-{number}{end}"));
        }
        let (folder, prefix) = (files::folder_of(&path), files::draft_prefix(&path));
        files::remove_drafts(folder, &prefix);
        let draft = tempfile::Builder::new().prefix(&prefix).suffix(files::DRAFT_SUFFIX).tempfile_in(folder);
        let draft = draft.cannot("write", &path)?;
        let copy = sqlx::query("VACUUM INTO CAST(? AS TEXT)").bind(draft.path().as_os_str().as_encoded_bytes());
        copy.execute(&self.pool).await.within(self)?;
        let finish = || -> std::io::Result<()> {
            draft.as_file().set_permissions(self.path.metadata()?.permissions())?;
            draft.as_file().sync_all()?;
            draft.persist(&path)?;
            Ok(())
        };
        finish().cannot("write", &path)?;
        Ok(path)
    }

    /// The copies that upgrades have left beside the file.
    pub(super) fn kept_copies(&self) -> Vec<PathBuf> {
        let [middle, end] = COPY_NAME;
        let start = format!("{}{middle}", self.path.file_name().unwrap_or_default().display());
        let is_copy = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let number = name.strip_prefix(&start).and_then(|rest| rest.strip_suffix(end));
            number.is_some_and(|number| number.split('-').all(|part| part.parse::<u32>().is_ok()))
        };
        let entries = fs::read_dir(files::folder_of(&self.path)).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).filter(is_copy).collect()
    }
}

/// Whether the file, or the one that is attached as `schema`, is in a format that has this table.
pub(super) async fn has_table(
    file: impl Executor<'_, Database = Sqlite>,
    schema: &'static str,
    name: &str,
) -> sqlx::Result<bool> {
    let query = format!("SELECT EXISTS (SELECT 1 FROM {schema}.sqlite_schema WHERE name = ?)");
    sqlx::query_scalar(sqlx::AssertSqlSafe(query)).bind(name).fetch_one(file).await
}
