//! Model files: downloaded once, checked on every use, shared between processes.

mod download;
mod hub;
#[cfg(test)]
mod hub_tests;
pub mod npm;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use flate2::CrcWriter;
use serde::{Deserialize, Serialize};

use crate::error::{Error, FileContext, Result};
use crate::files::{self, AtomicFile, Lock};
pub use hub::Hub;
use hub::HubPath;

/// A file known by its content, on this machine or on the hub.
#[derive(Debug, Clone)]
pub struct ModelFile {
    pub sha256: String,
    /// For estimates only; 0 where it is not known.
    pub size: u64,
    place: Place,
}

#[derive(Debug, Clone)]
enum Place {
    Local(PathBuf),
    Hub(HubPath),
}

impl ModelFile {
    pub fn local(path: &Path) -> Result<Self> {
        let size = fs::metadata(path).cannot("read", path)?.len();
        Ok(Self { sha256: files::sha256_of_file(path)?, size, place: Place::Local(path.to_owned()) })
    }

    pub fn pinned(repo: &str, revision: &str, name: &str, sha256: &str) -> Self {
        let path = HubPath { repo: repo.into(), revision: revision.into(), name: name.into() };
        Self { sha256: sha256.into(), size: 0, place: Place::Hub(path) }
    }

    pub fn sized(self, size: u64) -> Self {
        Self { size, ..self }
    }
}

/// What a branch or tag pointed at when it was first used. It is never moved afterwards.
#[derive(Default, Serialize, Deserialize)]
struct Pins {
    commit: Option<String>,
    /// Each file's SHA-256 and size, or `None` where the repository has no such file.
    files: BTreeMap<String, Option<(String, u64)>>,
}

/// The folder of downloaded and converted models.
#[derive(Clone)]
pub struct Cache {
    pub folder: PathBuf,
    pub hub: Hub,
}

impl Cache {
    pub fn from_env() -> Result<Self> {
        let home = env::var_os("MISHEAR_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let home = home.or_else(|| Some(dirs::cache_dir()?.join("mishear"))).ok_or_else(|| {
            Error::Engine("this user has no cache folder; set MISHEAR_HOME to a folder for the models".into())
        })?;
        Ok(Self { folder: home.join("models"), hub: Hub::from_env() })
    }

    /// Where the file is, or will be once fetched.
    pub fn path(&self, file: &ModelFile) -> PathBuf {
        match &file.place {
            Place::Local(path) => path.clone(),
            Place::Hub(at) => self.hub_path(at),
        }
    }

    pub fn bytes_to_download(&self, file: &ModelFile) -> u64 {
        if self.path(file).exists() { 0 } else { file.size }
    }

    /// Returns the file's path, having downloaded it if it was missing or damaged.
    pub fn fetch(&self, file: &ModelFile) -> Result<PathBuf> {
        let path = self.path(file);
        let Place::Hub(at) = &file.place else { return Ok(path) };
        let whole = || is_whole(&path, &file.sha256);
        if !whole() {
            let lock = lock_for(&path)?;
            if !whole() {
                if path.exists() {
                    tracing::warn!("{} is damaged and must be downloaded again", path.display());
                }
                self.hub.download(at, &hub::Checksum::Sha256(file.sha256.clone()), &path, &lock)?;
            }
        }
        Ok(path)
    }

    /// Finds a file of any repository, pinning `revision` to the commit that it names today.
    /// Large files are not downloaded: the hub states their hash.
    pub fn pin(&self, repo: &str, revision: &str, name: &str) -> Result<Option<ModelFile>> {
        let path = self.repo_folder(repo).join("refs").join(format!("{}.json", revision.replace('/', "--")));
        let read = || -> Pins {
            fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
        };
        let mut pins = read();
        if !pins.files.contains_key(name) {
            let _lock = lock_for(&path)?;
            pins = read();
            let revision = pins.commit.as_deref().unwrap_or(revision);
            let mut at = HubPath { repo: repo.into(), revision: revision.into(), name: name.into() };
            let pin = match self.hub.look_up(&at)? {
                None if pins.commit.is_none() => return Ok(None),
                None => None,
                Some(hub::Listing { commit, checksum, size }) => {
                    at.revision = pins.commit.get_or_insert(commit).clone();
                    Some((self.sha256_of(&at, checksum)?, size))
                }
            };
            pins.files.insert(name.into(), pin);
            files::write_atomically(&path, serde_json::json!(pins).to_string().as_bytes())?;
        }
        let found = pins.commit.zip(pins.files.remove(name).flatten());
        Ok(found.map(|(commit, (sha256, size))| ModelFile::pinned(repo, &commit, name, &sha256).sized(size)))
    }

    /// Where [`derive`](Self::derive) keeps the file of this name.
    pub fn derived_path(&self, name: &str) -> PathBuf {
        self.folder.join("converted").join(name)
    }

    /// Returns a file that `make` computes from others, making it only if it is missing or damaged.
    pub fn derive(&self, name: &str, make: impl FnOnce(&mut AtomicFile) -> Result<()>) -> Result<PathBuf> {
        let path = self.derived_path(name);
        let record = files::with_suffix(&path, ".sha256");
        let whole = || fs::read_to_string(&record).is_ok_and(|sha256| is_whole(&path, &sha256));
        if !whole() {
            let lock = lock_for(&path)?;
            if !whole() {
                let mut file = AtomicFile::create_locked(&path, &lock)?;
                make(&mut file)?;
                file.commit()?;
                files::write_atomically(&record, files::sha256_of_file(&path)?.as_bytes())?;
            }
        }
        Ok(path)
    }

    fn sha256_of(&self, at: &HubPath, checksum: hub::Checksum) -> Result<String> {
        if let hub::Checksum::Sha256(sha256) = checksum {
            return Ok(sha256);
        }
        let path = self.hub_path(at);
        self.hub.download(at, &checksum, &path, &lock_for(&path)?)?;
        files::sha256_of_file(&path)
    }

    fn hub_path(&self, at: &HubPath) -> PathBuf {
        self.repo_folder(&at.repo).join(&at.revision).join(&at.name)
    }

    fn repo_folder(&self, repo: &str) -> PathBuf {
        self.folder.join(repo.replace('/', "--"))
    }
}

/// Reads a small JSON file that belongs to a model.
pub fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = fs::read(path).cannot("read", path)?;
    serde_json::from_slice(&bytes).map_err(|cause| Error::Engine(format!("{}: {cause}", path.display())))
}

/// Once a file has matched its hash, a CRC-32 is recorded beside it. That finds later damage many times sooner.
fn is_whole(path: &Path, sha256: &str) -> bool {
    let mut crc = CrcWriter::new(io::sink());
    let Ok(length) = fs::File::open(path).and_then(|mut file| io::copy(&mut file, &mut crc)) else { return false };
    let (record, found) = (files::with_suffix(path, ".checked"), format!("{sha256} {length} {:08x}", crc.crc().sum()));
    if fs::read_to_string(&record).is_ok_and(|recorded| recorded == found) {
        return true;
    }
    let matches = files::sha256_of_file(path).is_ok_and(|found| found == sha256);
    if matches {
        // In a read-only folder, each start hashes the file.
        let _ = fs::write(record, found);
    }
    matches
}

fn lock_for(path: &Path) -> Result<Lock> {
    let lock = files::with_suffix(path, ".lock");
    if let Some(lock) = Lock::try_take(&lock)? {
        return Ok(lock);
    }
    tracing::info!("waiting for another process to finish {}", path.display());
    Lock::wait_for(&lock)
}
