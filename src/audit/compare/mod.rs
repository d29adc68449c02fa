//! Two runs: take against take where they have the same texts, and how alike their errors are.

mod comparison;
mod likeness;
mod options;
mod pairing;
mod shown;
mod side;

pub use comparison::Comparison;
pub use options::CompareOptions;
