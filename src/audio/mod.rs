//! Sound, decoded and brought to 16 kHz mono.

mod clauses;
mod decode;
mod g711;
pub mod resample;
mod wav;

pub use decode::{decode, decode_or_raw};

use crate::util::error::{Error, Result};

/// The sample rate that the recogniser hears.
pub const RATE: u32 = 16_000;

/// Raise this when the same [`Audio`] would become a different [`Clip`].
pub const VERSION: u32 = 1;

const FULL_SCALE: f32 = 32_768.0;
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

/// 16-bit mono at 16 kHz: exactly what is stored, and exactly what the recogniser hears.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Clip(pub Vec<i16>);

impl Clip {
    /// Fails for audio that Whisper would answer with an invented subtitle credit.
    pub fn from_audio(audio: Audio) -> Result<Self> {
        audio.require_sound()?;
        let samples = resample::to_16k(audio)?;
        let (low, high) = extremes(&samples)?;
        let excess = (high * FULL_SCALE / f32::from(i16::MAX)).max(-low).max(1.0);
        Ok(Self(samples.iter().map(|sample| nearest(sample / excess * FULL_SCALE)).collect()))
    }

    pub fn samples(&self) -> Vec<f32> {
        self.0.iter().map(|&sample| f32::from(sample) / FULL_SCALE).collect()
    }

    pub fn seconds(&self) -> f64 {
        self.0.len() as f64 / f64::from(RATE)
    }
}

/// Equals `round`, which is a library call for each sample on x86-64.
fn nearest(sample: f32) -> i16 {
    (sample + 0.5_f32.next_down().copysign(sample)) as i16
}

fn to_mono(interleaved: &[f32], channels: usize) -> Vec<f32> {
    interleaved.chunks_exact(channels.max(1)).map(|frame| frame.iter().sum::<f32>() / frame.len() as f32).collect()
}

pub fn is_silent(samples: &[f32]) -> bool {
    extremes(samples).is_ok_and(|(low, high)| (high - low) / 2.0 < SILENCE)
}

/// The lowest and highest sample, or an error if any is not finite or would overflow a filter.
fn extremes(samples: &[f32]) -> Result<(f32, f32)> {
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

    fn clip(samples: &[f32]) -> Result<Clip> {
        Clip::from_audio(Audio::new(samples.to_vec(), RATE))
    }

    #[test]
    fn sixteen_bit_audio_at_16k_is_untouched() {
        let original = Clip(vec![i16::MIN, -1, 0, 1, 12_345, i16::MAX]);
        assert_eq!(clip(&original.samples()).unwrap(), original);
    }

    #[test]
    fn every_half_and_its_neighbours_are_rounded_as_usual() {
        let halves = (-70_000..70_000).map(|twice| twice as f32 / 2.0);
        let mut samples = halves.flat_map(|half| [half.next_down(), half, half.next_up()]);
        assert_eq!(samples.find(|&sample| nearest(sample) != sample.round() as i16), None);
    }

    #[test]
    fn loud_audio_is_scaled_not_clipped() {
        assert_eq!(clip(&[-2.0, 1.0, 0.5]).unwrap(), Clip(vec![-32_768, 16_384, 8192]));
    }

    #[test]
    fn audio_without_speech_is_an_error() {
        let cases: [(&[f32], _); 6] = [
            (&[], "no samples"),
            (&[0.0; 100], "silent"),
            (&[0.3; 100], "silent"),
            (&[0.5, f32::NAN], "sample 1 is NaN"),
            (&[f32::INFINITY, 0.5], "not finite"),
            (&[0.5, -1e38], "damaged: sample 1 is -1e38"),
        ];
        for (samples, reason) in cases {
            assert!(matches!(clip(samples), Err(Error::Take(message)) if message.contains(reason)), "{reason}");
        }
    }
}
