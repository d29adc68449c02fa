//! The log-mel spectrogram as OpenAI computes it.
//!
//! whisper.cpp fills a short clip's window with the mel of silence, where OpenAI fills it with zeros.
//! That changes a third of all transcripts. Given only the clip's own frames, it fills with zeros too.

use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use mishear_audio::{RATE, fft};
use mishear_base::error::{Error, Result};
use realfft::RealToComplex;

const WINDOW: usize = 400;
pub const HOP: usize = 160;
pub const BINS: usize = WINDOW / 2 + 1;

pub struct Mel {
    fft: Arc<dyn RealToComplex<f32>>,
    hann: Vec<f32>,
    /// Each band's bins that have any weight, and those weights.
    filters: Vec<(Range<usize>, Vec<f32>)>,
}

impl Mel {
    pub fn new(bands: usize) -> Self {
        let narrow = |weights: &[f32]| {
            let start = weights.iter().position(|&weight| weight > 0.0).unwrap_or(0);
            let end = weights.iter().rposition(|&weight| weight > 0.0).map_or(0, |last| last + 1);
            (start..end, weights[start..end].to_vec())
        };
        Self {
            fft: fft::forward(WINDOW),
            hann: (0..WINDOW).map(|n| (0.5 - 0.5 * (TAU * n as f64 / WINDOW as f64).cos()) as f32).collect(),
            filters: filters(bands).chunks(BINS).map(narrow).collect(),
        }
    }

    pub fn bands(&self) -> usize {
        self.filters.len()
    }

    /// One row for each band, of one value for each 10 ms.
    pub fn of(&self, samples: &[f32]) -> Result<Vec<f32>> {
        let frames = samples.len() / HOP;
        let mut mel = vec![0.0; self.bands() * frames];
        let (mut input, mut spectrum) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        let mut loudest = f32::MIN;
        // The frames that straddle the end are not kept, but they count towards the loudest value.
        for frame in 0..frames + 3 {
            for (n, slot) in input.iter_mut().enumerate() {
                // Mirrored before the start, silent after the end.
                *slot = self.hann[n] * samples.get((frame * HOP + n).abs_diff(WINDOW / 2)).unwrap_or(&0.0);
            }
            self.fft.process(&mut input, &mut spectrum).map_err(|cause| Error::Take(cause.to_string()))?;
            for (band, (bins, weights)) in self.filters.iter().enumerate() {
                let power: f32 =
                    spectrum[bins.clone()].iter().zip(weights).map(|(bin, weight)| bin.norm_sqr() * weight).sum();
                let level = power.max(1e-10).log10();
                loudest = loudest.max(level);
                if frame < frames {
                    mel[band * frames + frame] = level;
                }
            }
        }
        Ok(mel.into_iter().map(|level| (level.max(loudest - 8.0) + 4.0) / 4.0).collect())
    }
}

/// Slaney's triangular filters of equal area, from 0 to 8 kHz: [`BINS`] weights for each band.
pub fn filters(bands: usize) -> Vec<f32> {
    // The scale is linear up to 1 kHz, which is mel 15, and logarithmic above.
    let step = 6.4_f64.ln() / 27.0;
    let top = 15.0 + (f64::from(RATE) / 2000.0).ln() / step;
    let edge = |index: usize| match top * index as f64 / (bands + 1) as f64 {
        mel if mel < 15.0 => mel * 1000.0 / 15.0,
        mel => 1000.0 * (step * (mel - 15.0)).exp(),
    };
    let weight = |band: usize, bin: usize| {
        let (low, centre, high) = (edge(band), edge(band + 1), edge(band + 2));
        let hertz = bin as f64 * f64::from(RATE) / WINDOW as f64;
        let height = ((hertz - low) / (centre - low)).min((high - hertz) / (high - centre)).max(0.0);
        (height * 2.0 / (high - low)) as f32
    };
    (0..bands * BINS).map(|index| weight(index / BINS, index % BINS)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_reference_implementation() {
        #[derive(serde::Deserialize)]
        struct Case {
            bands: usize,
            mel: Vec<f32>,
        }
        // The signal of tests/fixtures/mel.py: a chirp that starts and ends abruptly.
        let chirp = |n: usize| (0.4 * (0.05 * n as f64 + 0.0012 * (n * n) as f64).cos()) as f32;
        let samples: Vec<f32> = (0..1000).map(chirp).collect();
        let cases: Vec<Case> = serde_json::from_str(include_str!("../tests/fixtures/mel.json")).unwrap();
        assert_eq!(cases.iter().map(|case| case.bands).collect::<Vec<_>>(), [80, 128]);
        for case in cases {
            let mel = Mel::new(case.bands).of(&samples).unwrap();
            assert_eq!(mel.len(), case.mel.len());
            let worst = mel.iter().zip(&case.mel).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
            assert!(worst < 2e-4, "{} bands: off by {worst}", case.bands);
        }
    }
}
