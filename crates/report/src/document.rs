//! A report, before it is given a form.

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_text::score::diff::Column;
use serde::Serialize;

use super::table::Table;

/// Notes, tables and aligned pairs. It displays as text for a terminal, and serializes as a list of its parts.
#[derive(Default, Serialize)]
#[serde(transparent)]
pub struct Report {
    /// The runs that it is about, which keep its LaTeX labels apart from another report's.
    #[serde(skip)]
    pub(super) subject: Vec<String>,
    pub(super) blocks: Vec<Block>,
}

/// A `name` is what a user picks the table by.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Block {
    Note(String),
    Warning(String),
    Table { name: &'static str, title: String, table: Table },
    Diffs { name: &'static str, title: String, diffs: Vec<Diff> },
}

/// An aligned pair, under a line that says which it is.
#[derive(Serialize)]
pub struct Diff {
    /// Which pair it is.
    pub label: String,
    /// What was said and what was heard, stretch by stretch.
    pub columns: Vec<Column>,
}

impl Block {
    fn name(&self) -> Option<&'static str> {
        match self {
            Self::Table { name, .. } | Self::Diffs { name, .. } => Some(name),
            Self::Note(_) | Self::Warning(_) => None,
        }
    }
}

impl Report {
    /// An empty report. The names of its runs start its LaTeX labels.
    pub fn about(runs: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { subject: runs.into_iter().map(Into::into).collect(), blocks: Vec::new() }
    }

    /// Keeps only the tables with these names, such as `severity`, and the notes under them. Warnings always stay.
    /// A name that it has no table for is an error, which lists those that it has.
    pub fn pick(mut self, tables: &[impl AsRef<str>]) -> Result<Self> {
        let mut known = Vec::from_iter(self.blocks.iter().filter_map(Block::name));
        known.dedup();
        if let Some(name) = tables.iter().map(AsRef::as_ref).find(|name| !known.contains(name)) {
            return Err(Error::Input(message!("this report has no table {name:?}, only {}", known.join(", "))));
        }
        let mut is_picked = false;
        self.blocks.retain(|block| {
            is_picked = block.name().map_or(is_picked, |name| tables.iter().any(|picked| picked.as_ref() == name));
            is_picked || matches!(block, Block::Warning(_))
        });
        Ok(self)
    }

    /// Adds a line, which belongs to the table before it.
    pub fn note(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Note(text.into()));
    }

    /// Adds a line that stays whichever tables are [picked](Self::pick).
    pub fn warn(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Warning(text.into()));
    }

    /// Adds a table, unless it has no rows. It is [picked](Self::pick) by its `name`.
    pub fn table(&mut self, name: &'static str, title: impl Into<String>, table: Table) {
        self.blocks.extend((!table.rows.is_empty()).then(|| Block::Table { name, title: title.into(), table }));
    }

    // Hidden because `mishear` does not export `Diff`.
    #[doc(hidden)]
    pub fn diffs(&mut self, name: &'static str, title: impl Into<String>, diffs: Vec<Diff>) {
        self.blocks.extend((!diffs.is_empty()).then(|| Block::Diffs { name, title: title.into(), diffs }));
    }
}
