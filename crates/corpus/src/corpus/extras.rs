//! The files of a corpus's folder that are no corpus, such as its README. A noisy copy has them as they are.

use std::fs::File;
use std::io;
use std::path::Path;

use mishear_base::error::{FileContext, Result};

use crate::corpus::folder::{Entry, PROVENANCE_SUFFIX};
use crate::corpus::index::Corpus;
use crate::io::spool::Spool;
use crate::schema::audio_column::EXTENSIONS;
use crate::schema::dialect::Dialect;
use crate::schema::layout::FileLayout;

/// The run stores them, so all together have at most this many bytes and files.
const MOST_BYTES: u64 = 64 << 20;
const MOST_FILES: usize = 1000;

impl Corpus {
    /// The smallest come first, so that it is not the README that finds no room.
    pub(super) fn add_extras(&mut self, entries: Vec<Entry>) -> Result<()> {
        let sized = |entry: Entry| Some((entry.path.metadata().ok().filter(|file| file.is_file())?.len(), entry));
        let mut entries = Vec::from_iter(entries.into_iter().filter(|entry| is_wanted(&entry.path)).filter_map(sized));
        entries.sort_by(|a, b| (a.0, &a.1.path).cmp(&(b.0, &b.1.path)));
        let (mut total, count) = (0, entries.len());
        for (index, (size, Entry { path, name, .. })) in entries.into_iter().enumerate() {
            total += size;
            if total > MOST_BYTES || index == MOST_FILES {
                let (count, path) = (count - index, path.display());
                tracing::warn!("files that a noisy copy will lack, for their size or number: {count}, such as {path}");
                break;
            }
            let bytes = Spool::write(|out| io::copy(&mut File::open(&path)?, out).map(drop)).cannot("read", &path)?;
            let copy = bytes.sha256().cannot("read", &path)?;
            self.copies.push((copy.clone(), bytes));
            let (format, (charset, columns, workbook)) = (Dialect::Companion { copy }, Default::default());
            let file = FileLayout { name: name.shown, raw_name: name.raw, end: 0, format, charset, columns, workbook };
            self.layout.extras.push(file);
        }
        Ok(())
    }
}

/// Not a recording, a database or its journal, or the record of an export.
fn is_wanted(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_database = || {
        let mut start = [0; 15];
        let is_read = File::open(path).and_then(|mut file| io::Read::read_exact(&mut file, &mut start)).is_ok();
        is_read && start == *b"SQLite format 3"
    };
    let is_audio = name.rsplit_once('.').is_some_and(|(_, ending)| EXTENSIONS.contains(&ending));
    !is_audio
        && !["-wal", "-shm", "-journal", PROVENANCE_SUFFIX].iter().any(|ending| name.ends_with(ending))
        && path.is_file()
        && !is_database()
}
