//! Learns a run's errors, and draws new ones like them. It loads no speech model.
//!
//! [`noise`] is the model, and names its parts. [`model`] adds what a user is told about it.

mod counts;
mod difficulty;
mod edits;
mod example;
mod file;
mod held_out;
mod model;
mod noise;
mod placement;
mod risk;
mod sample;
mod substitution;
#[cfg(test)]
mod tests;
mod zh;

pub use difficulty::Amount;
pub use model::ErrorModel;
pub use sample::Sample;
pub use zh::require_simulated;

/// Raised whenever one model and seed would give other draws.
pub const VERSION: u32 = 1;
