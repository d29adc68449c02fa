//! From a file to a corpus: copies it, and chooses its reader.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::error::{ReadError, Result};
use super::indexed::Corpus;
use super::options::ReadOptions;
use super::roles::NAME_THE_COLUMNS;
use super::spool::Spool;
use super::table::Table;
use super::text::first_chars;
use super::{delimited, encoding, json, plain, xlsx};
use crate::util::error::Error;

const NAME_IT: &str = "name its format with `ReadOptions::format`: txt, csv, tsv, json, jsonl, xlsx or kaldi";

impl Corpus {
    /// A corpus of these texts, as if they were the lines of a file called `name`.
    pub fn from_texts(name: &str, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let (path, mut hasher) = (PathBuf::from(format!("{name}.txt")), Sha256::new());
        let lines = (1..).zip(texts).map(|(line, text)| {
            hasher.update(if line == 1 { "" } else { "\n" });
            hasher.update(text.as_ref());
            Ok((line, text))
        });
        Table::of_lines(lines)
            .and_then(|table| Self::of(table, &path, hex::encode(hasher.finalize()), &ReadOptions::default()))
            .map_err(|cause| cause.at(&path))
    }

    /// The path `-` is stdin.
    pub(crate) fn open(path: &Path, options: &ReadOptions) -> Result<Self, Error> {
        read_file(path, options).map_err(|cause| cause.at(name_of(path)))
    }

    /// As [`open`](Self::open), but `None` where no one column can be taken for the text.
    pub(crate) fn open_if_it_has_text(path: &Path, options: &ReadOptions) -> Result<Option<Self>, Error> {
        match read_file(path, options) {
            Err(ReadError::NoTextColumn(_)) => Ok(None),
            corpus => corpus.map(Some).map_err(|cause| cause.at(name_of(path))),
        }
    }

    pub(crate) fn parse(bytes: Vec<u8>, path: &Path, options: &ReadOptions) -> Result<Self, Error> {
        read(&bytes[..], path, options).map_err(|cause| cause.at(path))
    }
}

/// What a file is called, in messages and as a run's name.
fn name_of(path: &Path) -> &Path {
    if path == "-" { Path::new("stdin") } else { path }
}

fn read_file(path: &Path, options: &ReadOptions) -> Result<Corpus> {
    if path == "-" {
        return read(io::stdin(), name_of(path), options);
    }
    read(File::open(path).map_err(ReadError::Source)?, path, options)
}

/// The source is read once, so that it may be a pipe, and its hash is of the very bytes that are parsed.
fn read(mut source: impl Read, path: &Path, options: &ReadOptions) -> Result<Corpus> {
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
    Corpus::of(table(bytes, path, options)?, path, hex::encode(hasher.finalize()), options)
}

fn table(bytes: Spool, path: &Path, options: &ReadOptions) -> Result<Table> {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let format = options.format.as_deref().unwrap_or(&extension).to_lowercase();
    if matches!(format.as_str(), "xlsx" | "xlsm" | "xls" | "ods") || bytes.head(4)? == b"PK\x03\x04" {
        return xlsx::read(&bytes.head(usize::MAX)?, options);
    }
    let read: fn(&Spool, &ReadOptions) -> Result<Table> = match format.as_str() {
        "json" | "jsonl" | "ndjson" | "kaldi" if !options.columns.is_empty() => {
            return Err(format!("`ReadOptions::columns` is for a table with no header, not for {format}").into());
        }
        "txt" if options.format.is_some() && options.columns.is_empty() => |text, _| plain::whole_lines(text),
        "txt" => plain::read,
        "kaldi" => |text, _| plain::kaldi(text),
        "csv" => |text, options| delimited::read(text, b',', options),
        "tsv" => |text, options| delimited::read(text, b'\t', options),
        "json" | "jsonl" | "ndjson" => |text, _| json::read(text),
        "" => by_content,
        _ => return Err(format!("{format:?} is no format that can be read; {NAME_IT}").into()),
    };
    let decoded = encoding::decode(bytes, options.encoding.as_deref(), path)?;
    let mut table = read(&decoded.text, options)?;
    (table.charset, table.rows.damaged) = (decoded.charset, decoded.damaged_lines > 0);
    Ok(table)
}

/// For stdin, and a name with no extension.
fn by_content(text: &Spool, options: &ReadOptions) -> Result<Table> {
    if !options.columns.is_empty() {
        return delimited::read(text, if text.contains(b'\t')? { b'\t' } else { b',' }, options);
    }
    if let ['{' | '['] = first_chars(text, 1, |c| !c.is_whitespace())?[..] {
        return json::read(text).map_err(|error| match error {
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
