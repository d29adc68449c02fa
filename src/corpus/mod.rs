//! Tables in, as people save them.

mod delimited;
mod encoding;
mod fields;
mod grid;
mod json;
mod roles;
mod table;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::error::{Error, FileContext, Result};
use crate::files;
pub(crate) use fields::{Cell, Fields};
pub(crate) use roles::Layout;
use roles::Wanted;
use table::{Row, Table};

/// How to read a corpus file, where its name and header do not say.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The column to speak.
    pub text_column: Option<String>,
    /// The column of ids.
    pub id_column: Option<String>,
    /// The column of recordings' paths.
    pub audio_column: Option<String>,
    /// The file's encoding, such as `big5`.
    pub encoding: Option<String>,
}

/// The utterances to speak. A row that cannot be read is kept, and fails alone when it is run.
pub struct Corpus {
    pub(crate) path: PathBuf,
    pub(crate) sha256: String,
    pub(crate) layout: Layout,
    rows: Vec<Row>,
    ids: Vec<Box<str>>,
}

/// One corpus row.
#[derive(Debug, Clone)]
pub(crate) struct Utterance {
    pub id: String,
    /// Its place among the rows, from 1.
    pub position: usize,
    pub text: String,
    /// Every cell of the row, as a JSON object.
    pub fields: String,
    /// The path of a recording to transcribe, as the row gives it.
    pub recording: Option<String>,
    /// Why the row cannot be used, with its file and line.
    pub fault: Option<String>,
}

impl Corpus {
    /// Reads a `.txt`, `.csv`, `.tsv` or `.jsonl` file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_with(path, &ReadOptions::default())
    }

    /// Reads a file whose columns or encoding must be named.
    pub fn read_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(std::fs::read(path).cannot("read", path)?, path, options)
    }

    /// A corpus of these texts, as if they were the lines of a file called `name`.
    pub fn from_texts(name: &str, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let texts: Vec<String> = texts.into_iter().map(|text| text.as_ref().to_owned()).collect();
        let table = Table::of_lines((1..).zip(texts.iter().map(String::as_str)));
        let path = PathBuf::from(format!("{name}.txt"));
        Self::of(table, &path, files::sha256(texts.join("\n")), &Wanted::default())
            .map_err(|cause| refusal(&path, &cause))
    }

    fn parse(bytes: Vec<u8>, path: &Path, options: &ReadOptions) -> Result<Self> {
        let ReadOptions { text_column: text, id_column: id, audio_column: audio, encoding } = options.clone();
        let wanted = Wanted { text, id, audio };
        let sha256 = files::sha256(&bytes);
        let table = Table::parse(&bytes, path, encoding.as_deref(), &wanted);
        drop(bytes);
        table.and_then(|table| Self::of(table, path, sha256, &wanted)).map_err(|cause| refusal(path, &cause))
    }

    fn of(table: Table, path: &Path, sha256: String, wanted: &Wanted) -> Result<Self, String> {
        if table.rows.is_empty() && (table.columns.is_empty() || wanted.is_header(&table.columns)) {
            return Err("it has no rows".into());
        }
        let layout = wanted.assign(table.format, table.columns)?;
        let ids = ids(&table.rows, &layout)?;
        Ok(Self { path: path.to_owned(), sha256, layout, rows: table.rows, ids })
    }

    /// The default name of its run.
    pub(crate) fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn utterances(&self) -> impl Iterator<Item = Utterance> {
        (0..self.len()).map(|index| self.utterance(index))
    }

    pub(crate) fn utterance(&self, index: usize) -> Utterance {
        let (row, layout) = (&self.rows[index], &self.layout);
        let fields = Fields::from_json(&row.json);
        let text = text_of(row, &fields, layout);
        let mut roles = [Some(&layout.text), layout.id.as_ref(), layout.audio.as_ref()].into_iter().flatten();
        let fault = if let Some(fault) = &row.fault {
            Some(fault.cause.clone())
        } else if let Some(column) = roles.find(|column| fields.get(column).is_some_and(Cell::is_nested)) {
            Some(format!("{column:?} is a list or an object, not text"))
        } else if let Some(column) = layout.id.as_ref().filter(|column| fields.text(column).trim().is_empty()) {
            Some(format!("{column:?} is empty"))
        } else {
            text.trim().is_empty().then(|| format!("{:?} is empty", layout.text))
        };
        let recording = layout.audio.as_ref().map(|column| fields.text(column).trim().to_owned());
        Utterance {
            id: self.ids[index].to_string(),
            position: index + 1,
            text,
            fields: row.json.to_string(),
            recording: recording.filter(|path| !path.is_empty()),
            fault: fault.map(|cause| format!("{}, line {}: {cause}", self.path.display(), row.line)),
        }
    }

    /// Recordings are named relative to the corpus file.
    pub(crate) fn locate(&self, recording: &str) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(recording)
    }
}

fn refusal(path: &Path, cause: &str) -> Error {
    Error::Input(format!("cannot use {}: {cause}", path.display()))
}

fn text_of(row: &Row, fields: &Fields, layout: &Layout) -> String {
    match &row.fault {
        Some(fault) if fields.get(&layout.text).is_none() => fault.raw.clone(),
        _ => fields.text(&layout.text),
    }
}

/// A row without an id gets its text's hash and a count, so that inserting a row renames no other.
fn ids(rows: &[Row], layout: &Layout) -> Result<Vec<Box<str>>, String> {
    let mut occurrences = HashMap::<String, usize>::new();
    let mut id_of = |row: &Row| -> Box<str> {
        let fields = Fields::from_json(&row.json);
        if let Some(id) = layout.id.as_ref().map(|column| fields.text(column)).filter(|id| !id.trim().is_empty()) {
            return id.into();
        }
        let hash = files::sha256(text_of(row, &fields, layout))[..12].to_owned();
        let count = occurrences.entry(hash.clone()).or_default();
        *count += 1;
        format!("{hash}-{count}").into()
    };
    let ids: Vec<_> = rows.iter().map(&mut id_of).collect();
    let mut lines = HashMap::with_capacity(ids.len());
    for (id, row) in ids.iter().zip(rows) {
        if let Some(first) = lines.insert(id, row.line) {
            return Err(format!(
                "the duplicate id {id:?} is on lines {first} and {}; make ids unique, or name another column with --id-column",
                row.line
            ));
        }
    }
    Ok(ids)
}
