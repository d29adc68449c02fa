//! How far a transcript is from its reference.

pub mod align;
pub mod cause;
mod cer;
pub mod diff;
mod flagged;
mod flags;
mod likeness;
mod metric;
mod norm;
pub mod permutation;
mod severity;
pub mod spans;
mod standard2;
pub mod stats;
pub mod steps;
mod unit;
mod words;

pub use cer::Score;
pub use flagged::Flagged;
pub use flags::is_degenerate;
pub use metric::{ErrorUnit, Metric};
pub use norm::Norm;
pub use severity::{Profile, Severity, Thresholds};
pub use steps::AlignmentStep;
pub use unit::Unit;
