//! What a run produces, in the words that all the modules above share.

pub mod backend;
mod outcome;
mod take;

pub use outcome::{Outcome, Progress, Status};
pub use take::{Failure, Heard, Take};
