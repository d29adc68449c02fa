//! Short-time spectra, and filters that change from frame to frame.

use std::f32::consts::TAU;
use std::sync::{Arc, LazyLock};

use mishear_base::error::{Error, Result};
use realfft::num_complex::Complex;
use realfft::{ComplexToReal, RealToComplex};

use crate::{RATE, fft};

/// 25 ms.
const WINDOW: usize = RATE as usize / 40;
/// 5 ms.
const HOP: usize = WINDOW / 5;
const SIZE: usize = 512;
/// The sum of the squares of the Hann windows that cover a sample.
const OVERLAP: f32 = 0.375 * (WINDOW / HOP) as f32;

pub const BINS: usize = SIZE / 2 + 1;
pub const BIN_HERTZ: f64 = RATE as f64 / SIZE as f64;
pub const FRAME_SECONDS: f64 = HOP as f64 / RATE as f64;

/// A value for each frequency.
pub type Frame = [f32; BINS];

static HANN: LazyLock<[f32; WINDOW]> =
    LazyLock::new(|| std::array::from_fn(|at| 0.5 - 0.5 * (TAU * at as f32 / WINDOW as f32).cos()));
static FORWARD: LazyLock<Arc<dyn RealToComplex<f32>>> = LazyLock::new(|| fft::forward(SIZE));
static INVERSE: LazyLock<Arc<dyn ComplexToReal<f32>>> = LazyLock::new(|| fft::inverse(SIZE));

/// The power at each frequency of each frame.
pub fn powers(sound: &[f32]) -> Result<Vec<Frame>> {
    (0..frames(sound)).map(|frame| Ok(spectrum(sound, frame)?.map(|value| value.norm_sqr()))).collect()
}

/// Multiplies each frame's amplitudes by its `gains`, and keeps the phases. Gains of 1 give the sound back.
pub fn scale(sound: &[f32], mut gains: impl FnMut(usize) -> Frame) -> Result<Vec<f32>> {
    let (mut scaled, mut samples) = (vec![0.0; sound.len()], [0.0; SIZE]);
    for frame in 0..frames(sound) {
        let mut spectrum = spectrum(sound, frame)?;
        spectrum.iter_mut().zip(gains(frame)).for_each(|(value, gain)| *value *= gain / (SIZE as f32 * OVERLAP));
        INVERSE.process(&mut spectrum, &mut samples).map_err(|cause| Error::Take(cause.to_string()))?;
        places(sound, frame).for_each(|(within, at)| scaled[at] += samples[within] * HANN[within]);
    }
    Ok(scaled)
}

/// The first and the last reach past the ends, so that every sample is in as many.
fn frames(sound: &[f32]) -> usize {
    (sound.len() + WINDOW - HOP).div_ceil(HOP)
}

/// Each of a frame's places in its window, with its place in the sound.
fn places(sound: &[f32], frame: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
    let end = (frame + 1) * HOP;
    (WINDOW.saturating_sub(end)..).zip(end.saturating_sub(WINDOW)..end.min(sound.len()))
}

fn spectrum(sound: &[f32], frame: usize) -> Result<[Complex<f32>; BINS]> {
    let (mut samples, mut spectrum) = ([0.0; SIZE], [Complex::default(); BINS]);
    places(sound, frame).for_each(|(within, at)| samples[within] = sound[at] * HANN[within]);
    FORWARD.process(&mut samples, &mut spectrum).map_err(|cause| Error::Take(cause.to_string()))?;
    Ok(spectrum)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gains_of_one_give_back_a_sound_of_any_length() {
        for length in [0, 1, 79, 80, 401, 5000] {
            let sound = Vec::from_iter((0..length).map(|at| (at as f32 * 0.37).cos()));
            let same = scale(&sound, |_| [1.0; BINS]).unwrap();
            assert!(same.len() == length && same.iter().zip(&sound).all(|(a, b)| (a - b).abs() < 1e-4), "{length}");
        }
    }
}
