//! The library's one error type. Its variant says how far the damage reaches.

use std::io;
use std::path::{Path, PathBuf};

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Each message names the file, row or value, and where it can, the remedy.
///
/// A remedy names an option as this library does, in backticks: `` `Job::update` ``. A program with
/// options of its own can put their names in its place, as the command line does.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// One take cannot be made. A run stores the reason and goes on; every other variant stops it.
    #[error("{0}")]
    Take(String),
    /// A corpus, voice file, name or option cannot be used as given.
    #[error("{0}")]
    Input(String),
    /// The request disagrees with what is stored, or with another process.
    #[error("{0}")]
    Conflict(String),
    /// A model or service cannot be fetched, loaded or reached.
    #[error("{0}")]
    Engine(String),
    /// The database cannot be read or written.
    #[error("{0}")]
    Database(String),
    /// There is no database where one is needed.
    #[error("there is no database {}; make one with `Job::run`, or name one with `Database::open`", path.display())]
    #[non_exhaustive]
    NoDatabase {
        /// Where it was looked for.
        path: PathBuf,
    },
    /// An output is there already, and may not be replaced.
    #[error("{} exists; pass `overwrite = true` to replace it", path.display())]
    #[non_exhaustive]
    Exists {
        /// The file or folder.
        path: PathBuf,
    },
    /// A run lacks some of the takes that an export asks for.
    #[error(
        "the run {run:?} has {failed} failed and {pending} unfinished takes; \
         finish it, or pass `ExportOptions::allow_partial` to export the rest"
    )]
    #[non_exhaustive]
    Incomplete {
        /// The run's name.
        run: String,
        /// The takes that failed.
        failed: u64,
        /// The takes that were not tried.
        pending: u64,
    },
    /// A file cannot be read or written.
    #[error("cannot {action} {}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// What was tried, such as `read`.
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// What the system answered.
        cause: io::Error,
    },
}

/// Names the file in an I/O error.
pub(crate) trait FileContext<T> {
    fn cannot(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T> FileContext<T> for io::Result<T> {
    fn cannot(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::File { action, path: path.to_owned(), cause })
    }
}
