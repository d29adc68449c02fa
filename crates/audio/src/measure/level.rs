//! How loud a sound is.

use crate::RATE;

const FRAME: usize = RATE as usize / 50;
/// Frames more than 35 dB below the loudest are pauses.
pub const QUIETEST_ACTIVE: f64 = 3.162e-4;

pub fn power(samples: &[f32]) -> f64 {
    samples.iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>() / samples.len().max(1) as f64
}

/// The power of speech while it lasts, so that pauses do not change a ratio to it.
pub fn active_power(speech: &[f32]) -> f64 {
    let mut frames: Vec<f64> = speech.chunks(FRAME).map(power).collect();
    let floor = frames.iter().copied().fold(0.0, f64::max) * QUIETEST_ACTIVE;
    frames.retain(|&power| power >= floor);
    frames.iter().sum::<f64>() / frames.len() as f64
}
