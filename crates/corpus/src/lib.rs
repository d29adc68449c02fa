//! Tables in, as people save them, and out again.

// Some of what the formats are built from serves only Parquet or workbooks.
#![cfg_attr(not(all(feature = "parquet", feature = "xlsx")), allow(dead_code))]

// Each module imports only from those below it.
mod corpus;

mod formats;

mod schema;

mod spans;

mod row;

mod io;
#[cfg(test)]
mod tests;

pub use corpus::folder::{PROVENANCE_SUFFIX, shown_name};
pub use corpus::index::Corpus;
pub use corpus::raw_table::RawTable;
pub use corpus::read::Pairs;
pub use formats::csv::csv_line;
pub use formats::json::Outline;
pub use formats::parquet::write_typed as write_parquet;
pub use formats::registry::{endings_of, format_names, register_format};
pub use formats::row_format::{FormatError, Row, RowFormat};
pub use formats::support::formulas::Formulas;
pub use formats::support::writer::{CopyOptions, FileWriter, Shape, TableWriter};
pub use formats::write::{copy_endings, write_back};
pub use io::compression::extension;
pub use io::spool::Spool;
pub use io::stream::Stream;
pub use row::edits::{Edit, json_at, members};
pub use row::fields::{Cell, Fields};
pub use row::location::{Location, Step};
pub use row::non_finite;
pub use schema::dialect::Dialect;
pub use schema::embedded;
pub use schema::faults::LONGEST_TEXT;
pub use schema::layout::{FileLayout, Layout};
pub use schema::options::{Embedded, ReadOptions};
pub use schema::spoken::{SpokenCell, SpokenText};
pub use schema::utterance::Utterance;
pub use spans::{Carried, LOST_SPANS, Labels, LostSpans, Sample, Slot, SlotKey, Transcription, characters_of};
