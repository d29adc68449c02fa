//! Writes rows in any format that a corpus can be read from.

mod categories;
mod corpus_columns;
mod formulas;
mod parquet;
mod row_groups;
mod seen;
mod shape;
mod text;
mod xlsx;

use mishear_base::error::Result;
use mishear_corpus::{Format, Quoting};

use super::stream::Stream;
pub use categories::{Categories, finished};
pub use corpus_columns::CorpusColumns;
pub use formulas::Formulas;
pub use parquet::Inferred;
pub use shape::{Shape, TableWriter};
pub use text::{csv_line, write_whole};

impl Shape {
    pub fn open(self, out: Stream) -> Result<Box<dyn TableWriter>> {
        Ok(match &self.format {
            Format::Xlsx { sheet, above, dates, headerless } => {
                let top =
                    [above.as_slice(), if *headerless { &[] } else { std::slice::from_ref(&self.columns) }].concat();
                Box::new(xlsx::Sheet::new(out, sheet, &top, self.columns.clone(), dates.clone())?)
            }
            Format::Parquet { .. } => Box::new(Inferred::new(out, self.columns, None)?),
            _ => Box::new(text::Text::new(out, self)),
        })
    }
}

pub fn csv(delimiter: char) -> Format {
    Format::Csv { delimiter, above: String::new(), quoting: Quoting::Csv, headerless: false }
}

pub fn xlsx(dates: Vec<String>) -> Format {
    Format::Xlsx { sheet: "Sheet1".into(), above: Vec::new(), dates, headerless: false }
}
