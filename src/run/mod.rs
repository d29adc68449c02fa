//! A run's settings and what it produces, in the words that all the modules above share.

pub mod backend;
mod difference;
mod outcome;
mod settings;
mod take;

pub use difference::{Difference, differences};
pub use outcome::{Outcome, Progress, Status};
pub use settings::{CLEAN, Preset, RunSettings};
pub use take::{Failure, Heard, Take};
