//! A run's settings and what it produces, in the words that all the modules above share.

pub mod backend;
mod difference;
mod outcome;
mod resources;
mod scoring;
mod settings;
mod simulation;
mod take;
mod unique;

pub use difference::{Difference, differences};
pub use outcome::{Outcome, Progress, Status};
pub use resources::Resources;
pub use scoring::Scoring;
pub use settings::{Origin, Preset, RunSettings};
pub use simulation::SimulationSettings;
pub use take::{Failure, Hearing, NewTake, Take};
pub(crate) use unique::unique_name;
