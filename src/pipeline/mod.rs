//! From a corpus to stored takes: plan what is missing, then speak, transcribe, score and save it.

mod acoustics;
mod clock;
mod estimate;
mod job;
mod local;
pub(crate) mod merge;
mod outcome;
pub(crate) mod pairs;
mod plan;
mod planned;
mod pool;
mod queue;
mod recheck;
mod resources;
mod resume;
mod run;
mod script;
mod settings;
mod stages;
mod sweep;
mod task;
mod upgrade;
mod writer;

pub(crate) use estimate::Estimate;
pub use job::Job;
pub use outcome::{Outcome, Progress, Status};
pub use queue::Worker;
