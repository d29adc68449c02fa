//! From a task to its takes: speak, apply a condition, transcribe, score. Nothing here knows of the plan.

pub mod acoustics;
pub mod clock;
pub mod jobs;
pub mod pool;
pub mod stages;
pub mod synthesis;
pub mod task;
mod transcripts;
