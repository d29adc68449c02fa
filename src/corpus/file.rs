//! One file of a corpus: the texts that each of its rows has, and what to say of their places.

use std::path::{Path, PathBuf};

use serde_json::Value;
use serde_json_path::JsonPath;

use super::document;
use super::error::{ReadError, Result};
use super::faults::{self, RowCheck};
use super::fields::Fields;
use super::ids::{self, Ids};
use super::layout::Layout;
use super::location::Location;
use super::options::{Embedded, ReadOptions};
use super::recording::{self, Recording, Segment};
use super::rows::Row;
use super::spool::Spool;
use super::table::{Format, Table};
use super::utterance::Utterance;
use crate::util::threads::map_in_parallel;

/// A row is stored with each of its texts.
const MOST_TEXTS: usize = 4096;

pub struct File {
    pub path: PathBuf,
    pub layout: Layout,
    pub table: Table,
    pub ids: Ids,
    /// Those of the embedded columns that the file has.
    embedded: Vec<Embedded>,
}

impl File {
    /// Gives `add` each utterance's row and part. Each id begins with `prefix`.
    pub fn of(
        table: Table,
        path: &Path,
        prefix: String,
        options: &ReadOptions,
        add: &mut (dyn FnMut(usize, &str) + Send),
    ) -> Result<Self> {
        if table.rows.len() == 0 && (table.columns.is_empty() || options.is_header(&table.columns)) {
            return Err(ReadError::Refused("it has no rows".into()));
        }
        let layout = options.assign(&table).map_err(|error| match error {
            ReadError::NoTextColumn(cause) => ReadError::NoTextColumn(advice(&table).unwrap_or(cause)),
            error => error,
        })?;
        let embedded = options.embedded_texts.iter().chain(options.embedded_transcripts);
        let embedded = embedded.filter(|each| layout.column(each.column).is_some()).copied().collect();
        let mut file = Self { path: path.to_owned(), layout, table, ids: Ids::after(prefix), embedded };
        if !file.table.records.is_empty() && options.id_column.is_none() && !file.has_whole_ids()? {
            file.layout.id = None;
        }
        let null_word = file.index(add)?;
        for doubt in file.table.doubts.iter().chain(&null_word) {
            tracing::warn!("{}: {doubt}", path.display());
        }
        Ok(file)
    }

    /// The rows of a document can be of several kinds, so a key called `id` need not tell them apart.
    fn has_whole_ids(&self) -> Result<bool> {
        let (mut ids, mut are_given) = (Ids::default(), true);
        for index in 0..self.table.rows.len() {
            ids.push(ids::given(&Fields::from_json(&self.table.rows.get(index)?.json), &self.layout), || {
                are_given = false;
                Vec::new()
            });
        }
        Ok(are_given && ids.first_duplicate().is_none())
    }

    /// Returns any warning about a transcript.
    fn index(&mut self, add: &mut (dyn FnMut(usize, &str) + Send)) -> Result<Option<String>> {
        let Self { layout, table, ids, .. } = self;
        let (named, columns): (Vec<_>, Vec<_>) = layout.text.iter().partition(|name| layout.is_path(name));
        let (paths, mut null_word) = (document::parse_paths(named.iter().copied())?, None);
        let mut unmatched: Vec<(&String, &JsonPath)> =
            named.into_iter().zip(&paths).filter(|_| table.records.is_empty()).collect();
        let mut visit = |index: usize, (row, id, texts, doubt): (Row, _, Vec<String>, Option<String>)| -> Result<()> {
            null_word = null_word.take().or(doubt);
            let mut found = Vec::new();
            if !paths.is_empty() {
                let value: Value =
                    serde_json::from_str(&row.json).map_err(|cause| format!("line {}: {cause}", row.line))?;
                unmatched.retain(|(_, path)| !path.query(&value).iter().any(|node| node.is_string()));
                let places = table
                    .records
                    .get(index)
                    .map_or_else(|| Location::of_strings(&paths, &value), |record| record.texts.clone());
                let is_column = |at: &Location| columns.iter().any(|column| *at == Location::default().key(column));
                found.extend(
                    places
                        .iter()
                        .filter(|at| !is_column(at))
                        .filter_map(|at| Some((at.to_string(), at.get(&value)?.as_str()?.to_owned()))),
                );
                if found.len() > MOST_TEXTS {
                    return Err(format!(
                        "line {} has more than {MOST_TEXTS} texts; save it as a .json file of its own",
                        row.line
                    )
                    .into());
                }
            }
            let texts = || texts.iter().chain(found.iter().map(|(_, text)| text));
            ids.push(id, || texts().cloned().collect());
            if !layout.has_parts() {
                add(index, "");
                return Ok(());
            }
            let names = columns.iter().copied().chain(found.iter().map(|(name, _)| name)).zip(texts());
            let filled = Vec::from_iter(names.filter(|(_, text)| row.fault.is_none() && !text.trim().is_empty()));
            filled.iter().for_each(|(name, _)| add(index, name));
            if filled.is_empty() {
                // The first stands for the row. A column then fails, and a path leaves the row as it is.
                add(index, columns.first().filter(|_| paths.is_empty()).map_or("$", |column| column));
            }
            Ok(())
        };
        let rows = (0..table.rows.len()).map(|index| table.rows.get(index));
        let parse = |row: Result<Row>| -> Result<_> {
            let row = row?;
            let fields = Fields::from_json(&row.json);
            let (id, doubt) = (ids::given(&fields, layout), faults::null_word(&row, &fields, layout));
            let needed = columns.iter().filter(|_| id.is_none() || layout.has_parts());
            let texts = needed.map(|column| row.text(&fields, column)).collect();
            Ok((row, id, texts, doubt))
        };
        map_in_parallel(rows, parse, |rows| rows.enumerate().try_for_each(|(index, row)| visit(index, row?)))?;
        if let Some((path, _)) = unmatched.first() {
            return Err(document::no_match(path, table.top()).into());
        }
        ids.finish(&table.rows, layout)?;
        Ok(null_word)
    }

