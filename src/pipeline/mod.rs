//! From a corpus to stored takes: plan what is missing, then speak, transcribe, score and save it.

mod acoustics;
mod clock;
mod estimate;
mod job;
pub(crate) mod merge;
mod outcome;
pub(crate) mod pairs;
mod plan;
mod pool;
mod run;
mod script;
mod settings;
mod stages;
mod sweep;

pub(crate) use estimate::Estimate;
pub use job::Job;
pub use outcome::{Outcome, Progress, Status};
