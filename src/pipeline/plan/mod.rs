//! Which takes a run lacks, and the tasks that would make them.

pub mod context;
pub mod estimate;
pub mod recheck;
mod resume;
pub mod settings;
pub mod sweep;
pub mod todo;
pub mod upgrade;
