//! What a run's noise looks like: how much, where and why.

pub mod compare;
mod curves;
mod errors;
mod json;
mod labels;
pub mod page;
mod pooling;
mod ranking;
mod spans;
mod summary;
mod tables;

pub use summary::{Audit, Figures, Options};
