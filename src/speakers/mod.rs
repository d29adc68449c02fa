//! Populations of speakers: what differs from one person to the next, and how a run draws them.

mod draw;
mod file;
mod habit;
pub mod mergers;
mod population;
mod speaker;
mod spread;

pub use draw::Speakers;
pub use habit::Habit;
pub use population::Population;
pub use speaker::Speaker;
pub use spread::Spread;

/// Raise this when the same population, voices and seed would give other speech.
pub const VERSION: u32 = 1;
