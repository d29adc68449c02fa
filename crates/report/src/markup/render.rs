//! What the markup languages share.

use crate::document::{Block, Diff, Report};
use crate::table::Table;
use crate::text::printable;

pub struct Markup {
    pub escape: fn(char) -> Option<String>,
    /// What marks an error in a diff.
    pub strong: (&'static str, &'static str),
    /// These two take text that is escaped already.
    pub note: fn(&str) -> String,
    pub warning: fn(&str) -> String,
    pub table: fn(&Escaped) -> String,
}

/// A table whose texts are escaped.
pub struct Escaped<'a> {
    /// Of letters, digits and hyphens. No other table of the report has it.
    pub label: String,
    pub title: String,
    pub headings: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The same table with no markup.
    pub plain: &'a Table,
}

impl Markup {
    pub fn render(&self, report: &Report) -> String {
        let (mut names, cells) = (Vec::new(), |row: &Vec<String>| row.iter().map(|cell| self.text(cell)).collect());
        let mut table = |name, title: &str, plain: &Table, rows| {
            names.push(name);
            let count = names.iter().filter(|other| **other == name).count();
            let parts = report.subject.iter().cloned().chain([String::from(name)]);
            let label = Vec::from_iter(parts.chain((count > 1).then(|| count.to_string()))).join("-");
            let label = label.replace(|c: char| !c.is_alphanumeric(), "-");
            (self.table)(&Escaped { label, title: self.text(title), headings: cells(&plain.headings), rows, plain })
        };
        let block = |block: &Block| match block {
            Block::Note(text) => (self.note)(&self.text(text)),
            Block::Warning(text) => (self.warning)(&self.text(text)),
            Block::Table { name, title, table: plain } => {
                table(*name, title, plain, plain.rows.iter().map(cells).collect())
            }
            Block::Diffs { name, title, diffs } => {
                let mut plain = Table::new(["take", "said", "heard"]);
                diffs.iter().for_each(|diff| plain.row(row(diff, |text, _| text.into())));
                let marked = |text: &str, is_wrong: bool| match is_wrong && !text.is_empty() {
                    true => [self.strong.0, &self.text(text), self.strong.1].concat(),
                    false => self.text(text),
                };
                table(*name, title, &plain, diffs.iter().map(|diff| row(diff, marked)).collect())
            }
        };
        report.blocks.iter().map(block).collect::<Vec<_>>().join("\n")
    }

    fn text(&self, text: &str) -> String {
        printable(text).chars().map(|c| (self.escape)(c).unwrap_or_else(|| c.into())).collect()
    }
}

/// The label and the two sides. `write` is given each stretch of text, and whether it is wrong.
fn row(diff: &Diff, write: impl Fn(&str, bool) -> String) -> Vec<String> {
    let side = |is_said: bool| {
        let stretches = diff.columns.chunk_by(|a, b| a.wrong == b.wrong).map(|stretch| {
            let texts = stretch.iter().map(|column| if is_said { &*column.said } else { &*column.heard });
            write(&String::from_iter(texts), stretch[0].wrong)
        });
        stretches.collect()
    };
    vec![write(&diff.label, false), side(true), side(false)]
}
