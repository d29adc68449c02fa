//! A model's answers from files.

mod columns;
mod file;
mod table;

use std::path::Path;

use mishear_base::error::Result;
use serde_json::Value;

use super::replies::Replies;
use super::selection::Selection;
use super::side::Side;
use crate::llm::Reply;
pub use columns::{VARIANTS, declined, prediction, truncated};
use table::PredictionTable;

/// A table with `id`, and `prediction` for the answer on the transcript, or `clean_prediction`, or both.
///
/// Where an id has several takes, `voice` and `condition` say which was answered. A JSON object with an answer for each
/// id serves too, and so does a CoNLL file with the tags of each sentence in order.
pub struct Predictions(Vec<PredictionTable>);

impl Predictions {
    /// Reads a CSV, TSV, JSON, JSON Lines, xlsx, Parquet or CoNLL file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_side(path, Side::Asr)
    }

    /// Reads a file whose `prediction` is the answer on that side.
    pub fn read_side(path: impl AsRef<Path>, side: Side) -> Result<Self> {
        Ok(Self(vec![file::read(path.as_ref(), None, side)?]))
    }

    /// Reads what is in memory, as if it were a file at `path`.
    pub fn from_bytes(path: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        Self::side_from_bytes(path, bytes, Side::Asr)
    }

    /// The same, for what is in memory and whose `prediction` is the answer on that side.
    pub fn side_from_bytes(path: impl AsRef<Path>, bytes: &[u8], side: Side) -> Result<Self> {
        Ok(Self(vec![file::read(path.as_ref(), Some(bytes), side)?]))
    }

    /// Adds the same model's answers on another side.
    pub fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// A prediction is a list or an object only if it `has_slots`.
    pub(crate) fn replies(&self, selection: &Selection, has_slots: bool) -> Result<Replies> {
        let (mut each, mut sides) = (vec![[None, None, None]; selection.questions.len()], Vec::new());
        for table in &self.0 {
            table.add_sides(&mut sides)?;
            for (all, own) in each.iter_mut().zip(table.replies(selection, has_slots)?) {
                all.iter_mut().zip(own).for_each(|(known, own)| *known = known.take().or(own));
            }
        }
        // No model could answer what a noisy copy leaves out. To leave it out here would hide the worst of the noise.
        for (question, [_, asr, _]) in selection.questions.iter().zip(&mut each).filter(|_| sides.contains(&Side::Asr))
        {
            if asr.is_none() && question.is_void(&selection.run.corpus.layout) {
                *asr = Some(Reply::default());
            }
        }
        Ok(Replies { method: self.0[0].name(), request: Value::Null, sides, each, stopped: None })
    }
}
