//! From a corpus to stored takes: `plan` lists what is missing, `execute` makes it, and `writer` saves it.

mod bulk;
pub mod execute;
pub mod local;
pub mod losses;
pub mod merge;
pub mod pairs;
pub mod plan;
mod reading;
pub mod simulated;
pub mod writer;
