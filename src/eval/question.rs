//! One question: a row, with one take of each of its texts.

use std::sync::Arc;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_corpus::{Layout, Location};
use mishear_text::score::{Score, Severity};
use serde_json::Value;

use super::side::Side;
use crate::store::{Column, Pair};

pub struct Question {
    pub id: String,
    /// Where it is in its row, if the row has a list of questions.
    pub(super) place: Option<Location>,
    /// Never empty. They are scored under the evaluation's normaliser.
    pub takes: Vec<Arc<Pair>>,
    /// Of all its takes together.
    pub score: Score,
    pub severity: Severity,
}

impl Question {
    /// Its cells, with the clean texts or the transcripts. A question in a list has its own cells over its row's.
    pub(super) fn cells(&self, layout: &Layout, side: Side) -> Result<Value> {
        let mut row = row_of(&self.takes[0])?;
        for take in &self.takes {
            let Some(cell) = layout.location(take.text_column.as_deref()).get_mut(&mut row) else { continue };
            let text = if side == Side::Clean { &take.text } else { &take.asr_text };
            // A cell can hold more than was spoken. If that is marks within the text, they would give the labels away.
            *cell = match cell.as_str().and_then(|cell| cell.split_once(&take.text)) {
                Some((before, after)) if layout.spans.is_none() => format!("{before}{text}{after}").into(),
                _ => text.as_str().into(),
            };
        }
        Ok(with_own_cells(row, self.place.as_ref()))
    }

    /// Its takes' values in a column, joined by `|` where they differ.
    pub(super) fn value(&self, column: &Column) -> String {
        let mut values = Vec::from_iter(self.takes.iter().map(|take| column.value(take, self.severity)));
        values.sort();
        values.dedup();
        values.join("|")
    }

    /// What was spoken. Questions that share it are not independent.
    pub(super) fn spoken(&self) -> String {
        Vec::from_iter(self.takes.iter().map(|take| take.text.as_str())).join("\n")
    }
}

pub fn row_of(take: &Pair) -> Result<Value> {
    serde_json::from_str(&take.fields)
        .map_err(|cause| Error::Database(message!("the row {:?} cannot be read: {cause}", take.id)))
}

/// The row, with the cells of the object at `place` over its own.
pub fn with_own_cells(mut row: Value, place: Option<&Location>) -> Value {
    let own = place.and_then(|place| place.get(&row)?.as_object().cloned());
    if let Some((cells, own)) = row.as_object_mut().zip(own) {
        cells.extend(own);
    }
    row
}

/// The cell that a user means by a column's name, or by a way into one such as `choices[0]` or `answers.text`.
pub fn cell<'a>(cells: &'a Value, name: &str, layout: &Layout) -> Option<&'a Value> {
    let inside = || Location::parse(&format!("$.{}", name.strip_prefix("$.").unwrap_or(name)))?.get(cells);
    cells.get(name).or_else(|| cells.get(layout.column(name)?)).or_else(inside)
}

/// A string without its quotes, null as nothing, and the rest as JSON.
pub fn as_text(cell: &Value) -> String {
    match cell {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
