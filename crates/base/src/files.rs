//! Hashes, atomic writes and locks: what keeps files whole across crashes and processes.

use std::borrow::Cow;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use sha2::{Digest, Sha256};

use super::error::{FileContext, Result};

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub fn sha256_of_file(path: &Path) -> Result<String> {
    let mut hasher = Sha256::new();
    File::open(path).and_then(|mut file| io::copy(&mut file, &mut hasher)).cannot("read", path)?;
    Ok(hex::encode(hasher.finalize()))
}

/// A UTF-8 file, or a UTF-16 one that starts with a byte order mark.
pub fn read_text(path: &Path) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(&fs::read(path)?) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(io::Error::other("it is not UTF-8; save it as that")),
    }
}

/// Several times as quick as the standard library's check, on Chinese.
pub fn as_utf8(bytes: &[u8]) -> io::Result<Cow<'_, str>> {
    let text = encoding_rs::UTF_8.decode_without_bom_handling_and_without_replacement(bytes);
    text.ok_or_else(|| io::Error::other("it is not UTF-8"))
}

/// Fails with the line and the cause alone: toml's own error quotes the line, which could hold a misplaced key.
pub fn parse_toml<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, String> {
    toml::from_str(text).map_err(|cause| {
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("line {}: {}", before.matches('\n').count() + 1, cause.message().trim_end())
    })
}

/// `path` with `suffix` added to its whole name: `a.db` becomes `a.db.audio`.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether a name that is joined to a folder cannot lead out of it.
pub fn stays_inside(name: &Path) -> bool {
    name.components().all(|part| matches!(part, Component::Normal(_)))
}

/// An absolute path loses its folders, which may name its user.
pub fn shown_path(path: &str) -> &str {
    match Path::new(path) {
        absolute if absolute.is_absolute() => absolute.file_name().and_then(|name| name.to_str()).unwrap_or(path),
        _ => path,
    }
}

/// The way from `folder` to `path`, both of which exist.
pub fn relative_to(path: &Path, folder: &Path) -> Result<PathBuf> {
    let (path, folder) = (path.canonicalize().cannot("find", path)?, folder.canonicalize().cannot("find", folder)?);
    Ok(pathdiff::diff_paths(&path, folder).unwrap_or(path))
}

pub fn create_folder_of(path: &Path) -> Result<&Path> {
    let folder = folder_of(path);
    fs::create_dir_all(folder).cannot("create the folder", folder)?;
    Ok(folder)
}

pub const DRAFT_SUFFIX: &str = ".part";

/// How the name of each draft of `path` starts.
pub fn draft_prefix(path: &Path) -> String {
    format!(".{}-", &sha256(path.file_name().unwrap_or_default().as_encoded_bytes())[..12])
}

/// Deletes the drafts in `folder` whose names start with `prefix`. Only a killed process leaves one.
pub fn remove_drafts(folder: &Path, prefix: &str) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(|name| name.starts_with(prefix) && name.ends_with(DRAFT_SUFFIX)) {
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }
}

/// For an output that the user has named, and that no other process is writing.
pub fn remove_drafts_of(path: &Path) {
    remove_drafts(folder_of(path), &draft_prefix(path));
}

/// A file that appears under its name whole, on [`commit`](Self::commit), or not at all.
pub struct AtomicFile {
    path: PathBuf,
    draft: BufWriter<tempfile::NamedTempFile>,
}

impl AtomicFile {
    pub fn create(path: &Path) -> Result<Self> {
        Self::with_draft(path, tempfile::Builder::new().prefix(&draft_prefix(path)).suffix(DRAFT_SUFFIX))
    }

    /// For a caller that holds a lock on `path`. The draft has a fixed name, so what a killed
    /// process left is replaced instead of piling up.
    pub fn create_locked(path: &Path, _lock: &Lock) -> Result<Self> {
        let draft = with_suffix(path, DRAFT_SUFFIX);
        let _ = fs::remove_file(&draft);
        let name = draft.file_name().unwrap_or_default();
        Self::with_draft(path, tempfile::Builder::new().prefix(name).rand_bytes(0))
    }

    fn with_draft(path: &Path, builder: &mut tempfile::Builder) -> Result<Self> {
        // A temporary file is private by default; this one gets what the umask allows.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let draft = builder.tempfile_in(create_folder_of(path)?).cannot("write", path)?;
        Ok(Self { path: path.to_owned(), draft: BufWriter::new(draft) })
    }

    /// Takes the permissions of the file that it replaces, and as far as the system allows, its owner and group.
    pub fn inherit(&self, earlier: &fs::Metadata) -> Result<()> {
        let draft = self.draft.get_ref().as_file();
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(draft, Some(earlier.uid()), Some(earlier.gid()))
                .or_else(|_| fchown(draft, None, Some(earlier.gid())));
        }
        draft.set_permissions(earlier.permissions()).cannot("write", &self.path)
    }

    pub fn commit(self) -> Result<()> {
        let finish = || -> io::Result<()> {
            let draft = self.draft.into_inner()?;
            draft.as_file().sync_all()?;
            draft.persist(&self.path)?;
            Ok(())
        };
        finish().cannot("write", &self.path)
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.draft.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.draft.flush()
    }
}

pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = AtomicFile::create(path)?;
    file.write_all(bytes).cannot("write", path)?;
    file.commit()
}

/// A lock between processes. The system frees it when its holder ends, however it ends.
pub struct Lock(File);

impl Drop for Lock {
    /// Closing is not enough while a child process that is being started shares the descriptor.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

impl Lock {
    /// Takes the lock, or returns `None` if another holds it.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        let file = Self::open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause).cannot("lock", path),
        }
    }

    pub fn wait_for(path: &Path) -> Result<Self> {
        let file = Self::open(path)?;
        file.lock().cannot("lock", path)?;
        Ok(Self(file))
    }

    /// Waits for a share of the lock, which keeps out all but other sharers.
    pub fn share(path: &Path) -> Result<Self> {
        let file = Self::open(path)?;
        if file.try_lock_shared().is_err() {
            tracing::info!("waiting for the process that holds {}", path.display());
            file.lock_shared().cannot("lock", path)?;
        }
        Ok(Self(file))
    }

    /// A file that may only be read can still be locked.
    fn open(path: &Path) -> Result<File> {
        create_folder_of(path)?;
        let file = File::options().create(true).read(true).append(true).open(path);
        file.or_else(|cause| File::open(path).map_err(|_| cause)).cannot("write", path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_abandoned_write_leaves_the_old_file_and_no_draft() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("file");
        write_atomically(&path, b"old").unwrap();
        AtomicFile::create(&path).unwrap().write_all(b"new").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_lock_has_one_holder_at_a_time() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("lock");
        let _held = Lock::wait_for(&path).unwrap();
        assert!(Lock::try_take(&path).unwrap().is_none());
    }
}
