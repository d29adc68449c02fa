//! Tables in, as people save them.

mod delimited;
mod encoding;
mod faults;
mod fields;
mod grid;
mod ids;
mod json;
mod open;
mod plain;
mod quoting;
mod records;
mod roles;
mod table;
#[cfg(test)]
mod tests;
mod xlsx;

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::util::error::{Error, FileContext, Result};
use crate::util::files;
pub(crate) use faults::LONGEST_TEXT;
use faults::RowCheck;
pub(crate) use fields::{Cell, Fields};
use ids::Ids;
pub(crate) use quoting::Quoting;
use roles::Wanted;
pub(crate) use roles::{Embedded, Layout};
pub(crate) use table::{Charset, Format};
use table::{Row, Table};

/// How to read a corpus file, where its name and header do not say.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The columns to speak, each separately.
    pub text_columns: Vec<String>,
    /// The column of ids.
    pub id_column: Option<String>,
    /// The column of recordings' paths.
    pub audio_column: Option<String>,
    /// The file's encoding, such as `big5`.
    pub encoding: Option<String>,
    /// The file's format, named as its extension would be.
    pub format: Option<String>,
    /// For a table with no header, a name for each of its columns, in order.
    pub columns: Vec<String>,
    /// Whether quotation marks enclose cells, as in CSV, or are part of the text. By default the file tells.
    pub quoted: Option<bool>,
    /// The column of transcripts, in a file of pairs.
    pub asr_column: Option<String>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// `Some` for a file of pairs, with the name of its transcripts' column if that was given.
    pub(crate) transcript_column: Option<Option<String>>,
    pub(crate) embedded_texts: &'static [Embedded],
    pub(crate) embedded_transcripts: &'static [Embedded],
}

/// The utterances to speak. A row that cannot be read is kept, and fails alone when it is run.
pub struct Corpus {
    pub(crate) path: PathBuf,
    pub(crate) sha256: String,
    pub(crate) layout: Layout,
    rows: Vec<Row>,
    ids: Ids,
    /// Each utterance's row, and its index among the text columns.
    utterances: Vec<(u32, u16)>,
    /// Those of the embedded columns that the file has.
    embedded: Vec<Embedded>,
}

/// One text of one corpus row.
#[derive(Debug, Clone)]
pub(crate) struct Utterance {
    pub id: String,
    /// The text's column where the corpus has several to speak, and otherwise empty.
    pub part: String,
    /// Its row's place among the rows, from 1.
    pub position: usize,
    pub text: String,
    /// Every cell of the row, as a JSON object.
    pub fields: String,
    /// The path of a recording to transcribe, as the row gives it.
    pub recording: Option<String>,
    /// What was heard, in a file of pairs.
    pub transcript: Option<String>,
    /// Why the row cannot be used, with its file and line.
    pub fault: Option<String>,
}

