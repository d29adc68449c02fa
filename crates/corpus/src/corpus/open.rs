//! From files to a corpus: copies each, and joins those that belong together.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use mishear_base::Remedy::ReadHypotheses;
use mishear_base::error::Error;
use mishear_base::files;
use mishear_base::message;
use sha2::{Digest, Sha256};

use crate::corpus::folder::{self, Entry, Name};
use crate::corpus::index::{Corpus, Named};
use crate::formats::support::hypotheses;
use crate::formats::{detect, kaldi, trn};
use crate::io::compression::{extension, plain_name, unpack};
use crate::io::error::{ReadError, Result};
use crate::io::spool::Spool;
use crate::row::location::Location;
use crate::row::store::RowStore;
use crate::schema::dialect::Dialect;
use crate::schema::leave::Leave;
use crate::schema::options::ReadOptions;
use crate::schema::table::Table;

impl Corpus {
    /// A corpus of these texts, as if they were the lines of a file called `name`.
    pub fn from_texts(name: &str, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let (path, mut hasher) = (PathBuf::from(format!("{name}.txt")), Sha256::new());
        let lines = (1..).zip(texts).map(|(line, text)| {
            hasher.update(if line == 1 { "" } else { "\n" });
            hasher.update(text.as_ref());
            Ok((line, text))
        });
        let table = Table::of_lines(lines).map_err(|cause| cause.at(&path))?;
        Self::of_one(table, &path, hex::encode(hasher.finalize()), &ReadOptions::default())
    }

    /// Each path is a file or a folder. The path `-` alone is stdin.
    pub(crate) fn open(paths: &[&Path], options: &ReadOptions) -> Result<Self, Error> {
        options.check(paths)?;
        if let &[path] = paths
            && !path.is_dir()
        {
            let (table, sha256) = read_pairs(path, options)?;
            return Self::of_one(table, name_of(path), sha256, options);
        }
        let (listing, mut hashes) = (folder::list(paths)?, String::new());
        let read = |Entry { path, name, is_companion }| -> Result<Named, Error> {
            let here = |cause: ReadError| cause.at(&path);
            let (table, sha256) = match path.with_file_name(kaldi::RECORDINGS).exists() {
                _ if is_companion || path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0) => {
                    companion(&path).map_err(here)?
                }
                _ if !paths.contains(&&*path) && is_a_note(&path) => {
                    tracing::warn!("{} has no JSON in it, so it is only copied", path.display());
                    companion(&path).map_err(here)?
                }
                true if !options.is_pairs && plain_name(&path) == kaldi::TEXT => {
                    let options = ReadOptions { format: Some("kaldi".into()), ..options.clone() };
                    let (table, sha256) = read_file(&path, &options).map_err(here)?;
                    (kaldi::join(table, files::folder_of(&path)).map_err(here)?, sha256)
                }
                _ => read_pairs(&path, options)?,
            };
            // An empty shard is only copied.
            let table =
                if !is_companion && options.finds_empty(&table) { companion(&path).map_err(here)?.0 } else { table };
            hashes += &format!("{sha256}  {}\n", name.shown);
            Ok((table, path, name))
        };
        let mut tables = listing.files.into_iter().map(read).collect::<Result<Vec<_>, _>>()?;
        let shards = tables.iter().map(|named| &named.0).filter(|table| options.assign(table).is_ok());
        let mut headers = Vec::from_iter(shards.map(|table| (table.format.clone(), table.columns.clone())));
        headers.dedup();
        let is_aside = |(table, path, _): &Named| {
            !paths.contains(&&**path)
                && is_about_the_data(table, options)
                && !headers.iter().any(|(format, columns)| table.format == *format && is_misspelt(table, columns))
        };
        if !tables.iter().all(|named| is_aside(named) || named.0.rows.len() == 0) {
            for named in tables.iter_mut().filter(|named| is_aside(named)) {
                tracing::warn!("{} has no text column, so it is only copied", named.1.display());
                named.0 = companion(&named.1).map_err(|cause| cause.at(&named.1))?.0;
            }
        }
        let root = if let [folder] = paths
            && folder.file_name().is_some()
        {
            folder
        } else {
            &*listing.root
        };
        let mut corpus = Self::of(tables, root, files::sha256(hashes), options)?;
        corpus.is_whole_folder = paths.len() == 1;
        corpus.add_extras(listing.extras).map(|()| corpus)
    }

    fn of_one(table: Table, path: &Path, sha256: String, options: &ReadOptions) -> Result<Self, Error> {
        let mut options = options.clone();
        if options.hypotheses.is_some() {
            options.asr_column = Some(hypotheses::COLUMN.into());
        }
        Self::of(vec![(table, path.into(), Name::default())], path, sha256, &options)
    }
}

#[doc(hidden)]
impl Corpus {
    /// As `from_bytes`, with no benchmark's own columns.
    pub fn parse(bytes: impl AsRef<[u8]>, path: &Path, options: &ReadOptions) -> Result<Self, Error> {
        options.check(&[])?;
        let (table, sha256) = read(bytes.as_ref(), path, options).map_err(|cause| cause.at(path))?;
        Self::of_one(settled(table).map_err(|cause| cause.at(path))?, path, sha256, options)
    }
}

impl ReadOptions {
    /// Refuses an option that would be ignored.
    fn check(&self, paths: &[&Path]) -> Result<(), Error> {
        let is_one_file = matches!(paths, [path] if !path.is_dir());
        Err(Error::Input(match &self.hypotheses {
            Some(_) if !self.is_pairs || !is_one_file => {
                message!("{ReadHypotheses} goes with one file of references")
            }
            _ if self.is_pairs && Leave::is_asked(self) => {
                "texts can be left as written only where they would be spoken".into()
            }
            _ => return Ok(()),
        }))
    }
}

