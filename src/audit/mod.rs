//! What a run's noise looks like: how much, where and why.

pub mod compare;
mod curves;
mod errors;
mod figures;
mod grouping;
mod json;
mod labels;
mod likeness;
pub mod page;
mod pooling;
mod ranking;
mod side;
mod spans;
mod summary;
mod tables;

pub use grouping::{column_names, natural_order};
pub use labels::{diff, marked};
pub use summary::{Audit, Figures, Options};
