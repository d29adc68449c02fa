//! One row as JSON: its cells, the places inside them and edits to those, and where a file's rows are kept.

pub mod edits;
pub mod fields;
pub mod location;
pub mod names;
pub mod non_finite;
pub mod parsed;
pub mod paths;
pub mod store;