/// Whether a table in a folder is something like a list of labels. One with a sentence may be a shard with a wrong
/// header, unless it is plain lines and so has none.
fn is_about_the_data(table: &Table, options: &ReadOptions) -> bool {
    const SHORTEST_SENTENCE: usize = 30;
    let is_short = |row: serde_json::Value| {
        let mut longest = 0;
        Location::default().each_string(&row, &mut |_, text| longest = longest.max(text.len()));
        longest < SHORTEST_SENTENCE
    };
    table.rows.len() > 0
        && matches!(options.assign(table), Err(ReadError::NoTextColumn(_)))
        && (table.format == Dialect::Txt || table.top().all(is_short))
}

/// Whether its header is that of a shard, but for one name.
fn is_misspelt(table: &Table, columns: &[String]) -> bool {
    table.format != Dialect::Txt
        && table.columns.len() == columns.len()
        && table.columns.iter().filter(|name| !columns.contains(name)).count() == 1
}

/// Whether a file that is called JSON is a few lines of plain text, as FewCLUE's counts of its labels are.
/// Git LFS leaves such a file in place of a shard that it has not fetched.
fn is_a_note(path: &Path) -> bool {
    let is_plain = |text: String| text.is_ascii() && !text.contains(['{', '[']) && !text.contains("git-lfs");
    path.extension().is_some_and(|ending| ending == "json")
        && path.metadata().is_ok_and(|file| file.len() < 1 << 16)
        && std::fs::read_to_string(path).is_ok_and(is_plain)
}

/// What a file is called, in messages and as a run's name.
fn name_of(path: &Path) -> &Path {
    if path == "-" { Path::new("stdin") } else { path }
}

/// A file's table, with its transcripts if it is to have them, and a hash of all that was read.
fn read_pairs(path: &Path, options: &ReadOptions) -> Result<(Table, String), Error> {
    let (table, sha256) = read_both(path, options)?;
    Ok((settled(table).map_err(|cause| cause.at(name_of(path)))?, sha256))
}

fn settled(table: Table) -> Result<Table> {
    if table.format == Dialect::Trn { trn::settle(table) } else { Ok(table) }
}

fn read_both(path: &Path, options: &ReadOptions) -> Result<(Table, String), Error> {
    let here = |cause: ReadError| cause.at(name_of(path));
    let Some(other) = &options.hypotheses else {
        if options.is_pairs && options.format.as_deref() == Some("lines") {
            let columns = ["text", hypotheses::COLUMN].map(String::from).into();
            return read_file(
                path,
                &ReadOptions { format: Some("tsv".into()), columns, quoted: Some(false), ..options.clone() },
            )
            .map_err(here);
        }
        let (table, sha256) = read_file(path, options).map_err(here)?;
        let has_only_ids_and_texts = table.format == Dialect::Trn || table.format.is_kaldi();
        return Ok((
            if options.is_pairs && has_only_ids_and_texts && table.rows.len() > 0 {
                hypotheses::pair_lines(table).map_err(here)?
            } else {
                table
            },
            sha256,
        ));
    };
    let (references, ours) = read_file(path, options).map_err(here)?;
    // A file named `hyp` is in the format of its `text`.
    let is_kaldi = references.format.is_kaldi() && extension(other).is_empty();
    let format = options.format.clone().or(is_kaldi.then(|| "kaldi".into()));
    let for_other =
        ReadOptions { format, text_columns: options.asr_column.iter().cloned().collect(), ..options.clone() };
    let (heard, theirs) = read_file(other, &for_other).map_err(|cause| cause.at(name_of(other)))?;
    Ok((hypotheses::join(references, &heard, other, options).map_err(here)?, files::sha256(ours + &theirs)))
}

pub(crate) fn read_file(path: &Path, options: &ReadOptions) -> Result<(Table, String)> {
    if path == "-" {
        return read(io::stdin(), name_of(path), options);
    }
    read(File::open(path).map_err(ReadError::Unreadable)?, path, options)
}

pub(crate) fn read(source: impl Read, path: &Path, options: &ReadOptions) -> Result<(Table, String)> {
    let (bytes, sha256) = copy(source)?;
    Ok((detect::read(unpack(bytes, path)?, path, options)?, sha256))
}

fn companion(path: &Path) -> Result<(Table, String)> {
    let (bytes, sha256) = copy(File::open(path).map_err(ReadError::Unreadable)?)?;
    let (bytes, rows) = (unpack(bytes, path)?, RowStore::collect(std::iter::empty::<Result<_>>())?);
    let table = Table::new(Dialect::Companion { copy: bytes.sha256()? }, Vec::new(), rows);
    Ok((Table { copy: Some(bytes), ..table }, sha256))
}

/// The source is read once, so that it may be a pipe, and its hash is of the very bytes that are parsed.
fn copy(mut source: impl Read) -> Result<(Spool, String)> {
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
    let bytes = Spool::write(|out| {
        loop {
            let length = match source.read(&mut buffer) {
                Ok(0) => return Ok::<_, ReadError>(()),
                Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
                length => length.map_err(ReadError::Unreadable)?,
            };
            hasher.update(&buffer[..length]);
            out.write_all(&buffer[..length])?;
        }
    })?;
    Ok((bytes, hex::encode(hasher.finalize())))
}