    /// Where a text is, for a message: `a.csv, line 3, column "text"`.
    pub fn place(&self, row: usize, part: Option<&str>) -> String {
        let (path, line) = (self.path.display(), self.table.rows.line(row));
        if let Some(record) = self.table.records.get(row) {
            let inside = part.and_then(Location::parse).filter(|_| !record.is_string).unwrap_or_default();
            return format!("{path}, {}", record.at.join(&inside.0));
        }
        let inside = part.filter(|_| self.layout.format != Format::Txt).map(|name| match self.layout.is_path(name) {
            true => format!(", {name}"),
            false => format!(", column {name:?}"),
        });
        match self.layout.format {
            // It is from the file of transcripts.
            _ if line == 0 => format!("{path}, at its end"),
            Format::Parquet { .. } => format!("{path}, row {line}{}", inside.unwrap_or_default()),
            _ => format!("{path}, line {line}{}", inside.unwrap_or_default()),
        }
    }

    /// Its position is that in this file.
    pub fn utterance(&self, index: usize, row: Row, part: &str) -> Utterance {
        let (fields, layout) = (Fields::from_json(&row.json), &self.layout);
        let (mut text, mut fault) = self.text(index, &row, &fields, part);
        if fault.is_none() && part != "$" {
            match layout.labels(&row.json, Some(part)) {
                Ok(labels) => text = labels.map_or(text, |labels| labels.text),
                Err(cause) => fault = Some(format!("{}: {cause}", self.place(index, None))),
            }
        }
        let recording = self.recording_name(index, &fields);
        if let Some(Err(cause)) = layout.audio.as_ref().map(|column| Segment::of(&fields, column)) {
            fault.get_or_insert(format!("{}: {cause}", self.place(index, None)));
        }
        Utterance {
            id: self.ids.get(index).into(),
            part: part.into(),
            position: index + 1,
            is_left: part == "$" && fault.is_none(),
            text,
            recording,
            transcript: layout.transcript.as_deref().and_then(|column| self.extract(&fields, column)),
            fault,
            fields: row.json,
        }
    }

    /// With why it cannot be used.
    fn text(&self, index: usize, row: &Row, fields: &Fields, part: &str) -> (String, Option<String>) {
        let layout = &self.layout;
        let check = RowCheck { row, fields, layout, embedded: &self.embedded };
        let placed = |part, cause| format!("{}: {cause}", self.place(index, part));
        if layout.is_path(part) {
            let value = serde_json::from_str(&row.json).unwrap_or_default();
            let text = layout.location(Some(part)).get(&value).and_then(Value::as_str).unwrap_or_default();
            return (
                text.into(),
                check.fault_at_path(text).map(|cause| placed(Some(part).filter(|part| *part != "$"), cause)),
            );
        }
        let column = layout.text.iter().find(|column| *column == part).unwrap_or(&layout.text[0]);
        let text =
            self.extract(fields, column).filter(|_| row.fault.is_none()).unwrap_or_else(|| row.text(fields, column));
        let fault = check.fault(column, &text).map(|(column, cause)| placed(column, cause));
        (text, fault)
    }

    fn extract(&self, fields: &Fields, column: &str) -> Option<String> {
        Embedded::extract(&self.embedded, column, fields.text(column))
    }

    fn recording_name(&self, index: usize, fields: &Fields) -> Option<String> {
        let path = fields.get(self.layout.audio.as_ref()?).and_then(recording::path_in).filter(|path| !path.is_empty());
        path.or_else(|| self.held(index).map(|_| format!("of row {}", index + 1)))
    }

    fn held(&self, index: usize) -> Option<(Spool, usize)> {
        let recordings = self.table.recordings.as_ref()?;
        let (start, &end) =
            (index.checked_sub(1).map_or(Some(&0), |before| recordings.ends.get(before))?, recordings.ends.get(index)?);
        (end > *start).then(|| (recordings.bytes.after(*start), end - start))
    }

    /// Recordings are named relative to the file.
    pub fn recording(&self, index: usize, utterance: &Utterance) -> Option<Recording> {
        let (name, held) = (utterance.recording.as_ref()?, self.held(index));
        let folder = self.path.parent().filter(|_| held.is_none()).unwrap_or(Path::new(""));
        let segment = Segment::of(&Fields::from_json(&utterance.fields), self.layout.audio.as_ref()?).ok().flatten();
        Some(Recording { path: folder.join(name), held, segment })
    }
}

/// For a table with no text column, whose cells may hold the texts.
fn advice(table: &Table) -> Option<String> {
    match &table.format {
        Format::Json { key: None } => document::advice(std::iter::once(table.top().collect()), 2),
        Format::Json { key: Some(key) } => {
            document::advice(std::iter::once(serde_json::json!({ key: table.top().collect::<Value>() })), 3)
        }
        _ => document::advice(table.top(), 1),
    }
}
