//! The one rule for every file that a user names as an output.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::error::{Error, FileContext, Result};
use super::files::{self, AtomicFile};
use crate::message;

/// Tells a file that mishear wrote by its first and its last few kilobytes.
pub type IsOwn = fn(start: &str, end: &str) -> bool;

/// A file or folder to write, and what may be replaced there. Any path converts into one.
///
/// - A page or a figure that mishear wrote is written again. Any other file needs [`overwrite`](Self::overwrite), unless
///   it is empty.
/// - An [input](Self::inputs), a database with its audio, and a read-only file are never replaced.
/// - A device or a pipe is written to, a symbolic link is followed, and a replaced file keeps its permissions.
#[derive(Debug, Clone)]
pub struct Output {
    path: PathBuf,
    overwrite: bool,
    inputs: Vec<PathBuf>,
    is_own: Option<IsOwn>,
}

impl<P: AsRef<Path>> From<P> for Output {
    fn from(path: P) -> Self {
        Self::new(path)
    }
}

impl Output {
    /// A place at which nothing of the user's may be replaced.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self { path: path.as_ref().into(), overwrite: false, inputs: Vec::new(), is_own: None }
    }

    /// Whether a file that holds something else may be replaced.
    pub fn overwrite(self, overwrite: bool) -> Self {
        Self { overwrite, ..self }
    }

    /// Adds files that the work reads, and that it must never replace.
    pub fn inputs(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.inputs.extend(paths.into_iter().map(|path| path.as_ref().into()));
        self
    }

    /// As it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Refuses a file that may not be written, and touches nothing. Call it before work that takes long.
    pub fn check(&self) -> Result<()> {
        self.check_place()?;
        if self.overwrite || !self.holds_data() || self.holds_own() { Ok(()) } else { Err(self.exists()) }
    }

    /// The part of [`check`](Self::check) that does not depend on what the file holds.
    pub fn check_place(&self) -> Result<()> {
        self.require_apart()?;
        match self.path.metadata() {
            Ok(found) if found.is_dir() => Err(self.refusal("is a folder; name a file")),
            Ok(found) if found.is_file() && found.permissions().readonly() => {
                Err(self.refusal("is read-only; name another file"))
            }
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause).cannot("write", &self.path),
            _ => Ok(()),
        }
    }

    /// Refuses a folder that files may not be added to, and touches nothing.
    pub fn check_folder(&self) -> Result<()> {
        self.require_apart()?;
        match self.path.metadata() {
            Ok(found) if !found.is_dir() => Err(self.refusal("is not a folder; name one")),
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause).cannot("write", &self.path),
            _ => Ok(()),
        }
    }

    /// As [`check`](Self::check), but a file that has these very bytes loses nothing.
    #[doc(hidden)]
    pub fn check_for(&self, bytes: &[u8]) -> Result<()> {
        let holds_them = || {
            self.path.metadata().is_ok_and(|found| found.is_file() && found.len() == bytes.len() as u64)
                && fs::read(&self.path).is_ok_and(|held| held == bytes)
        };
        match self.check() {
            Err(Error::Exists { .. }) if holds_them() => Ok(()),
            checked => checked,
        }
    }

    /// For a page or a figure, which may take the place of an earlier one.
    #[doc(hidden)]
    pub fn rewriting(self, is_own: IsOwn) -> Self {
        Self { is_own: Some(is_own), ..self }
    }

    /// Another file, under the same rule.
    #[doc(hidden)]
    pub fn at(&self, path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..self.clone() }
    }

    /// A file in this folder.
    #[doc(hidden)]
    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        self.at(self.path.join(name))
    }

    #[doc(hidden)]
    pub fn overwrites(&self) -> bool {
        self.overwrite
    }

    /// Writes the file whole, or not at all.
    #[doc(hidden)]
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.check_for(bytes)?;
        let mut file = self.open()?;
        file.write_all(bytes).cannot("write", &self.path)?;
        file.commit()
    }

    /// Starts a file that is written piece by piece.
    #[doc(hidden)]
    pub fn create(&self) -> Result<OutputFile> {
        self.check()?;
        self.open()
    }

    fn open(&self) -> Result<OutputFile> {
        if self.is_stream() {
            let stream = File::options().append(true).open(&self.path).cannot("write", &self.path)?;
            return Ok(OutputFile::Stream(BufWriter::new(stream), self.path.clone()));
        }
        let target = self.target();
        files::remove_drafts_of(&target);
        let file = AtomicFile::create(&target)?;
        if let Ok(earlier) = target.metadata() {
            file.inherit(&earlier)?;
        }
        Ok(OutputFile::Draft(file))
    }

    /// Whether it is a device, a pipe or an open descriptor such as `/dev/stdout`, beside which nothing can be put.
    #[doc(hidden)]
    pub fn is_stream(&self) -> bool {
        let is_descriptor = |path: PathBuf| {
            let folder = files::folder_of(&path).canonicalize().unwrap_or_default();
            folder == Path::new("/dev/fd") || folder.starts_with("/proc") && folder.ends_with("fd")
        };
        self.path
            .metadata()
            .is_ok_and(|found| !found.is_dir() && (!found.is_file() || links(&self.path).any(is_descriptor)))
    }

    /// Where its symbolic links lead, even if nothing is there yet.
    #[doc(hidden)]
    pub fn target(&self) -> PathBuf {
        links(&self.path).last().unwrap_or_else(|| self.path.clone())
    }

    fn holds_data(&self) -> bool {
        !self.is_stream() && self.path.metadata().is_ok_and(|found| found.len() > 0)
    }

    fn holds_own(&self) -> bool {
        self.is_own.is_some_and(|is_own| ends_of(&self.path).is_ok_and(|[start, end]| is_own(&start, &end)))
    }

    fn require_apart(&self) -> Result<()> {
        if belongs_to_a_database(&resolved(&self.target())) {
            return Err(self.refusal("is a database, or a part of one; name another place"));
        }
        match self.inputs.iter().find(|input| is_same_file(input, &self.path)) {
            Some(_) => Err(self.refusal("is an input, which is never replaced; name another place")),
            None => Ok(()),
        }
    }

    /// The inputs that lie in this folder, by their paths from it.
    #[doc(hidden)]
    pub fn inputs_inside(&self) -> Vec<PathBuf> {
        let folder = resolved(&self.path);
        self.inputs.iter().filter_map(|input| Some(resolved(input).strip_prefix(&folder).ok()?.into())).collect()
    }

    #[doc(hidden)]
    pub fn exists(&self) -> Error {
        Error::Exists { path: self.path.clone() }
    }

    #[doc(hidden)]
    pub fn refusal(&self, cause: &str) -> Error {
        Error::Input(message!("{} {cause}", self.path.display()))
    }
}

