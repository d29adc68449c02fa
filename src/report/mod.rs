//! Results as people read them: one report, rendered for a terminal, Markdown or LaTeX.

mod markup;
mod table;
mod text;

use serde::Serialize;

use crate::score::diff::Column;
use crate::score::stats::Estimate;
pub use table::Table;
pub use text::printable;

#[derive(Default, Serialize)]
pub struct Report(Vec<Block>);

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Block {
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
    pub fn note(&mut self, text: impl Into<String>) {
        self.0.push(Block::Note(text.into()));
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        self.0.push(Block::Warning(text.into()));
    }

    /// A table with no rows is left out.
    pub fn table(&mut self, title: impl Into<String>, table: Table) {
        self.0.extend((!table.rows.is_empty()).then(|| Block::Table { title: title.into(), table }));
    }

    pub fn diffs(&mut self, title: impl Into<String>, diffs: Vec<Diff>) {
        self.0.extend((!diffs.is_empty()).then(|| Block::Diffs { title: title.into(), diffs }));
    }
}

pub fn rate(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| format!("{value:.4}"))
}

pub fn interval(estimate: Estimate) -> String {
    estimate.interval.map_or("-".into(), |[low, high]| format!("[{low:.4}, {high:.4}]"))
}

pub fn percent(part: u64, whole: u64) -> String {
    if whole == 0 { "-".into() } else { format!("{:.1}%", 100.0 * part as f64 / whole as f64) }
}

/// `1 take`, `2 takes`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}
