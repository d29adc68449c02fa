//! How alike the errors of two sets of takes are, and how sure that is. The sets need not have the same texts.

mod classifier;
mod measures;
mod profile;
mod resample;
mod sample;
mod shown;
mod take;

pub use measures::Measure;
pub use profile::Profile;
pub use sample::{Likeness, Samples};
pub use shown::Breakdown;
pub use take::Judged;
