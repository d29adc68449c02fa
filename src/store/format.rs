//! The file's format. An older one is read as it is, and upgraded by the first write, which keeps a copy.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use mishear_base::Remedy::DatabaseOpen;
use mishear_base::error::{Error, FileContext, Result};
use mishear_base::files::{self, Lock};
use mishear_base::message;
use mishear_base::threads::blocking;
use rusqlite::Connection;

use super::database::{Database, lock_folder};
use super::migrations::{self, HISTORY, NEWEST};

/// Held while the file's format is brought up to date.
const FORMAT_LOCK: &str = "format";

/// Set by the first migration.
const APPLICATION_ID: i64 = 0x4D53_4852;

/// The first release's. Later formats only add tables, which a reader [asks for](super::sql::Queries::has_table) before it uses them.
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
        if !self.is_current.load(Ordering::Relaxed) && self.format().await? < NEWEST {
            let path = lock_folder(&self.path).join(FORMAT_LOCK);
            let _lock = blocking(move || Lock::wait_for(&path)).await?;
            let format = self.format().await?;
            if (1..NEWEST).contains(&format) {
                let (path, copy) = (self.path.display(), self.keep_copy(format).await?);
                tracing::info!(
                    "upgrading {path}; {} keeps it as it was, for older versions of mishear",
                    copy.display()
                );
            }
            self.query(|connection| {
                connection.pragma_update(None, "journal_mode", "WAL")?;
                migrations::apply(connection)
            })
            .await?;
        }
        self.is_current.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// 0 for a blank file. Refuses one that is not ours or is from a newer version.
    async fn format(&self) -> Result<i64> {
        let query = "
            SELECT application_id, user_version != 0 OR EXISTS (SELECT 1 FROM sqlite_schema WHERE tbl_name != ?)
            FROM pragma_application_id, pragma_user_version";
        let read = |connection: &Connection| {
            let transaction = connection.unchecked_transaction()?;
            let marks: (i64, bool) = transaction.query_one(query, [HISTORY], |row| row.try_into())?;
            Ok((marks, migrations::applied(&transaction)?))
        };
        let ((id, is_used), applied) = self.query(read).await?;
        let path = self.path.display();
        let is_blank = id == 0 && !is_used && applied.is_empty();
        if id != APPLICATION_ID && !is_blank {
            return Err(Error::Database(message!(
                "{path} is another program's database; name a different file with {DatabaseOpen}"
            )));
        } else if let Some(version) = applied.iter().find(|version| !(1..=NEWEST).contains(version)) {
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
        let name = draft.path().as_os_str().as_encoded_bytes().to_vec();
        self.query(|connection| Ok(connection.execute("VACUUM INTO CAST(? AS TEXT)", [name])?)).await?;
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
