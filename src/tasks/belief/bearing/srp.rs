//! SRP-PHAT: the direction from which the phases at all pairs of microphones agree best.

use std::f32::consts::PI;
use std::ops::Range;
use std::sync::Arc;

use mishear_audio::fft;
use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealToComplex};

use super::array::MicrophoneArray;
use crate::tasks::belief::pose::{Point, along};

pub const SPEED_OF_SOUND: f64 = 343.0;
const FRAME_SECONDS: f64 = 0.032;
/// In hertz. Speech is strong here, and below it a room's hum is alike at all microphones.
const BAND: [f64; 2] = [300.0, 4000.0];
/// The cross-correlation is taken at this many lags over a frame, which is one every 8 µs.
const LAGS: usize = 4096;
/// A cell with this share of the window's mean power counts half, and a weaker one less. It is likely to be noise.
const FAINT: f32 = 0.003;
/// A cell whose power is not rising counts this much. Echoes have not yet arrived where it is.
const STEADY: f32 = 0.05;

pub struct Srp {
    channels: Vec<usize>,
    /// Two of those, and for each whole degree how many lags the second hears a sound before the first.
    pairs: Vec<(usize, usize, Vec<f32>)>,
    bins: Range<usize>,
    taper: Vec<f32>,
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
}

pub struct Peak {
    /// From 0 to 359.
    pub degrees: f64,
    /// How well the phases agree there: 1 for one source with no echo or noise.
    pub coherence: f64,
    /// The standard deviation of that, if each microphone heard its own noise.
    pub by_chance: f64,
}

/// How long before `first` the `second` hears a distant sound from this angle.
pub fn lead(first: Point, second: Point, degrees: f64) -> f64 {
    let towards = along([0.0; 2], degrees, 1.0);
    ((second[0] - first[0]) * towards[0] + (second[1] - first[1]) * towards[1]) / SPEED_OF_SOUND
}

impl Srp {
    pub fn new(array: &MicrophoneArray, rate: u32) -> Self {
        let length = 2 * (f64::from(rate) * FRAME_SECONDS / 2.0).round() as usize;
        let (seconds, used) = (length as f64 / f64::from(rate), &array.used);
        let lags = |i: usize, j: usize| {
            (0..360)
                .map(|degrees| (lead(used[i].1, used[j].1, degrees.into()) / seconds * LAGS as f64) as f32)
                .collect()
        };
        let [low, high] = BAND.map(|hertz| (hertz.min(0.45 * f64::from(rate)) * seconds).round() as usize);
        Self {
            channels: used.iter().map(|(channel, _)| *channel).collect(),
            pairs: (0..used.len()).flat_map(|j| (0..j).map(move |i| (i, j))).map(|(i, j)| (i, j, lags(i, j))).collect(),
            bins: low..high,
            taper: (0..length).map(|n| (PI * n as f32 / length as f32).sin().powi(2)).collect(),
            forward: fft::forward(length),
            inverse: fft::inverse(LAGS),
        }
    }

    /// `samples` has all `channels`, interleaved. `None` if it is shorter than a frame, or has no sound in the band.
    pub fn peak(&self, samples: &[f32], channels: usize) -> Option<Peak> {
        let mut spectra =
            Vec::from_iter(self.channels.iter().map(|&channel| self.spectrogram(samples, channels, channel)));
        let weights = self.weights(&spectra);
        spectra.iter_mut().flatten().for_each(|cell| *cell /= cell.norm_sqr().sqrt().max(f32::MIN_POSITIVE));

        let (mut power, mut cross, mut correlation) =
            ([0.0_f32; 360], self.inverse.make_input_vec(), self.inverse.make_output_vec());
        let width = self.bins.len();
        for (i, j, lags) in &self.pairs {
            cross.fill(Complex32::ZERO);
            for ((a, b), weights) in spectra[*i].chunks(width).zip(spectra[*j].chunks(width)).zip(weights.chunks(width))
            {
                for (((sum, a), b), weight) in cross[self.bins.clone()].iter_mut().zip(a).zip(b).zip(weights) {
                    *sum += a * b.conj() * weight;
                }
            }
            self.inverse.process(&mut cross, &mut correlation).ok()?;
            for (sum, lag) in power.iter_mut().zip(lags) {
                let [below, above] =
                    [0, 1].map(|step| correlation[(lag.floor() as i32 + step).rem_euclid(LAGS as i32) as usize]);
                *sum += below + (above - below) * (lag - lag.floor());
            }
        }
        let (degrees, peak) = power.into_iter().enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let (total, squares) = (weights.iter().sum::<f32>(), weights.iter().map(|weight| weight * weight).sum::<f32>());
        let pairs = self.pairs.len() as f32;
        (total > 0.0).then(|| Peak {
            degrees: degrees as f64,
            // The inverse transform counts each frequency twice.
            coherence: (peak / (2.0 * total * pairs)).clamp(0.0, 1.0).into(),
            by_chance: ((squares / pairs).sqrt() / total).into(),
        })
    }

    /// The band of each frame, one frame after another. Frames overlap by half.
    fn spectrogram(&self, samples: &[f32], channels: usize, channel: usize) -> Vec<Complex32> {
        let own = Vec::from_iter(samples.iter().skip(channel).step_by(channels).copied());
        let (mut input, mut output, mut cells) =
            (self.forward.make_input_vec(), self.forward.make_output_vec(), Vec::new());
        for frame in own.windows(self.taper.len()).step_by(self.taper.len() / 2) {
            input.iter_mut().zip(frame.iter().zip(&self.taper)).for_each(|(to, (sample, taper))| *to = sample * taper);
            // It fails only for buffers of another length than it made.
            _ = self.forward.process(&mut input, &mut output);
            cells.extend(&output[self.bins.clone()]);
        }
        cells
    }

    fn weights(&self, spectra: &[Vec<Complex32>]) -> Vec<f32> {
        let power = Vec::from_iter(
            (0..spectra[0].len()).map(|cell| spectra.iter().map(|each| each[cell].norm_sqr()).sum::<f32>()),
        );
        let faint = FAINT * power.iter().sum::<f32>() / power.len() as f32;
        let weight = |(cell, &now): (usize, &f32)| {
            let before = cell.checked_sub(self.bins.len()).map_or(now, |cell| power[cell]);
            if now > 0.0 { (1.0 - before / now).max(STEADY) * now / (now + faint) } else { 0.0 }
        };
        power.iter().enumerate().map(weight).collect()
    }
}
