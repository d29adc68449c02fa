//! Where an export goes: stdout, files or a folder. Files and folders appear whole, or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use tempfile::TempDir;

use super::stream::Stream;
use crate::util::error::{Error, FileContext, Result};
use crate::util::files::{self, AtomicFile};
use crate::util::threads::lock;

pub struct Destination {
    out: Option<PathBuf>,
    overwrite: bool,
    files: Mutex<Vec<(PathBuf, Shared)>>,
    /// Holds the folder while it is written, and then whatever it replaced.
    staging: Mutex<Option<TempDir>>,
}

impl Destination {
    pub(super) fn new(out: Option<&Path>, overwrite: bool) -> Self {
        Self {
            out: out.map(|out| out.components().collect()),
            overwrite,
            files: Mutex::default(),
            staging: Mutex::default(),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        self.out.as_deref()
    }

    /// The one file that was asked for, or stdout.
    pub fn stream(&self) -> Result<Stream> {
        match &self.out {
            Some(path) => self.file(path),
            None => Ok(Stream::stdout()),
        }
    }

    pub fn file(&self, path: &Path) -> Result<Stream> {
        self.check(path)?;
        if path.is_dir() {
            return Err(Error::Input(format!("{} is a folder, and this format is a file", path.display())));
        }
        files::remove_drafts_of(path);
        let file = Shared(Arc::new(Mutex::new(Some(AtomicFile::create(path)?))));
        lock(&self.files).push((path.into(), file.clone()));
        Stream::new(path, file)
    }

    /// An empty folder to fill, which takes the place of the one that was asked for.
    pub fn folder(&self) -> Result<PathBuf> {
        let path = self
            .path()
            .ok_or_else(|| Error::Input("this format is a folder; name it with `ExportOptions::out`".into()))?;
        if !fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none()) {
            self.check(path)?;
            if path.exists() && !provenance_of(path).exists() {
                return Err(Error::Input(format!(
                    "{} is not an earlier export, so `overwrite = true` will not delete it",
                    path.display()
                )));
            }
        }
        files::remove_drafts_of(path);
        let staging = tempfile::Builder::new()
            .prefix(&files::draft_prefix(path))
            .suffix(files::DRAFT_SUFFIX)
            .tempdir_in(files::create_folder_of(path)?)
            .cannot("write", path)?;
        let folder = staging.path().join("new");
        fs::create_dir(&folder).cannot("write", path)?;
        *lock(&self.staging) = Some(staging);
        Ok(folder)
    }

    fn check(&self, path: &Path) -> Result<()> {
        if path.exists() && !self.overwrite {
            return Err(Error::Exists { path: path.into() });
        }
        Ok(())
    }

    /// Returns what now exists.
    pub(super) fn commit(&self) -> Result<Vec<PathBuf>> {
        let (paths, files): (Vec<_>, Vec<_>) = lock(&self.files).drain(..).unzip();
        files.iter().filter_map(|file| lock(&file.0).take()).try_for_each(AtomicFile::commit)?;
        let (Some(staging), Some(path)) = (lock(&self.staging).take(), self.path()) else { return Ok(paths) };
        if path.exists() {
            fs::rename(path, staging.path().join("old")).cannot("replace", path)?;
        }
        fs::rename(staging.path().join("new"), path).cannot("write", path)?;
        Ok(vec![path.into()])
    }
}

/// A file that a sink writes and the destination commits.
#[derive(Clone)]
struct Shared(Arc<Mutex<Option<AtomicFile>>>);

impl Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(&self.0).as_mut().map_or(Ok(0), |file| file.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        lock(&self.0).as_mut().map_or(Ok(()), Write::flush)
    }
}

pub fn provenance_of(out: &Path) -> PathBuf {
    files::with_suffix(out, ".provenance.json")
}

/// Writes one file of a folder.
pub fn put_file(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
    let path = folder.join(name);
    files::create_folder_of(&path)?;
    fs::write(&path, bytes).cannot("write", &path)
}

pub fn copy_file(folder: &Path, name: &str, from: &Path) -> Result<()> {
    put_file(folder, name, fs::read(from).cannot("read", from)?)
}
