//! Work that a file describes: a whole experiment, or one export that is to be made again.

mod experiment;
mod machine;
mod reproduction;

pub use experiment::{Experiment, ExperimentOutcome};
pub use machine::Machine;
pub use reproduction::{Reproduced, Reproduction};
