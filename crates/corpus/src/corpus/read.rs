//! Reading a file of texts or of pairs, in a general layout or in a benchmark's own.

use std::path::Path;

use mishear_base::error::Result;
use mishear_text::lang;
use serde_json::json;

use crate::corpus::index::Corpus;
use crate::schema::embedded;
use crate::schema::options::ReadOptions;

impl Corpus {
    /// Reads a text, CSV, TSV, JSON, JSON Lines, xlsx or Parquet file, or a folder of them. The path `-` is stdin.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_with(path, &ReadOptions::default())
    }

    /// Reads a file whose columns, format or encoding must be named.
    pub fn read_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        Self::read_all(&[path], options)
    }

    /// Reads several files or folders as one corpus. Each id then begins with its file's name.
    pub fn read_all(paths: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Self> {
        let paths = Vec::from_iter(paths.iter().map(AsRef::as_ref));
        Self::open(&paths, &of_texts(options))
    }

    /// Reads what is in memory, as if it were a file at `path`. That gives its format, its run's name, and the folder
    /// where its recordings are.
    pub fn from_bytes(path: impl AsRef<Path>, bytes: &[u8], options: &ReadOptions) -> Result<Self> {
        Self::parse(bytes, path.as_ref(), &of_texts(options))
    }
}

/// Clean texts with transcripts that were made elsewhere, for `Database::import_pairs`.
pub struct Pairs(#[doc(hidden)] pub Corpus);

impl Pairs {
    /// Reads a table with `text` and `asr_text` columns, in any format that a [`Corpus`] can have.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_with(path, &ReadOptions::default())
    }

    /// Reads a table whose columns, format or encoding must be named.
    pub fn read_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        Self::read_all(&[path], options)
    }

    /// Reads several files or folders as one set. Each id then begins with its file's name.
    pub fn read_all(paths: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Self> {
        // Scoring needs the tables of script, which can be built while the file is copied.
        rayon::spawn(|| lang::default().warm_up());
        Corpus::read_all(paths, &of_pairs(options)).map(Self)
    }

    /// Reads what is in memory, as if it were a file at `path`.
    pub fn from_bytes(path: impl AsRef<Path>, bytes: &[u8], options: &ReadOptions) -> Result<Self> {
        Corpus::from_bytes(path, bytes, &of_pairs(options)).map(Self)
    }

    /// Each clean text with its transcript, as if they were the rows of a file called `name`.
    pub fn from_texts(name: &str, pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Result<Self> {
        let rows = pairs.into_iter().map(|(text, heard)| json!({ "text": text.as_ref(), "asr_text": heard.as_ref() }));
        let lines: String = rows.map(|row| format!("{row}\n")).collect();
        let options = ReadOptions { is_pairs: true, ..ReadOptions::default() };
        Corpus::parse(lines, Path::new(&format!("{name}.jsonl")), &options).map(Self)
    }
}

fn of_texts(options: &ReadOptions) -> ReadOptions {
    ReadOptions { embedded_texts: embedded::TEXT_COLUMNS, ..options.clone() }
}

fn of_pairs(options: &ReadOptions) -> ReadOptions {
    ReadOptions { is_pairs: true, embedded_transcripts: embedded::TRANSCRIPT_COLUMNS, ..options.clone() }
}
