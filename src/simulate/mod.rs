//! Learns a run's errors, and draws new ones like them. It loads no speech model.
//!
//! [`errors`] draws which tokens are wrong, in any language. Each language's folder adds what they are heard as, and how
//! that is written. [`noise`] lists those, and [`model`] adds what a user is told.

mod counts;
mod difficulty;
mod edits;
mod en;
mod errors;
mod example;
mod file;
mod held_out;
mod imitator;
mod model;
mod noise;
mod placement;
mod risk;
mod sample;
mod zh;

pub use difficulty::Amount;
pub use model::ErrorModel;
pub use noise::require_simulated;
pub use sample::Sample;

/// Raised whenever one model and seed would give other draws.
pub const VERSION: u32 = 1;
