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
pub(crate) mod norm;
pub mod permutation;
mod severity;
mod spacing;
pub mod spans;
pub mod stats;
pub mod steps;
pub(crate) mod unit;
mod words;

pub use cer::Score;
pub use flagged::Flagged;
pub use flags::is_degenerate;
pub use metric::{ErrorUnit, Metric};
pub use misspoken::is_counted;
pub use norm::{Norm, Normaliser};
pub use severity::{Profile, Severity, Thresholds};
pub use spacing::Spacing;
pub use steps::AlignmentStep;
pub use unit::{Normalised, Unit};
