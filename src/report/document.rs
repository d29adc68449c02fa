//! A report, before it is given a form.

use serde::Serialize;

use super::table::Table;
use crate::score::diff::Column;

/// Notes, tables and aligned pairs. It displays as text for a terminal.
#[derive(Default)]
pub struct Report(pub(crate) Vec<Block>);

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Block {
    Note(String),
    Warning(String),
    Table { title: String, table: Table },
    Diffs { title: String, diffs: Vec<Diff> },
}

/// An aligned pair, under a line that says which it is.
#[derive(Serialize)]
pub struct Diff {
    pub label: String,
    pub columns: Vec<Column>,
}

impl Report {
    pub(crate) fn note(&mut self, text: impl Into<String>) {
        self.0.push(Block::Note(text.into()));
    }

    pub(crate) fn warn(&mut self, text: impl Into<String>) {
        self.0.push(Block::Warning(text.into()));
    }

    /// A table with no rows is left out.
    pub(crate) fn table(&mut self, title: impl Into<String>, table: Table) {
        self.0.extend((!table.rows.is_empty()).then(|| Block::Table { title: title.into(), table }));
    }

    pub(crate) fn diffs(&mut self, title: impl Into<String>, diffs: Vec<Diff>) {
        self.0.extend((!diffs.is_empty()).then(|| Block::Diffs { title: title.into(), diffs }));
    }
}
