//! A corpus that has been read: its ids in memory, and its rows fetched by their index.

use std::path::{Path, PathBuf};

use super::error::ReadError;
use super::faults::{self, RowCheck};
use super::fields::Fields;
use super::ids::Ids;
use super::options::{Embedded, ReadOptions};
use super::roles::Layout;
use super::rows::{Row, Rows};
use super::table::{Format, Table};
use super::utterance::Utterance;
use crate::util::error::Result;

/// The utterances to speak. A row that cannot be read is kept, and fails alone when it is run.
///
/// A large corpus keeps its rows in a temporary file of its own, so the file that it was read from may change or go.
pub struct Corpus {
    pub(crate) path: PathBuf,
    pub(crate) sha256: String,
    pub(crate) layout: Layout,
    rows: Rows,
    ids: Ids,
    /// Each utterance's row, and its index among the text columns.
    utterances: Vec<(u32, u16)>,
    /// Those of the embedded columns that the file has.
    embedded: Vec<Embedded>,
}

impl Corpus {
    pub(super) fn of(table: Table, path: &Path, sha256: String, options: &ReadOptions) -> Result<Self, ReadError> {
        if table.rows.len() == 0 && (table.columns.is_empty() || options.is_header(&table.columns)) {
            return Err(ReadError::Refused("it has no rows".into()));
        }
        let layout = options.assign(&table)?;
        let (mut ids, mut utterances, mut null_word) = (Ids::default(), Vec::new(), None);
        for index in 0..table.rows.len() {
            let row = table.rows.get(index)?;
            let fields = Fields::from_json(&row.json);
            ids.push(&row, &fields, &layout);
            utterances.extend(parts(&row, &fields, &layout).into_iter().map(|part| (index as u32, part)));
            null_word = null_word.or_else(|| faults::null_word(&row, &fields, &layout));
        }
        ids.finish(&table.rows, &layout)?;
        for doubt in table.doubts.iter().chain(&null_word) {
            tracing::warn!("{}: {doubt}", path.display());
        }
        let embedded = options
            .embedded_texts
            .iter()
            .chain(options.embedded_transcripts)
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

    pub(crate) fn utterances(&self) -> impl Iterator<Item = Result<Utterance>> {
        (0..self.utterances.len()).map(|index| self.utterance(index))
    }

    /// An utterance's id and part.
    pub(crate) fn name(&self, index: usize) -> (&str, &str) {
        let (row, part) = self.utterances[index];
        (self.ids.get(row as usize), if self.layout.text.len() > 1 { &self.layout.text[usize::from(part)] } else { "" })
    }

    /// The place of an utterance's row among the rows, from 1.
    pub(crate) fn position(&self, index: usize) -> usize {
        self.utterances[index].0 as usize + 1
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
        self.place_of(self.rows.line(row as usize), Some(&self.layout.text[usize::from(part)]))
    }

    /// A message about an utterance: its id, `verb`, its place unless `reason` starts with one, and `reason`.
    pub(crate) fn about(&self, index: usize, verb: &str, reason: &str) -> String {
        let is_placed = reason.starts_with(&format!("{}, line ", self.path.display()));
        let place = if is_placed { String::new() } else { self.place(index) + ": " };
        format!("row {:?}{verb} {place}{reason}", self.name(index).0)
    }

    fn place_of(&self, line: usize, column: Option<&str>) -> String {
        let column = column.filter(|_| self.layout.format != Format::Txt).map(|name| format!(", column {name:?}"));
        format!("{}, line {line}{}", self.path.display(), column.unwrap_or_default())
    }

    pub(crate) fn utterance(&self, index: usize) -> Result<Utterance> {
        let (name, (index, part)) = (self.name(index), self.utterances[index]);
        let (row, layout) = (self.row(index as usize)?, &self.layout);
        let (fields, column) = (Fields::from_json(&row.json), &layout.text[usize::from(part)]);
        let extract = |column: &str| Embedded::extract(&self.embedded, column, fields.text(column));
        let text = extract(column).filter(|_| row.fault.is_none()).unwrap_or_else(|| row.text(&fields, column));
        let fault = RowCheck { row: &row, fields: &fields, layout, embedded: &self.embedded }.fault(column, &text);
        let recording = layout.audio.as_ref().map(|column| fields.text(column).trim().to_owned());
        Ok(Utterance {
            id: name.0.into(),
            part: name.1.into(),
            position: index as usize + 1,
            text,
            recording: recording.filter(|path| !path.is_empty()),
            transcript: layout.transcript.as_deref().and_then(extract),
            fault: fault.map(|(column, cause)| format!("{}: {cause}", self.place_of(row.line, column))),
            fields: row.json,
        })
    }

    /// Each row's id and cells, for a table that is not to be spoken.
    pub(crate) fn rows(&self) -> impl Iterator<Item = Result<(&str, Fields)>> {
        (0..self.len()).map(|index| match self.row(index)? {
            Row { line, fault: Some(fault), .. } => {
                Err(ReadError::Refused(format!("line {line}: {}", fault.cause)).at(&self.path))
            }
            row => Ok((self.ids.get(index), Fields::from_json(&row.json))),
        })
    }

    fn row(&self, index: usize) -> Result<Row> {
        self.rows.get(index).map_err(|cause| cause.at(&self.path))
    }

    /// Recordings are named relative to the corpus file.
    pub(crate) fn locate(&self, recording: &str) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(recording)
    }
}

/// The text columns that have something to say in this row. If none has, the first stands for the row, and fails.
fn parts(row: &Row, fields: &Fields, layout: &Layout) -> Vec<u16> {
    if layout.text.len() == 1 || row.fault.is_some() {
        return vec![0];
    }
    let filled: Vec<u16> = (0..)
        .zip(&layout.text)
        .filter(|(_, column)| !fields.text(column).trim().is_empty())
        .map(|(part, _)| part)
        .collect();
    if filled.is_empty() { vec![0] } else { filled }
}
