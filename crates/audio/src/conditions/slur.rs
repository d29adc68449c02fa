//! Careless articulation, as a filter on the spectral envelope. The pitch, the timing and the loudness stay.
//!
//! - The envelope *lags*: it is smoothed over time, as when the tongue moves on before it has reached its place.
//! - It *wanders*: its formants miss their frequencies, by amounts that change from syllable to syllable.

use std::array::from_fn;

use mishear_base::error::Result;
use mishear_base::random::Random;

use crate::stft::{self, BIN_HERTZ, BINS, FRAME_SECONDS, Frame};

/// At a strength of 1: the standard deviation of the smoothing, and that of a formant's relative miss.
const LAG_SECONDS: f64 = 0.020;
const WANDER: f64 = 0.075;
/// How slowly a miss changes.
const WANDER_SECONDS: f64 = 0.070;
/// About where the first three formants and the fricatives lie. Each misses by itself.
const KNOT_HERTZ: [f64; 4] = [550.0, 1600.0, 3000.0, 5000.0];
/// Smooths a voice's harmonics away, and leaves its formants.
const ENVELOPE_HERTZ: f64 = 110.0;
/// No frequency's amplitude changes by more than 30 dB.
const MOST_GAIN: f32 = 31.6;
/// Below a 16-bit sample's rounding error, so that silence has a logarithm.
const LEAST_POWER: f32 = 1e-10;

pub fn slur(sound: &[f32], strength: f64, random: &mut Random) -> Result<Vec<f32>> {
    let mut shapes = stft::powers(sound)?;
    let across = gaussian(ENVELOPE_HERTZ / BIN_HERTZ);
    // A quiet frame counts for little, so that a pause does not leak into the speech.
    let weights = Vec::from_iter(shapes.iter_mut().map(|frame| to_log_shape(frame, &across).powf(0.25)));
    let over_time = gaussian(strength * LAG_SECONDS / FRAME_SECONDS);
    let misses = KNOT_HERTZ.map(|_| smooth_noise(shapes.len(), random));
    stft::scale(sound, |frame| {
        let (mut lagged, mut sum) = ([0.0; BINS], 0.0);
        for (other, nearness) in around(frame, shapes.len(), &over_time) {
            let weight = nearness * weights[other];
            lagged.iter_mut().zip(&shapes[other]).for_each(|(lagged, shape)| *lagged += weight * shape);
            sum += weight;
        }
        let factors = from_fn(|knot| (strength * WANDER * f64::from(misses[knot][frame])).exp());
        let wanted = warp(&lagged, factors).map(|value| (value / sum).exp());
        let level: f32 = wanted.iter().sum();
        from_fn(|bin| (wanted[bin] / level / shapes[frame][bin].exp()).sqrt().clamp(MOST_GAIN.recip(), MOST_GAIN))
    })
}

/// Turns a frame's powers into the logarithm of its envelope over that envelope's sum, and returns the sum.
fn to_log_shape(frame: &mut Frame, kernel: &[f32]) -> f32 {
    let smoothed = |bin| around(bin, BINS, kernel).map(|(other, nearness)| nearness * frame[other]).sum::<f32>();
    let envelope: Frame = from_fn(|bin| smoothed(bin) + LEAST_POWER);
    let level: f32 = envelope.iter().sum();
    *frame = envelope.map(|power| (power / level).ln());
    level
}

/// Moves each knot's frequency by its factor, and what lies between them in proportion. The ends stay.
fn warp(shape: &Frame, factors: [f64; 4]) -> Frame {
    let last = (BINS - 1) as f64;
    let mut knots = [(last, last); 6];
    knots[0] = (0.0, 0.0);
    for (index, (hertz, factor)) in KNOT_HERTZ.into_iter().zip(factors).enumerate() {
        let (from, room) = (hertz / BIN_HERTZ, last - (KNOT_HERTZ.len() - index) as f64);
        knots[index + 1] = (from, (from * factor).max(knots[index].1 + 1.0).min(room));
    }
    let mut segment = 0;
    from_fn(|bin| {
        while bin as f64 > knots[segment + 1].1 {
            segment += 1;
        }
        let ((from, to), (next_from, next_to)) = (knots[segment], knots[segment + 1]);
        let source = from + (bin as f64 - to) * (next_from - from) / (next_to - to);
        let below = (source as usize).min(BINS - 2);
        shape[below] + (source - below as f64) as f32 * (shape[below + 1] - shape[below])
    })
}

/// Gaussian noise with a variance of 1, which changes about as fast as syllables do.
fn smooth_noise(frames: usize, random: &mut Random) -> Vec<f32> {
    let kernel = gaussian(WANDER_SECONDS / FRAME_SECONDS);
    let norm = kernel.iter().map(|weight| weight * weight).sum::<f32>().sqrt();
    let white = Vec::from_iter((1..frames + kernel.len()).map(|_| random.normal() as f32 / norm));
    white.windows(kernel.len()).map(|near| near.iter().zip(&kernel).map(|(a, b)| a * b).sum()).collect()
}

/// A bell with a height of 1, out to three standard deviations.
fn gaussian(sigma: f64) -> Vec<f32> {
    let reach = (3.0 * sigma) as i32;
    (-reach..=reach).map(|step| (-0.5 * (f64::from(step) / sigma.max(0.1)).powi(2)).exp() as f32).collect()
}

/// The indices below `count` that a kernel covers when its middle is at `middle`, each with its weight.
fn around(middle: usize, count: usize, kernel: &[f32]) -> impl Iterator<Item = (usize, f32)> {
    let reach = kernel.len() / 2;
    (middle.saturating_sub(reach)..count).zip(kernel[reach.saturating_sub(middle)..].iter().copied())
}
