//! What a run's noise looks like: how much, where and why.

mod analysis;
pub mod compare;
mod confidence;
mod curves;
mod errors;
mod explanation;
mod figures;
mod gate;
mod grouping;
mod json;
mod labels;
pub mod likeness;
mod oracle;
pub mod page;
mod pooling;
mod ranking;
mod selection;
mod sets;
mod spans;
mod summary;
mod tables;

pub use grouping::{column_names, natural_order};
pub use labels::{diff, marked};
pub use selection::{is_misspoken, selection};
pub use sets::Figures;
pub use summary::{Audit, Options};
