//! Which takes a run lacks, and the tasks that would make them.

pub mod context;
pub mod estimate;
pub mod identity;
pub mod language;
pub mod recheck;
pub mod resume;
pub mod settings;
mod staging;
pub mod sweep;
pub mod todo;
pub mod upgrade;
