//! Tables in, as people save them.

mod delimited;
mod encoding;
mod error;
mod faults;
mod fields;
mod grid;
mod ids;
mod indexed;
mod json;
mod open;
mod options;
mod plain;
mod quoting;
mod records;
mod roles;
mod rows;
mod spool;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod utterance;
mod xlsx;

pub(crate) use faults::LONGEST_TEXT;
pub(crate) use fields::{Cell, Fields};
pub use indexed::Corpus;
pub(crate) use options::Embedded;
pub use options::ReadOptions;
pub(crate) use quoting::Quoting;
pub(crate) use roles::Layout;
pub(crate) use table::{Charset, Format};
pub(crate) use utterance::Utterance;
