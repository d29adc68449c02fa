//! Sound as floats, and whether it can be heard.

use crate::util::error::{Error, Result};

/// The sample rate that the recogniser hears.
pub const RATE: u32 = 16_000;

pub(super) const FULL_SCALE: f32 = 32_768.0;
/// A clip that never swings this far (-66 dB) holds no speech.
const SILENCE: f32 = 0.0005;

/// Mono sound at any rate, as a voice makes it.
#[derive(Debug, Clone)]
pub struct Audio {
    pub(crate) samples: Vec<f32>,
    pub(crate) rate: u32,
}

impl Audio {
    /// Full scale is ±1. Louder audio is scaled down later, never clipped.
    pub fn new(samples: Vec<f32>, rate: u32) -> Self {
        Self { samples, rate }
    }

    pub(crate) fn require_sound(&self) -> Result<()> {
        if self.samples.is_empty() {
            return Err(Error::Take("the audio has no samples".into()));
        }
        if is_silent(&self.samples) {
            return Err(Error::Take("the audio is silent".into()));
        }
        extremes(&self.samples).map(drop)
    }
}

pub(super) fn to_mono(interleaved: &[f32], channels: usize) -> Vec<f32> {
    interleaved.chunks_exact(channels.max(1)).map(|frame| frame.iter().sum::<f32>() / frame.len() as f32).collect()
}

pub fn is_silent(samples: &[f32]) -> bool {
    extremes(samples).is_ok_and(|(low, high)| (high - low) / 2.0 < SILENCE)
}

/// The lowest and highest sample, or an error if any is not finite or would overflow a filter.
pub(super) fn extremes(samples: &[f32]) -> Result<(f32, f32)> {
    /// Far above floats that were scaled as 32-bit integers.
    const LOUDEST: f32 = 1e12;
    if let Some(index) = samples.iter().position(|sample| !(-LOUDEST..=LOUDEST).contains(sample)) {
        let fault = if samples[index].is_finite() { "damaged" } else { "not finite" };
        return Err(Error::Take(format!("the audio is {fault}: sample {index} is {:?}", samples[index])));
    }
    let wider = |(low, high): (f32, f32), &sample: &f32| {
        (if sample < low { sample } else { low }, if sample > high { sample } else { high })
    };
    Ok(samples.iter().fold((f32::MAX, f32::MIN), wider))
}
