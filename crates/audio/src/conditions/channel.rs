//! What a line or a recorder does to sound.

use mishear_base::error::Result;
use mishear_base::random::Random;

use super::spectrum::filter;
use crate::{Audio, RATE, resample};

/// 20 ms, as in telephony.
pub const PACKET: usize = RATE as usize / 50;

pub fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(f32::MIN_POSITIVE, |peak, sample| sample.abs().max(peak))
}

/// 300 to 3,400 Hz, at 8,000 samples a second of 8-bit mu-law.
pub fn phone(sound: &[f32]) -> Result<Vec<f32>> {
    const MU: f32 = 255.0;
    const PADDING: usize = RATE as usize / 10;
    // Half the power at the edge, and none 100 Hz beyond it.
    let edge = |inside: f64| (((inside + 100.0) / 200.0).clamp(0.0, 1.0) * std::f64::consts::FRAC_PI_2).sin();
    let mut narrow = filter(sound, PADDING, |hertz| edge(hertz - 300.0) * edge(3400.0 - hertz))?;
    let full_scale = peak(&narrow).max(1.0);
    for (at, sample) in narrow.iter_mut().enumerate() {
        let code = ((MU * sample.abs() / full_scale).ln_1p() / MU.ln_1p() * 127.0).round();
        let decoded = ((code / 127.0 * MU.ln_1p()).exp_m1() / MU * full_scale).copysign(*sample);
        *sample = if at % 2 == 0 { 2.0 * decoded } else { 0.0 };
    }
    filter(&narrow, PADDING, |hertz| edge(3700.0 - hertz))
}

/// Played faster or slower, as a tape is: the pitch changes too.
pub fn speed(sound: Vec<f32>, factor: f64) -> Result<Vec<f32>> {
    resample::to_16k(Audio::new(sound, (f64::from(RATE) * factor).round() as u32))
}

/// Overdriven by this many decibels: made louder, and cut off at its old peak.
pub fn clip(sound: &[f32], decibels: f64) -> Vec<f32> {
    let (peak, gain) = (peak(sound), 10_f64.powf(decibels / 20.0) as f32);
    sound.iter().map(|sample| (sample * gain).clamp(-peak, peak)).collect()
}

/// Silences this share of the packets, and gives their numbers.
pub fn dropout(sound: &mut [f32], rate: f64, random: &mut Random) -> Vec<usize> {
    let mut lost: Vec<usize> = (0..sound.len().div_ceil(PACKET)).collect();
    random.shuffle(&mut lost);
    // Rounded at random, so that a low rate is right on average in short clips.
    lost.truncate((lost.len() as f64 * rate + random.fraction()) as usize);
    lost.sort_unstable();
    lost.iter().for_each(|packet| sound.iter_mut().skip(packet * PACKET).take(PACKET).for_each(|sample| *sample = 0.0));
    lost
}