impl Corpus {
    /// Reads a text, CSV, TSV, JSON, JSON Lines or xlsx file. The path `-` is stdin.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_with(path, &ReadOptions::default())
    }

    /// Reads a file whose columns, format or encoding must be named.
    pub fn read_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        if path == Path::new("-") {
            std::io::stdin().read_to_end(&mut bytes).cannot("read", Path::new(open::STDIN))?;
            return Self::parse(bytes, Path::new(open::STDIN), options);
        }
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

    pub(crate) fn parse(bytes: Vec<u8>, path: &Path, options: &ReadOptions) -> Result<Self> {
        let ReadOptions {
            text_columns: text, id_column: id, audio_column: audio, transcript_column: transcript, ..
        } = options.clone();
        let wanted = Wanted {
            text,
            id,
            audio,
            transcript,
            columns: options.columns.clone(),
            quoted: options.quoted,
            embedded_texts: options.embedded_texts,
            embedded_transcripts: options.embedded_transcripts,
        };
        let sha256 = files::sha256(&bytes);
        let table = open::table(&bytes, path, options, &wanted);
        drop(bytes);
        table.and_then(|table| Self::of(table, path, sha256, &wanted)).map_err(|cause| refusal(path, &cause))
    }

    fn of(table: Table, path: &Path, sha256: String, wanted: &Wanted) -> Result<Self, String> {
        if table.rows.is_empty() && (table.columns.is_empty() || wanted.is_header(&table.columns)) {
            return Err("it has no rows".into());
        }
        let layout = wanted.assign(&table)?;
        let ids = Ids::of(&table.rows, &layout)?;
        for doubt in table.doubts.iter().chain(&faults::null_words(&table.rows, &layout)) {
            tracing::warn!("{}: {doubt}", path.display());
        }
        let utterances = (0..)
            .zip(&table.rows)
            .flat_map(|(index, row)| parts(row, &layout).into_iter().map(move |part| (index, part)))
            .collect();
        let embedded = wanted
            .embedded_texts
            .iter()
            .chain(wanted.embedded_transcripts)
            .filter(|each| layout.column(each.column).is_some())
            .copied()
            .collect();
        Ok(Self { path: path.to_owned(), sha256, layout, rows: table.rows, ids, utterances, embedded })
    }

    /// The default name of its run.
    pub(crate) fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The number of rows.
    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn utterances(&self) -> impl Iterator<Item = Utterance> {
        (0..self.utterances.len()).map(|index| self.utterance(index))
    }

    /// An utterance's id and part.
    pub(crate) fn name(&self, index: usize) -> (&str, &str) {
        let (row, part) = self.utterances[index];
        (self.ids.get(row as usize), if self.layout.text.len() > 1 { &self.layout.text[usize::from(part)] } else { "" })
    }

    /// A function from an id and a part to that utterance's index.
    pub(crate) fn finder(&self) -> impl Fn(&str, &str) -> Option<usize> {
        let mut sorted: Vec<u32> = (0..self.utterances.len() as u32).collect();
        sorted.sort_unstable_by_key(|&index| self.name(index as usize));
        move |id, part| {
            let at = sorted.binary_search_by_key(&(id, part), |&index| self.name(index as usize)).ok()?;
            Some(sorted[at] as usize)
        }
    }

    /// Where an utterance's text is, for a message: `a.csv, line 3, column "text"`.
    pub(crate) fn place(&self, index: usize) -> String {
        let (row, part) = self.utterances[index];
        self.place_of(&self.rows[row as usize], Some(&self.layout.text[usize::from(part)]))
    }

    /// A message about an utterance: its id, `verb`, its place unless `reason` starts with one, and `reason`.
    pub(crate) fn about(&self, index: usize, verb: &str, reason: &str) -> String {
        let is_placed = reason.starts_with(&format!("{}, line ", self.path.display()));
        let place = if is_placed { String::new() } else { self.place(index) + ": " };
        format!("row {:?}{verb} {place}{reason}", self.name(index).0)
    }

    fn place_of(&self, row: &Row, column: Option<&str>) -> String {
        let column = column.filter(|_| self.layout.format != Format::Txt).map(|name| format!(", column {name:?}"));
        format!("{}, line {}{}", self.path.display(), row.line, column.unwrap_or_default())
    }

    pub(crate) fn utterance(&self, index: usize) -> Utterance {
        let (name, (index, part)) = (self.name(index), self.utterances[index]);
        let (row, layout) = (&self.rows[index as usize], &self.layout);
        let (fields, column) = (Fields::from_json(&row.json), &layout.text[usize::from(part)]);
        let extract = |column: &str| Embedded::extract(&self.embedded, column, fields.text(column));
        let text = extract(column).filter(|_| row.fault.is_none()).unwrap_or_else(|| text_of(row, &fields, column));
        let fault = RowCheck { row, fields: &fields, layout, embedded: &self.embedded }.fault(column, &text);
        let recording = layout.audio.as_ref().map(|column| fields.text(column).trim().to_owned());
        Utterance {
            id: name.0.into(),
            part: name.1.into(),
            position: index as usize + 1,
            text,
            fields: row.json.to_string(),
            recording: recording.filter(|path| !path.is_empty()),
            transcript: layout.transcript.as_deref().and_then(extract),
            fault: fault.map(|(column, cause)| format!("{}: {cause}", self.place_of(row, column))),
        }
    }

    /// Each row's id and cells, for a table that is not to be spoken.
    pub(crate) fn rows(&self) -> impl Iterator<Item = Result<(&str, Fields)>> {
        self.rows.iter().enumerate().map(|(index, row)| match &row.fault {
            Some(fault) => Err(refusal(&self.path, &format!("line {}: {}", row.line, fault.cause))),
            None => Ok((self.ids.get(index), Fields::from_json(&row.json))),
        })
    }

    /// Recordings are named relative to the corpus file.
    pub(crate) fn locate(&self, recording: &str) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(recording)
    }
}

fn refusal(path: &Path, cause: &str) -> Error {
    Error::Input(format!("cannot use {}: {cause}", path.display()))
}

/// The text columns that have something to say in this row. If none has, the first stands for the row, and fails.
fn parts(row: &Row, layout: &Layout) -> Vec<u16> {
    if layout.text.len() == 1 || row.fault.is_some() {
        return vec![0];
    }
    let fields = Fields::from_json(&row.json);
    let filled: Vec<u16> = (0..)
        .zip(&layout.text)
        .filter(|(_, column)| !fields.text(column).trim().is_empty())
        .map(|(part, _)| part)
        .collect();
    if filled.is_empty() { vec![0] } else { filled }
}

fn text_of(row: &Row, fields: &Fields, column: &str) -> String {
    match &row.fault {
        Some(fault) if fields.get(column).is_none() => fault.raw.clone(),
        _ => fields.text(column),
    }
}
