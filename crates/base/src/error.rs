//! The library's one error type. Its variant says how far the damage reaches.

use std::io;
use std::path::{Path, PathBuf};

use crate::message::Message;
use crate::remedy::Remedy;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Each message names the file, row or value, and where it can, the remedy.
///
/// A remedy is a value. [`Message::of`] gives those of any error, and can word them as your program names them.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// One take cannot be made. A run stores the reason and goes on; every other variant stops it.
    #[error("{0}")]
    Take(String),
    /// A corpus, voice file, name or option cannot be used as given.
    #[error("{0}")]
    Input(Message),
    /// The request disagrees with what is stored, or with another process.
    #[error("{0}")]
    Conflict(Message),
    /// A model or service cannot be fetched, loaded or reached.
    #[error("{0}")]
    Engine(String),
    /// A GPU, or another part of this machine, cannot be had or is too small.
    #[error("{0}")]
    Device(Message),
    /// The database cannot be read or written.
    #[error("{0}")]
    Database(Message),
    /// There is no database where one is needed.
    #[error("there is no database {}; make one with {}, or name one with {}", path.display(), Remedy::JobRun, Remedy::DatabaseOpen)]
    #[non_exhaustive]
    NoDatabase {
        /// Where it was looked for.
        path: PathBuf,
    },
    /// An output is there already, and may not be replaced.
    #[error("{} exists; pass {} to replace it", path.display(), Remedy::Overwrite)]
    #[non_exhaustive]
    Exists {
        /// The file or folder.
        path: PathBuf,
    },
    /// A run lacks some of the takes that an export asks for.
    #[error(
        "the run {run:?} has {failed} failed and {pending} unfinished takes; \
         finish it, or pass {} to export the rest",
        Remedy::ExportAllowPartial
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

/// The ways to make one from another of mishear's crates.
#[doc(hidden)]
impl Error {
    pub fn input(message: impl Into<Message>) -> Self {
        Self::Input(message.into())
    }

    pub fn no_database(path: impl Into<PathBuf>) -> Self {
        Self::NoDatabase { path: path.into() }
    }

    pub fn incomplete(run: &str, failed: u64, pending: u64) -> Self {
        Self::Incomplete { run: run.into(), failed, pending }
    }

    pub fn file(action: &'static str, path: impl Into<PathBuf>, cause: io::Error) -> Self {
        Self::File { action, path: path.into(), cause }
    }
}

/// Names the file in an I/O error.
pub trait FileContext<T> {
    fn cannot(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T> FileContext<T> for io::Result<T> {
    fn cannot(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::file(action, path, cause))
    }
}
