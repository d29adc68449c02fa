//! How far a transcript is from its reference.

pub mod align;
pub mod cause;
mod cer;
pub mod diff;
mod flags;
mod likeness;
mod norm;
mod severity;
mod standard2;
pub mod stats;
mod unit;

pub use cer::Score;
pub use flags::is_degenerate;
pub use norm::Norm;
pub use severity::{Profile, Severity, Thresholds};
