//! Fits a population of speakers to recordings.
//!
//! The recordings are split into two halves by speaker. For each half, what can be heard in its audio is *measured*.
//! Its sentences are then spoken in a few *trials*, which show what each of the other habits does to the errors, and
//! those habits are *fitted*. Each half's population then says the other half's sentences, which is the held-out test.
//! The result is measured and fitted on both halves.

mod calibrated;
mod calibration;
mod figures;
mod fit;
mod levers;
mod measured;
mod sentences;
mod steps;
mod trials;

pub use calibrated::Calibrated;
pub use calibration::Calibration;
