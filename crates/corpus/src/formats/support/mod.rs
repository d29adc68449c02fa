//! What the formats are built from.

pub mod flat;
pub mod format;
pub mod formulas;
pub mod header;
pub mod hypotheses;
pub mod lines;
pub mod writer;
