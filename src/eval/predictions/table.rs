//! A model's answers from a file, and which questions they belong to.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use mishear_audio::conditions::Condition;
use mishear_base::Message;
use mishear_base::Remedy::{FilterConditions, FilterVoices};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_corpus::{Embedded, Fields, RawTable};

use super::question::Question;
use super::replies::Replies;
use super::selection::Selection;
use super::side::Side;
use crate::llm::Reply;

/// By [`Side`]. The first name wins.
const COLUMNS: [&[&str]; 2] = [&["clean_prediction"], &["asr_prediction", "prediction"]];
const EXPECTED: &[Embedded] = &[whole(COLUMNS[1][1]), whole(COLUMNS[1][0]), whole(COLUMNS[0][0])];
/// By [`Side`]: where saved predictions mark a refusal, since its words may not show it.
pub const DECLINED: [&str; 2] = ["clean_declined", "declined"];
pub const VARIANTS: [&str; 2] = ["voice", "condition"];

const fn whole(column: &'static str) -> Embedded {
    Embedded { column, span: |cell| Some(0..cell.len()) }
}

/// A table with `id`, and `prediction` for the answer on the transcript, or `clean_prediction`, or both.
///
/// Where an id has several takes, `voice` and `condition` say which was answered.
pub struct Predictions {
    path: PathBuf,
    /// Each with its line.
    rows: Vec<(usize, Fields)>,
    id: String,
    columns: [Option<String>; 2],
    /// By [`VARIANTS`].
    variants: [Option<String>; 2],
}

impl Predictions {
    /// Reads a CSV, TSV, JSON, JSON Lines, xlsx or Parquet file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(path.as_ref(), None)
    }

    /// Reads what is in memory, as if it were a file at `path`.
    pub fn from_bytes(path: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        Self::new(path.as_ref(), Some(bytes))
    }

    fn new(path: &Path, bytes: Option<&[u8]>) -> Result<Self> {
        let table = RawTable::read(path, bytes, EXPECTED)?;
        let columns = COLUMNS.map(|names| names.iter().find_map(|name| table.column(name).cloned()));
        let variants = VARIANTS.map(|name| table.column(name).cloned());
        let row = |(line, row): (usize, Result<Fields, String>)| {
            Ok((line, row.map_err(|cause| unusable(path, message!("line {line}: {cause}")))?))
        };
        let rows = table.rows.into_iter().map(row).collect::<Result<_>>()?;
        match table.id_column {
            Some(id) if columns != [None, None] => Ok(Self { path: path.into(), rows, id, columns, variants }),
            _ => Err(unusable(path, "it needs an \"id\" column, and \"prediction\" or \"clean_prediction\"".into())),
        }
    }

    pub(crate) fn replies(&self, selection: &Selection) -> Result<Replies> {
        let (bad, run) = (|cause| unusable(&self.path, cause), &selection.run);
        let mut by_id = HashMap::<_, Vec<_>>::new();
        for row @ (line, cells) in &self.rows {
            let id = cells.text(&self.id);
            if !selection.ids.contains(&id) {
                return Err(bad(message!("line {line}: the run {:?} has no take with the id {id:?}", run.name)));
            } else if self.columns.iter().flatten().any(|column| cells.get(column).is_some_and(|cell| cell.is_nested()))
            {
                return Err(bad(message!(
                    "line {line}: a prediction must be a text or a number, not a list or an object"
                )));
            }
            by_id.entry(id).or_default().push(row);
        }
        let variants = (0..VARIANTS.len()).filter_map(|which| self.variant_column(which, selection).transpose());
        let variants = variants.collect::<Result<Vec<_>>>()?;
        let is_for = |cells: &Fields, question: &Question| {
            variants.iter().all(|&(name, which)| {
                let (wanted, column) = (cells.text(name), &selection.variants[which].0);
                wanted.is_empty()
                    || wanted == question.value(column)
                    || question.takes.iter().all(|take| column.is(&wanted, run, take, question.severity))
            })
        };
        let (mut each, mut used) = (Vec::new(), HashSet::new());
        for question in &selection.questions {
            let rows = by_id.get(&question.id).map_or(&[][..], Vec::as_slice);
            let own = match Vec::from_iter(rows.iter().filter(|(_, cells)| is_for(cells, question)))[..] {
                [] => None,
                [row] if used.insert(std::ptr::from_ref(*row)) => Some(&row.1),
                [(line, _)] => {
                    return Err(bad(message!(
                        "line {line}: the run has several takes of an id, {:?}; say which was answered in the columns \
                         \"voice\" and \"condition\", or with {FilterVoices} and {FilterConditions}",
                        question.id
                    )));
                }
                [(first, _), (second, _), ..] => {
                    return Err(bad(message!("the duplicate id {:?} is on lines {first} and {second}", question.id)));
                }
            };
            // The clean text is the same for each take of an id, so its answer need be given only once.
            let clean = own
                .into_iter()
                .chain(rows.iter().map(|(_, cells)| cells))
                .find_map(|cells| self.reply(cells, Side::Clean));
            each.push([own.and(clean), own.and_then(|cells| self.reply(cells, Side::Asr))]);
        }
        let sides = Side::BOTH.into_iter().filter(|&side| self.columns[side as usize].is_some()).collect();
        Ok(Replies { method: self.name(), sides, each, stopped: None })
    }

    /// Reports and pages are shared, so an absolute path loses the folders above the working one, or else all of them.
    fn name(&self) -> String {
        let below = std::env::current_dir().ok().and_then(|folder| self.path.strip_prefix(folder).ok());
        let alone = self.path.file_name().filter(|_| self.path.is_absolute()).map(Path::new);
        below.or(alone).unwrap_or(&self.path).display().to_string()
    }

    /// A column of that name can mean something else, such as how the model was prompted. But one that names a voice or
    /// a condition which the run lacks shows that the answers are to other transcripts.
    fn variant_column(&self, which: usize, selection: &Selection) -> Result<Option<(&String, usize)>> {
        let Some(column) = &self.variants[which] else { return Ok(None) };
        let values =
            Vec::from_iter(self.rows.iter().map(|(_, cells)| cells.text(column)).filter(|value| !value.is_empty()));
        let (name, known) = (VARIANTS[which], &selection.variants[which].1);
        if values.is_empty() || values.iter().any(|value| value.split('|').any(|name| known.contains(name))) {
            return Ok(Some((column, which)));
        }
        let is_of_another_run = match name {
            "voice" => known.iter().any(|voice| !voice.is_empty()),
            _ => values[0].starts_with("simulated") || Condition::parse(&values[0]).is_ok(),
        };
        let (run, value) = (&selection.run.name, &values[0]);
        if is_of_another_run {
            return Err(unusable(
                &self.path,
                message!(
                    "the run {run:?} has no {name} {value:?}; name the run that was answered, or take the column {column:?} out"
                ),
            ));
        }
        tracing::warn!(
            "{}: the column {column:?} is ignored, since the run has no {name} {value:?}",
            self.path.display()
        );
        Ok(None)
    }

    fn reply(&self, cells: &Fields, side: Side) -> Option<Reply> {
        let text = cells.get(self.columns[side as usize].as_ref()?)?.text();
        Some(Reply {
            text,
            truncated: false,
            declined: cells.text(DECLINED[side as usize]).eq_ignore_ascii_case("true"),
        })
    }
}

fn unusable(path: &Path, cause: Message) -> Error {
    Error::Input(message!("cannot use {}: {cause}", path.display()))
}
