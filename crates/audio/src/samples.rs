//! Sound as floats, and whether it can be heard.

use mishear_base::error::{Error, Result};

/// The sample rate that the recogniser hears.
pub const RATE: u32 = 16_000;

pub(super) const FULL_SCALE: f32 = 32_768.0;
/// A clip that never swings this far (-66 dB) holds no speech.
const SILENCE: f32 = 0.0005;
/// Fewer frames than this show no phase, and hold no word.
const FEWEST_FRAMES: usize = 800;

/// Mono sound at any rate, as a voice makes it.
#[derive(Debug, Clone)]
pub struct Audio {
    #[doc(hidden)]
    pub samples: Vec<f32>,
    #[doc(hidden)]
    pub rate: u32,
}

impl Audio {
    /// Full scale is ±1. Louder audio is scaled down later, never clipped.
    pub fn new(samples: Vec<f32>, rate: u32) -> Self {
        Self { samples, rate }
    }

    #[doc(hidden)]
    pub fn require_sound(&self) -> Result<()> {
        if self.samples.is_empty() {
            return Err(Error::Take("the audio has no samples".into()));
        }
        if is_silent(&self.samples) {
            return Err(Error::Take("the audio is silent".into()));
        }
        extremes(&self.samples).map(drop)
    }
}

/// The mean of the channels. Where they would cancel, those in opposite phase to the loudest are turned over first.
pub(super) fn to_mono(interleaved: &[f32], channels: usize) -> Vec<f32> {
    let frames = || interleaved.chunks_exact(channels.max(1));
    let mix = |signs: &[f32]| {
        let mean = |frame: &[f32]| {
            frame.iter().zip(signs).map(|(sample, sign)| sample * sign).sum::<f32>() / frame.len() as f32
        };
        Vec::from_iter(frames().map(mean))
    };
    let mean = mix(&vec![1.0; channels.max(1)]);
    if channels < 2 || mean.len() < FEWEST_FRAMES {
        return mean;
    }
    let channel = |index: usize| frames().map(move |frame| frame[index]);
    let powers = Vec::from_iter((0..channels).map(|index| covariance(channel(index), channel(index))));
    // Channels that have nothing in common give twice this.
    let least = powers.iter().sum::<f64>() / (2.0 * (channels as f64).powi(2));
    if covariance(mean.iter().copied(), mean.iter().copied()) >= least {
        return mean;
    }
    let loudest = (0..channels).max_by(|&a, &b| powers[a].total_cmp(&powers[b]).then(b.cmp(&a))).unwrap_or(0);
    let sign = |index| if covariance(channel(loudest), channel(index)) < 0.0 { -1.0 } else { 1.0 };
    mix(&Vec::from_iter((0..channels).map(sign)))
}

fn covariance(a: impl Iterator<Item = f32>, b: impl Iterator<Item = f32>) -> f64 {
    let add = |[count, x, y, xy]: [f64; 4], (a, b): (f32, f32)| {
        [count + 1.0, x + f64::from(a), y + f64::from(b), xy + f64::from(a) * f64::from(b)]
    };
    let [count, x, y, xy] = a.zip(b).fold([0.0; 4], add);
    (xy - x * y / count.max(1.0)) / count.max(1.0)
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

#[cfg(test)]
mod tests {
    use super::*;
    use mishear_base::testing::tone;

    #[test]
    fn channels_in_opposite_phase_add_up_and_others_are_averaged() {
        let (a, b) = (tone(200.0, RATE, 1600), tone(330.0, RATE, 1600));
        // Each channel's share of the two tones and its offset, then those of the result.
        let cases: [(&[[f32; 3]], [f32; 3]); 6] = [
            (&[[1.0, 0.0, 0.0], [-1.0, 0.0, 0.0]], [1.0, 0.0, 0.0]),
            (&[[-0.5, 0.0, 0.0], [1.0, 0.1, 0.0]], [0.75, 0.05, 0.0]),
            (&[[0.1, 0.0, 0.5], [-0.05, 0.0, 0.5]], [0.075, 0.0, 0.0]),
            (&[[1.0, 0.0, 0.0], [-0.5, 0.0, 0.0], [-0.5, 0.0, 0.0], [0.0; 3]], [0.5, 0.0, 0.0]),
            (&[[1.0, 0.0, 0.0], [-0.1, 1.0, 0.0]], [0.45, 0.5, 0.0]),
            (&[[1.0, 0.0, 0.0], [0.0; 3]], [0.5, 0.0, 0.0]),
        ];
        for (channels, expected) in cases {
            let sample = |at: usize, [x, y, offset]: [f32; 3]| x * a[at] + y * b[at] + offset;
            let interleaved = (0..a.len()).flat_map(|at| channels.iter().map(move |&shares| sample(at, shares)));
            let mono = to_mono(&Vec::from_iter(interleaved), channels.len());
            assert!((0..a.len()).all(|at| (mono[at] - sample(at, expected)).abs() < 1e-5), "{channels:?}");
        }
    }
}
