//! The runs, exports and evaluations of a study, from one file. Only what is missing is made.

mod card;
mod conducting;
mod file;
mod outcome;
mod reporting;
mod results;
mod runs;
mod tasks;

pub use conducting::Experiment;
pub use outcome::ExperimentOutcome;
