//! One file of a corpus: the texts that each of its rows has.

use std::path::{Path, PathBuf};

use mishear_base::Message;
use mishear_base::Remedy::ReadTextColumns;
use mishear_base::message;
use mishear_base::threads::map_in_parallel;
use serde_json::Value;
use serde_json_path::JsonPath;

use crate::formats::json;
use crate::io::error::{ReadError, Result};
use crate::row::fields::Fields;
use crate::row::location::Location;
use crate::row::non_finite;
use crate::row::paths::parse_paths;
use crate::row::store::Row;
use crate::schema::audio_column::{self, Found, SPEAK_THEM};
use crate::schema::dialect::Dialect;
use crate::schema::ids::{self, Ids};
use crate::schema::layout::Layout;
use crate::schema::options::{Embedded, ReadOptions};
use crate::schema::protect::has_usual_mark;
use crate::schema::table::Table;

/// In one row.
const MOST_TEXTS: usize = 4096;

pub struct File {
    pub path: PathBuf,
    pub layout: Layout,
    pub table: Table,
    pub ids: Ids,
    /// Those of the embedded columns that the file has.
    pub embedded: Vec<Embedded>,
    /// Why its rows may not be spoken, if it seems to have recordings that cannot be used.
    pub audio_doubt: Option<Message>,
    /// Whether some text has a mark that is protected by default.
    pub has_marks: bool,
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
        if options.finds_empty(&table) {
            return Err(ReadError::Refused("it has no rows".into()));
        }
        let mut layout = options.assign(&table).map_err(|error| match error {
            ReadError::NoTextColumn(cause) => ReadError::NoTextColumn(advice(&table).unwrap_or(cause)),
            error => error,
        })?;
        let audio_doubt = find_recordings(&table, path, &mut layout, options)?;
        let embedded = options.embedded_texts.iter().chain(options.embedded_transcripts);
        let embedded = embedded.filter(|each| layout.column(each.column).is_some()).copied().collect();
        let (path, ids) = (path.to_owned(), Ids::after(prefix));
        let mut file = Self { path, layout, table, ids, embedded, audio_doubt, has_marks: false };
        if !file.table.records.is_empty() && options.id_column.is_none() && !file.has_whole_ids()? {
            file.layout.id = None;
        }
        file.index(add)?;
        Ok(file)
    }

    /// Whether its text is only a part of a cell.
    pub fn embeds_its_text(&self) -> bool {
        self.embedded
            .iter()
            .any(|each| self.layout.column(each.column).is_some_and(|own| self.layout.text.contains(own)))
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

    fn index(&mut self, add: &mut (dyn FnMut(usize, &str) + Send)) -> Result<()> {
        let Self { layout, table, ids, has_marks, .. } = self;
        let (named, columns): (Vec<_>, Vec<_>) = layout.text.iter().partition(|name| layout.is_path(name));
        let paths = parse_paths(named.iter().copied())?;
        let mut unmatched: Vec<(&String, &JsonPath)> =
            named.into_iter().zip(&paths).filter(|_| table.records.is_empty()).collect();
        let mut visit = |index: usize, (row, id, texts): (Row, _, Vec<String>)| -> Result<()> {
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
                        .filter(|at| !is_column(at) && !non_finite::is_note(at))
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
            *has_marks = *has_marks || texts().any(|text| has_usual_mark(text));
            if !layout.has_parts() {
                add(index, "");
                return Ok(());
            }
            let names = columns.iter().copied().chain(found.iter().map(|(name, _)| name)).zip(texts());
            let filled = Vec::from_iter(names.filter(|(_, text)| row.fault.is_none() && !text.trim().is_empty()));
            if layout.together && !filled.is_empty() {
                let spoken = filled.iter().filter(|(_, text)| !layout.leaves_among_others(text));
                let names = Value::from_iter(spoken.map(|(name, _)| name.as_str()));
                add(index, &if names[0].is_null() { "$".into() } else { names.to_string() });
                return Ok(());
            }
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
            let id = ids::given(&fields, layout);
            let texts = columns.iter().map(|column| row.text(&fields, column)).collect();
            Ok((row, id, texts))
        };
        map_in_parallel(rows, parse, |rows| rows.enumerate().try_for_each(|(index, row)| visit(index, row?)))?;
        if let Some((path, _)) = unmatched.first() {
            return Err(json::no_match(path, table.top()).into());
        }
        Ok(ids.finish(&table.rows, layout)?)
    }
}

/// Sets the audio column if the cells show one, or says why they leave it in doubt.
fn find_recordings(table: &Table, path: &Path, layout: &mut Layout, options: &ReadOptions) -> Result<Option<Message>> {
    if layout.audio.is_some() || !options.looks_for_audio() {
        return Ok(None);
    }
    let taken = Vec::from_iter(layout.text.iter().chain(&layout.spoken).cloned());
    Ok(match audio_column::find(table, path.parent().unwrap_or(Path::new("")), &taken)? {
        Found::Nothing => None,
        Found::Doubt(doubt) => Some(doubt),
        Found::Column(column, _) if layout.has_parts() => Some(message!(
            "its recordings in {column:?} cannot go with several text columns, or with a path; \
             name just one with {ReadTextColumns}, or {SPEAK_THEM}"
        )),
        Found::Column(column, doubt) => {
            layout.audio = Some(column);
            doubt
        }
    })
}

/// For a table with no text column, whose cells may hold the texts.
fn advice(table: &Table) -> Option<Message> {
    match &table.format {
        Dialect::Json { key: None } => json::advice(std::iter::once(table.top().collect()), 2),
        Dialect::Json { key: Some(key) } => {
            json::advice(std::iter::once(serde_json::json!({ key: table.top().collect::<Value>() })), 3)
        }
        _ => json::advice(table.top(), 1),
    }
}
