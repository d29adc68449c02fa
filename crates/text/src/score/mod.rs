//! How far a transcript is from its reference.

pub mod align;
pub mod cause;
mod cer;
mod cut;
pub mod diff;
mod flagged;
mod flags;
mod likeness;
mod metric;
mod misspoken;
pub(crate) mod norm;
pub mod permutation;
mod repair;
mod script;
mod severity;
mod spacing;
pub mod spans;
pub mod stats;
pub mod steps;
pub(crate) mod unit;
mod words;

pub use cer::Score;
pub use cut::{cut, is_pause};
pub use flagged::Flagged;
pub use flags::is_degenerate;
pub use metric::{ErrorUnit, Metric};
pub use misspoken::is_counted;
pub use norm::{Norm, Normaliser};
pub use repair::repair;
pub use script::in_script_of;
pub use severity::{Profile, Severity, Thresholds};
pub use spacing::Spacing;
pub use steps::AlignmentStep;
pub use unit::{Normalised, Unit};
