//! How far a transcript is from its reference.

pub mod align;
pub mod cause;
mod cer;
pub mod diff;
mod flagged;
mod flags;
mod likeness;
mod metric;
mod misspoken;
mod norm;
pub mod permutation;
mod severity;
mod spacing;
pub mod spans;
mod spellings;
pub mod stats;
pub mod steps;
mod unit;
mod words;

pub use cer::Score;
pub use flagged::Flagged;
pub use flags::is_degenerate;
pub use metric::{ErrorUnit, Metric};
pub use misspoken::is_counted;
pub use norm::Norm;
pub use severity::{Profile, Severity, Thresholds};
pub use spacing::Spacing;
pub use steps::AlignmentStep;
pub use unit::Unit;
