//! A file that is written from its stored rows.

use mishear_base::error::Result;
use serde_json::Value;

use crate::formats::support::format::Write;
use crate::formats::support::formulas::Formulas;
use crate::formats::support::writer::{FileWriter, Shape, TableWriter, edited};
use crate::io::stream::Stream;
use crate::row::edits::Edit;
use crate::row::location::{Location, Step};
use crate::row::non_finite;

pub struct Flat {
    name: String,
    columns: Vec<String>,
    /// Whether a formula in a cell that we write is refused. The user's own cells stay as they are.
    refuses_formulas: bool,
    table: Box<dyn TableWriter>,
}

impl Flat {
    pub fn new(mut out: Stream, mut shape: Shape, write: Write) -> Result<Self> {
        let refuses_formulas = shape.is_csv() && shape.formulas == Formulas::Refuse;
        if refuses_formulas {
            out.hold();
            shape.formulas = Formulas::Keep;
        }
        let (name, columns) = (out.name.display().to_string(), shape.columns.clone());
        Ok(Self { name, columns, refuses_formulas, table: write(out, shape)? })
    }
}

impl FileWriter for Flat {
    fn row(&mut self, index: usize, fields: &str, edits: Vec<Edit>) -> Result<()> {
        for edit in edits.iter().filter(|_| self.refuses_formulas) {
            if let Edit(Location(at), Some(Value::String(text))) = edit
                && let [Step::Key(column)] = &at[..]
            {
                let place = || format!("row {}, column {column:?} of {}", index + 1, self.name);
                Formulas::Refuse.apply(&mut text.clone(), place)?;
            }
        }
        let mut all = non_finite::edits(fields);
        all.extend(edits);
        let mut row = edited(index, fields, &all)?;
        // It may have columns from other files.
        row.0.retain(|(name, _)| self.columns.contains(name));
        self.table.row(&row)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.table.finish()
    }
}
