//! From files to a corpus: copies each, and chooses its reader.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::compression::{extension, plain_name, unpack};
use super::error::{ReadError, Result};
use super::fields::Fields;
use super::folder::{self, Entry};
use super::indexed::{Corpus, Named};
use super::leave::Leave;
use super::options::ReadOptions;
use super::roles::NAME_THE_COLUMNS;
use super::rows::Rows;
use super::spans::Scheme;
use super::spool::Spool;
use super::table::{Format, Table};
use super::text::first_chars;
use super::{delimited, document, encoding, hypotheses, json, kaldi, parquet, plain, xlsx};
use crate::util::error::Error;
use crate::util::files;

const NAME_IT: &str =
    "name its format with `ReadOptions::format`: txt, csv, tsv, json, jsonl, xlsx, parquet, kaldi, trn or lines";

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
            let (table, sha256) = if is_companion {
                companion(&path).map_err(|cause| cause.at(&path))?
            } else {
                read_pairs(&path, options)?
            };
            let is_kaldi = !is_companion
                && !options.is_pairs
                && path.with_file_name(kaldi::RECORDINGS).exists()
                && plain_name(&path) == kaldi::TEXT;
            let table = if is_kaldi {
                kaldi::join(table, files::folder_of(&path)).map_err(|cause| cause.at(&path))?
            } else {
                table
            };
            hashes += &format!("{sha256}  {name}\n");
            Ok((table, path, name))
        };
        let tables = listing.files.into_iter().map(read).collect::<Result<_, _>>()?;
        let root = if let [folder] = paths
            && folder.file_name().is_some()
        {
            folder
        } else {
            &*listing.root
        };
        Self::of(tables, root, files::sha256(hashes), options)
    }

    /// As [`open`](Self::open), but `None` where no one column can be taken for the text.
    pub(crate) fn open_if_it_has_text(path: &Path, options: &ReadOptions) -> Result<Option<Self>, Error> {
        let has_none =
            |table: &Table| table.rows.len() > 0 && matches!(options.assign(table), Err(ReadError::NoTextColumn(_)));
        match read_file(path, options) {
            Err(ReadError::NoTextColumn(_)) => Ok(None),
            Err(cause) => Err(cause.at(name_of(path))),
            Ok((table, _)) if has_none(&table) => Ok(None),
            Ok((table, sha256)) => Self::of_one(table, name_of(path), sha256, options).map(Some),
        }
    }

    pub(crate) fn parse(bytes: Vec<u8>, path: &Path, options: &ReadOptions) -> Result<Self, Error> {
        let (table, sha256) = read(&bytes[..], path, options).map_err(|cause| cause.at(path))?;
        Self::of_one(table, path, sha256, options)
    }

    fn of_one(table: Table, path: &Path, sha256: String, options: &ReadOptions) -> Result<Self, Error> {
        let mut options = options.clone();
        if options.hypotheses.is_some() {
            options.asr_column = Some(hypotheses::COLUMN.into());
        }
        Self::of(vec![(table, path.into(), String::new())], path, sha256, &options)
    }
}

impl ReadOptions {
    /// Refuses an option that would be ignored.
    fn check(&self, paths: &[&Path]) -> Result<(), Error> {
        let is_one_file = matches!(paths, [path] if !path.is_dir());
        Err(Error::Input(match &self.hypotheses {
            Some(_) if !self.is_pairs || !is_one_file => {
                "`ReadOptions::hypotheses` goes with one file of references".into()
            }
            _ if self.is_pairs && Leave::of(self).is_some() => {
                "texts can be left as written only where they would be spoken".into()
            }
            _ => return Ok(()),
        }))
    }
}

/// What a file is called, in messages and as a run's name.
fn name_of(path: &Path) -> &Path {
    if path == "-" { Path::new("stdin") } else { path }
}

/// A file's table, with its transcripts if it is to have them, and a hash of all that was read.
fn read_pairs(path: &Path, options: &ReadOptions) -> Result<(Table, String), Error> {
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
        let has_only_ids_and_texts = matches!(table.format, Format::Trn | Format::Csv { delimiter: ' ', .. });
        return Ok((
            if options.is_pairs && has_only_ids_and_texts {
                hypotheses::pair_lines(table).map_err(here)?
            } else {
                table
            },
            sha256,
        ));
    };
    let (references, ours) = read_file(path, options).map_err(here)?;
    // A file named `hyp` is in the format of its `text`.
    let is_kaldi = matches!(references.format, Format::Csv { delimiter: ' ', .. }) && extension(other).is_empty();
    let format = options.format.clone().or(is_kaldi.then(|| "kaldi".into()));
    let for_other =
        ReadOptions { format, text_columns: options.asr_column.iter().cloned().collect(), ..options.clone() };
    let (heard, theirs) = read_file(other, &for_other).map_err(|cause| cause.at(name_of(other)))?;
    Ok((hypotheses::join(references, &heard, other, options).map_err(here)?, files::sha256(ours + &theirs)))
}

fn read_file(path: &Path, options: &ReadOptions) -> Result<(Table, String)> {
    if path == "-" {
        return read(io::stdin(), name_of(path), options);
    }
    read(File::open(path).map_err(ReadError::Source)?, path, options)
}

fn read(source: impl Read, path: &Path, options: &ReadOptions) -> Result<(Table, String)> {
    let (bytes, sha256) = copy(source)?;
    Ok((table(unpack(bytes)?, path, options)?, sha256))
}

