//! CSV and its relatives.

mod joined_rows;
mod parser;
mod quoting;
mod read;
mod write;

use crate::formats::support::format::Format;
use crate::schema::dialect::Dialect;
use crate::schema::layout::FileLayout;
pub use read::{has_header, read};
pub use write::csv_line;

pub const CSV: Format = Format {
    takes_columns: true,
    write: Some(write::open),
    copy_endings: Some(copy_endings),
    ..Format::new("csv", &["csv"], |text, options| read(text, b',', options))
};

pub const TSV: Format =
    Format { name: "tsv", endings: &["tsv"], read: |text, options| read(text, b'\t', options), ..CSV };

fn copy_endings(file: &FileLayout) -> &'static [&'static str] {
    match file.format {
        // Many a file with tabs is called CSV, but none with commas is called TSV.
        Dialect::Csv { delimiter: '\t', .. } => &["tsv", "csv", "tab"],
        Dialect::Csv { delimiter: '|', .. } => &["csv", "psv"],
        _ => &["csv"],
    }
}
