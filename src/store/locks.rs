//! Who may work on a database's runs and audio at the same time.

use std::path::Path;

use mishear_base::error::{Error, Result};
use mishear_base::files::{self, Lock};
use mishear_base::message;
use mishear_base::threads::blocking;

use super::database::{Database, lock_folder};

/// Shared by all who work on a run, even one that is not stored yet.
const AUDIO: &str = "audio";

impl Database {
    /// Keeps other processes from working on the same run, and from deleting any audio.
    pub(crate) async fn lock_run(&self, name: &str) -> Result<[Lock; 2]> {
        if name.trim().is_empty() {
            return Err(Error::Input("a run's name cannot be empty".into()));
        }
        let (audio, path) = (lock_folder(&self.path).join(AUDIO), self.path.display());
        let shared = blocking(move || Lock::share(&audio)).await?;
        let own = Lock::try_take(&lock_folder(&self.path).join(&files::sha256(name)[..16]))?.ok_or_else(|| {
            Error::Conflict(message!(
                "another process is working on the run {name:?} in {path}; wait for it, or stop it"
            ))
        })?;
        Ok([own, shared])
    }

    /// Keeps other processes from working on any run in the file at `path`, which is not opened.
    /// [`Error::Conflict`] means that one is. There is no lock in a folder that is read-only.
    pub(crate) fn lock_all(path: &Path) -> Result<Option<Lock>> {
        let busy = || {
            Error::Conflict(message!(
                "another process is working on a run in {}; wait for it, or stop it",
                path.display()
            ))
        };
        let lock = lock_folder(path).join(AUDIO);
        match Lock::try_take(&lock) {
            Err(_) if !lock.exists() => Ok(None),
            taken => taken?.ok_or_else(busy).map(Some),
        }
    }
}