fn companion(path: &Path) -> Result<(Table, String)> {
    let (bytes, sha256) = copy(File::open(path).map_err(ReadError::Source)?)?;
    let rows = Rows::collect(std::iter::empty::<Result<_>>())?;
    Ok((
        Table { copy: Some(bytes), ..Table::new(Format::Companion { copy: sha256.clone() }, Vec::new(), rows) },
        sha256,
    ))
}

/// The source is read once, so that it may be a pipe, and its hash is of the very bytes that are parsed.
fn copy(mut source: impl Read) -> Result<(Spool, String)> {
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
    let bytes = Spool::write(|out| {
        loop {
            let length = match source.read(&mut buffer) {
                Ok(0) => return Ok::<_, ReadError>(()),
                Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
                length => length.map_err(ReadError::Source)?,
            };
            hasher.update(&buffer[..length]);
            out.write_all(&buffer[..length])?;
        }
    })?;
    Ok((bytes, hex::encode(hasher.finalize())))
}

fn table(bytes: Spool, path: &Path, options: &ReadOptions) -> Result<Table> {
    let (format, magic) =
        (options.format.as_ref().map_or_else(|| extension(path), |format| format.to_lowercase()), bytes.head(4)?);
    if matches!(format.as_str(), "xlsx" | "xlsm" | "xls" | "ods") || magic == b"PK\x03\x04" {
        return xlsx::read(&bytes.head(usize::MAX)?, options);
    }
    let read: fn(&Spool, &ReadOptions) -> Result<Table> = match format.as_str() {
        "json" | "jsonl" | "ndjson" | "kaldi" | "trn" | "lines" | "parquet" if !options.columns.is_empty() => {
            return Err(format!("`ReadOptions::columns` is for a table with no header, not for {format}").into());
        }
        "parquet" => return parquet::read(&bytes, options),
        _ if magic == b"PAR1" && bytes.after(bytes.len() - 4).head(4)? == magic => {
            return parquet::read(&bytes, options);
        }
        "txt" | "lines" if options.format.is_some() && options.columns.is_empty() => |text, _| plain::whole_lines(text),
        "txt" => plain::read,
        "kaldi" => |text, _| plain::kaldi(text),
        "trn" => |text, _| plain::trn(text),
        "csv" => |text, options| delimited::read(text, b',', options),
        "tsv" => |text, options| delimited::read(text, b'\t', options),
        "json" => any_json,
        "jsonl" | "ndjson" => json::read,
        "" if plain_name(path) == kaldi::TEXT && options.columns.is_empty() => {
            |text, options| if plain::has_kaldi_ids(text)? { plain::kaldi(text) } else { by_content(text, options) }
        }
        "" => by_content,
        _ => return Err(format!("{format:?} is no format that can be read; {NAME_IT}").into()),
    };
    let decoded = encoding::decode(bytes, options.encoding.as_deref(), path)?;
    let mut table = read(&decoded.text, options)?;
    if decoded.damaged_lines > 0 && table.copy.is_some() {
        return Err("it has bytes that are not valid in its encoding".to_owned().into());
    }
    (table.charset, table.rows.damaged) = (decoded.charset, decoded.damaged_lines > 0);
    Ok(table)
}

/// One nested value if its texts are named by paths, and otherwise a table.
fn any_json(text: &Spool, options: &ReadOptions) -> Result<Table> {
    let whole = || serde_json::from_reader::<_, serde_json::Value>(text.reader()).ok();
    let is_squad = || {
        options.spans.as_deref() == Some("squad")
            && whole().is_some_and(|value| value.pointer("/data/0/paragraphs").is_some())
    };
    let paths = match &options.text_columns[..] {
        [] if is_squad() => &[Scheme::SQUAD_CONTEXTS.into()],
        names => names,
    };
    if !paths.is_empty()
        && paths.iter().all(|name| name.starts_with('$'))
        && let Some(table) = document::read(text, paths)?
    {
        return Ok(table);
    }
    json::read(text, options).map_err(|error| match error {
        ReadError::Refused(cause) if serde_json::from_reader::<_, Fields>(text.reader()).is_ok() => {
            document::advice(whole().into_iter(), 1).unwrap_or(cause).into()
        }
        error => error,
    })
}

/// For stdin, and a name with no extension.
fn by_content(text: &Spool, options: &ReadOptions) -> Result<Table> {
    if !options.columns.is_empty() {
        return delimited::read(text, if text.contains(b'\t')? { b'\t' } else { b',' }, options);
    }
    if let ['{' | '['] = first_chars(text, 1, |c| !c.is_whitespace())?[..] {
        return any_json(text, options).map_err(|error| match error {
            ReadError::Refused(cause) => format!("{cause}; if it is not JSON, {NAME_IT}").into(),
            error => error,
        });
    }
    match delimited::read(text, b',', options) {
        Ok(table) if options.is_header(&table.columns) => Ok(table),
        Ok(table) if table.columns.len() < 2 => plain::whole_lines(text),
        Err(error) if matches!(error, ReadError::Spool(_)) || delimited::has_header(text, options)? => Err(error),
        _ => plain::with_ids(text)?.ok_or_else(|| {
            ReadError::Refused(format!(
                "it could be plain lines, or a table with no column called \"text\"; {NAME_IT}; or {NAME_THE_COLUMNS}"
            ))
        }),
    }
}
