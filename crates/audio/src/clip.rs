//! Sound as it is stored and heard.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use mishear_base::error::Result;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::resample;
use super::samples::{Audio, FULL_SCALE, RATE, extremes};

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

/// As a WAV file in base 64, which is how a clip goes between machines.
impl Serialize for Clip {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        BASE64_STANDARD.encode(self.to_wav().map_err(ser::Error::custom)?).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Clip {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let wav = BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(de::Error::custom)?;
        Self::from_wav(&wav).ok_or_else(|| de::Error::custom("a clip is not WAV"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use mishear_base::error::Error;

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