/// An output that is being written.
pub enum OutputFile {
    Draft(AtomicFile),
    Stream(BufWriter<File>, PathBuf),
}

impl OutputFile {
    pub fn commit(self) -> Result<()> {
        match self {
            Self::Draft(file) => file.commit(),
            Self::Stream(mut stream, path) => stream.flush().cannot("write", &path),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Draft(file) => file,
            Self::Stream(stream, _) => stream,
        }
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

/// The path, and then each one that a symbolic link leads to. A loop ends where the system would end it.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let next = |link: &PathBuf| Some(files::folder_of(link).join(link.read_link().ok()?));
    std::iter::successors(Some(path.components().collect()), next).take(40)
}

/// The path without links or `..`, as far as it exists.
pub fn resolved(path: &Path) -> PathBuf {
    match (path.canonicalize(), path.file_name()) {
        (Ok(path), _) => path,
        (Err(_), Some(name)) => resolved(files::folder_of(path)).join(name),
        (Err(_), None) => path.into(),
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    match (one.metadata(), other.metadata()) {
        // A terminal can be both read and written.
        (Ok(found), Ok(_)) if !found.is_file() && !found.is_dir() => false,
        (Ok(one), Ok(other)) if is_same_inode(&one, &other) => true,
        _ => resolved(one) == resolved(other),
    }
}

#[cfg(unix)]
fn is_same_inode(one: &Metadata, other: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (one.dev(), one.ino()) == (other.dev(), other.ino())
}

#[cfg(not(unix))]
fn is_same_inode(_: &Metadata, _: &Metadata) -> bool {
    false
}

/// Whether it is a database, one of SQLite's files beside that, or in its audio folder.
fn belongs_to_a_database(path: &Path) -> bool {
    let without = |path: &Path, suffix| Some(path.with_file_name(path.file_name()?.to_str()?.strip_suffix(suffix)?));
    let beside = ["-wal", "-shm", "-journal"].into_iter().filter_map(|suffix| without(path, suffix));
    let above = path.ancestors().filter_map(|folder| without(folder, ".audio"));
    beside.chain(above).chain([path.into()]).any(|database| is_database(&database))
}

fn is_database(path: &Path) -> bool {
    // One that is in use is known by its neighbour: to open and close it would drop SQLite's locks on it.
    path.is_file()
        && (files::with_suffix(path, "-shm").exists()
            || ends_of(path).is_ok_and(|[start, _]| start.starts_with("SQLite format 3\0")))
}

fn ends_of(path: &Path) -> io::Result<[String; 2]> {
    const LENGTH: u64 = 4096;
    let file = File::open(path)?;
    let read_at = |place: u64| {
        let mut bytes = Vec::new();
        (&file).seek(SeekFrom::Start(place))?;
        (&file).take(LENGTH).read_to_end(&mut bytes)?;
        io::Result::Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    Ok([read_at(0)?, read_at(file.metadata()?.len().saturating_sub(LENGTH))?])
}
