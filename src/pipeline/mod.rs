//! From a corpus to stored takes: plan what is missing, then speak, transcribe, score and save it.

mod estimate;
mod job;
pub(crate) mod pairs;
mod plan;
mod pool;
mod settings;
mod stages;

pub(crate) use estimate::Estimate;
pub use job::{Job, Outcome, Progress, Status};
