//! Where an export goes: stdout, files or a folder. Nothing there is touched until the whole export is written.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use mishear_base::Remedy::ExportOut;
use mishear_base::error::{Error, FileContext, Result};
use mishear_base::files;
use mishear_base::message;
use mishear_base::output::{Output, OutputFile};
use mishear_base::threads::lock;
use mishear_corpus::Stream;
use serde_json::Value;

use super::folder::Folder;
use super::provenance;

pub struct Destination {
    out: Option<Output>,
    files: Mutex<Vec<(Output, Shared)>>,
    folder: Mutex<Option<Folder>>,
}

impl Destination {
    pub(super) fn new(out: Option<Output>) -> Self {
        Self { out, files: Mutex::default(), folder: Mutex::default() }
    }

    /// `None` for stdout, a pipe or a device.
    pub fn path(&self) -> Option<&Path> {
        self.out.as_ref().filter(|out| !out.is_stream()).map(Output::path)
    }

    /// The one file that was asked for, or stdout.
    pub fn stream(&self) -> Result<Stream> {
        match &self.out {
            Some(out) => self.file(out.path()),
            None => Ok(Stream::stdout()),
        }
    }

    pub fn file(&self, path: &Path) -> Result<Stream> {
        let output = self.out.as_ref().map_or_else(|| Output::new(path), |out| out.at(path));
        let file = Shared(Arc::new(Mutex::new(Some(output.create()?))));
        if !output.is_stream() {
            provenance::beside(&output).check()?;
        }
        let stream = Stream::new(path, file.clone())?.live(output.is_stream());
        lock(&self.files).push((output, file));
        Ok(stream)
    }

    /// An empty folder to fill, whose files then go to the one that was asked for.
    pub fn folder(&self) -> Result<PathBuf> {
        let unnamed = || Error::Input(message!("this format is a folder; name it with {ExportOut}"));
        let folder = Folder::start(self.out.clone().ok_or_else(unnamed)?)?;
        Ok(lock(&self.folder).insert(folder).draft())
    }

    /// Puts each file and folder in its place, with the provenance beside it.
    pub(super) fn commit(&self, provenance: &Value) -> Result<()> {
        let (outputs, files): (Vec<_>, Vec<_>) = lock(&self.files).drain(..).unzip();
        files.iter().filter_map(|file| lock(&file.0).take()).try_for_each(OutputFile::commit)?;
        for output in outputs.iter().filter(|output| !output.is_stream()) {
            let mut provenance = provenance.clone();
            provenance["export"]["sha256"] = files::sha256_of_file(output.path())?.into();
            provenance::write(output, &provenance)?;
        }
        lock(&self.folder).take().map_or(Ok(()), |folder| folder.commit(provenance))
    }
}

/// A file that a sink writes and the destination commits.
#[derive(Clone)]
struct Shared(Arc<Mutex<Option<OutputFile>>>);

impl Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(&self.0).as_mut().map_or(Ok(0), |file| file.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        lock(&self.0).as_mut().map_or(Ok(()), Write::flush)
    }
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
