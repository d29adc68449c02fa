//! Where a voice comes from, four times a second.

mod array;
mod measure;
mod recording;
mod srp;

use std::path::Path;

use mishear_base::error::Result;

pub use array::{ARIA, MicrophoneArray};
pub use measure::{Bearing, WINDOW, measure};
pub use recording::Recording;
pub use srp::SPEED_OF_SOUND;

/// The bearing of the strongest source in each quarter of a second of a WAV file, by SRP-PHAT.
pub fn bearings(wav: impl AsRef<Path>, array: &MicrophoneArray) -> Result<Vec<Bearing>> {
    let bearings = Recording::read(wav.as_ref(), array)?.bearings(&(0.0..=f64::INFINITY))?;
    if array.axis().is_some() {
        tracing::warn!(
            "the microphones are in a line, so front and back cannot be told apart: each angle has a mirror_angle"
        );
    }
    Ok(bearings)
}
