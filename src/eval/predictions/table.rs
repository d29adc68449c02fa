//! Which questions the rows of one file of predictions belong to.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use mishear_audio::conditions::Condition;
use mishear_base::Message;
use mishear_base::Remedy::{FilterConditions, FilterVoices};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_corpus::Fields;

use super::columns::{ReplyColumns, VARIANTS};
use crate::eval::question::Question;
use crate::eval::selection::Selection;
use crate::eval::side::Side;
use crate::llm::Reply;

pub struct PredictionTable {
    pub path: PathBuf,
    /// Each with its number, and what that counts.
    pub rows: Vec<(usize, Fields)>,
    pub place: &'static str,
    /// With none, the rows are the questions' in order.
    pub id: Option<String>,
    /// By [`Side`].
    pub columns: [Option<ReplyColumns>; 3],
    /// By [`VARIANTS`].
    pub variants: [Option<String>; 2],
}

impl PredictionTable {
    /// Refuses a side that another file has answered.
    pub fn add_sides(&self, sides: &mut Vec<Side>) -> Result<()> {
        for side in Side::ALL.into_iter().filter(|&side| self.columns[side as usize].is_some()) {
            if sides.contains(&side) {
                return Err(unusable(
                    &self.path,
                    message!("another file has the answers on the {} text", side.title()),
                ));
            }
            sides.push(side);
        }
        Ok(())
    }

    /// For each question, by [`Side`].
    pub fn replies(&self, selection: &Selection, has_slots: bool) -> Result<Vec<[Option<Reply>; 3]>> {
        let (bad, run, place) = (|cause| unusable(&self.path, cause), &selection.run, self.place);
        let is_nested = |cells: &Fields| {
            self.columns.iter().flatten().any(|own| cells.get(&own.text).is_some_and(|cell| cell.is_nested()))
        };
        if let Some((line, _)) = self.rows.iter().find(|(_, cells)| !has_slots && is_nested(cells)) {
            return Err(bad(message!(
                "{place} {line}: a prediction must be a text or a number, not a list or an object"
            )));
        }
        let Some(id) = &self.id else { return self.in_order(selection) };
        let mut by_id = HashMap::<_, Vec<_>>::new();
        for row @ (line, cells) in &self.rows {
            let id = cells.text(id);
            if !selection.ids.contains(&id) {
                return Err(bad(message!("{place} {line}: the run {:?} has no take with the id {id:?}", run.name)));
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
        let (mut each, mut used, is_only_clean) = (Vec::new(), HashSet::new(), self.columns[1..] == [None, None]);
        for question in &selection.questions {
            let rows = by_id.get(&question.id).map_or(&[][..], Vec::as_slice);
            let own = match Vec::from_iter(rows.iter().filter(|(_, cells)| is_for(cells, question)))[..] {
                [] => None,
                [row] if used.insert(std::ptr::from_ref(*row)) || is_only_clean => Some(&row.1),
                [(line, _)] => {
                    return Err(bad(message!(
                        "{place} {line}: the run has several takes of an id, {:?}; say which was answered in the columns \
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
            let [asr, control] = [Side::Asr, Side::Control].map(|side| self.reply(own?, side));
            each.push([own.and(clean), asr, control]);
        }
        Ok(each)
    }

    /// A row for each question that the answered file had. A noisy copy lacks those of which nothing was heard.
    fn in_order(&self, selection: &Selection) -> Result<Vec<[Option<Reply>; 3]>> {
        let is_of_the_copy = self.columns[Side::Asr as usize].is_some();
        let has_row = |question: &Question| !is_of_the_copy || !question.is_void(&selection.run.corpus.layout);
        let has_rows = Vec::from_iter(selection.questions.iter().map(has_row));
        let (rows, left) = (has_rows.iter().filter(|&&has_row| has_row).count(), selection.unspoken.len());
        if rows + left != self.rows.len() || selection.is_cut {
            let cause = message!(
                "it has no ids, and {} sentences where the chosen takes have {}",
                self.rows.len(),
                rows + left
            );
            return Err(unusable(&self.path, cause));
        }
        // The rows that have no take are in the file too.
        let (mut skipped, mut next) = (selection.unspoken.iter().peekable(), 0);
        let replies = |(question, has_row): (&Question, bool)| {
            while skipped.next_if(|&&position| position < question.takes[0].position).is_some() {
                next += 1;
            }
            let row = self.rows.get(next).filter(|_| has_row);
            next += usize::from(has_row);
            Side::ALL.map(|side| self.reply(&row?.1, side))
        };
        Ok(selection.questions.iter().zip(has_rows).map(replies).collect())
    }

    /// Reports and pages are shared, so an absolute path loses the folders above the working one, or else all of them.
    pub fn name(&self) -> String {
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
        let columns = self.columns[side as usize].as_ref()?;
        let is_true = |mark: &String| matches!(cells.text(mark).to_lowercase().trim(), "true" | "yes" | "1" | "1.0");
        let [truncated, declined] = [&columns.truncated, &columns.declined].map(|mark| mark.iter().any(is_true));
        Some(Reply { text: cells.get(&columns.text)?.text(), truncated, declined })
    }
}

pub fn unusable(path: &Path, cause: Message) -> Error {
    Error::Input(message!("cannot use {}: {cause}", path.display()))
}
