//! Two runs: take against take where they have the same texts, and how alike their errors are.

mod comparison;
mod options;
mod pairing;
mod shown;
mod side;
mod totals;

pub use comparison::Comparison;
pub use options::CompareOptions;
