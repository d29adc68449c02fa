//! Opening a connection, also to a file in a folder that cannot be written.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow};
use mishear_base::files;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, ErrorCode, OpenFlags};

/// The cache is in kilobytes. Ids that are hashes go all over their index.
const PRAGMAS: &str = "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -8192";

/// How a file is opened.
#[derive(Clone)]
pub struct Access {
    /// A bare `:memory:` or `file:…` would not be taken for a file's name.
    pub uri: String,
    is_read_only: bool,
}

impl Access {
    pub fn to(path: &Path) -> std::io::Result<Self> {
        let (path, is_read_only) = (std::path::absolute(path)?, is_in_a_read_only_folder(path));
        let options = if is_read_only && lacks_a_log(&path) { "?immutable=1" } else { "" };
        let name = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        Ok(Self { uri: format!("file:{name}{options}"), is_read_only })
    }

    pub fn open(&self) -> Result<Connection> {
        let mode = match self.is_read_only {
            true => OpenFlags::SQLITE_OPEN_READ_ONLY,
            false => OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE,
        };
        let flags = mode | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection =
            Connection::open_with_flags(&self.uri, flags).map_err(|cause| match cause.sqlite_error_code() {
                // Its own message ends with the URI.
                Some(ErrorCode::CannotOpen) => anyhow!("unable to open database file"),
                _ => cause.into(),
            })?;
        connection.busy_timeout(Duration::from_secs(120))?;
        connection.set_prepared_statement_cache_capacity(64);
        connection.execute_batch(PRAGMAS)?;
        Ok(connection)
    }
}

fn is_in_a_read_only_folder(path: &Path) -> bool {
    let probe = |path: PathBuf| tempfile::tempfile_in(files::folder_of(&path)).map(drop);
    let is_refusal =
        |cause: std::io::Error| matches!(cause.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem);
    path.canonicalize().is_ok_and(|path| probe(path).is_err_and(is_refusal))
}

/// To read a file, SQLite needs its log's index beside it, or a promise that the file will not change. That is
/// given only where the index is absent and cannot be made, and the log holds nothing.
fn lacks_a_log(path: &Path) -> bool {
    let beside = |suffix| path.canonicalize().and_then(|path| files::with_suffix(&path, suffix).metadata());
    beside("-shm").is_err() && !beside("-wal").is_ok_and(|log| log.len() > 0)
}
