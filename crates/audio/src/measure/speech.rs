//! One recording's timing, pitch, spectrum, room and noise.

use mishear_base::error::Result;

use super::level::{active_power, power};
use super::pitch;
use crate::stft::{self, BIN_HERTZ};
use crate::{Clip, RATE};

/// The middles of the octaves in which speech has its power.
pub const BAND_HERTZ: [f64; BANDS] = [175.0, 350.0, 700.0, 1400.0, 2800.0, 5600.0];
pub const BANDS: usize = 6;
/// The time over which a [fall](Measurements::fall) is measured.
const FALL_SECONDS: f64 = 0.08;

/// Levels are taken every 10 ms, over 20 ms.
const HOP: usize = RATE as usize / 100;
const HOP_SECONDS: f64 = HOP as f64 / RATE as f64;
/// A shorter gap may be the closure of a consonant.
const SHORTEST_PAUSE: f64 = 0.18;
/// Speech is within this many decibels of the loud frames, and this many above the noise.
const BELOW_LOUD: f64 = 25.0;
const ABOVE_NOISE: f64 = 6.0;
const FEWEST_VOICED_FRAMES: usize = 10;

#[derive(Debug, Clone)]
pub struct Measurements {
    /// The seconds from the first sound to the last, without the pauses.
    pub speaking: f64,
    /// The seconds of each pause.
    pub pauses: Vec<f64>,
    /// The semitones between the quartiles of its pitch, if enough is voiced.
    pub pitch_range: Option<f64>,
    /// The decibels in each octave, less their mean.
    pub spectrum: [f64; BANDS],
    /// The decibels by which the level falls where a sound ends sharply. A room's echoes make it less.
    pub fall: f64,
    pub snr: f64,
}

impl Measurements {
    /// `None` where nothing stands out from the noise.
    pub fn of(clip: &Clip) -> Result<Option<Self>> {
        let sound = clip.samples();
        let levels = Vec::from_iter(sound.windows(2 * HOP).step_by(HOP).map(|frame| decibels(power(frame))));
        let (Some(floor), Some(loud)) = (quantile(&levels, 0.1), quantile(&levels, 0.95)) else { return Ok(None) };
        let least = (loud - BELOW_LOUD).max(floor + ABOVE_NOISE);
        let active = Vec::from_iter((0..levels.len()).filter(|&frame| levels[frame] > least));
        let later = (FALL_SECONDS / HOP_SECONDS).round() as usize;
        let falls = Vec::from_iter(active.iter().filter_map(|&frame| Some(levels[frame] - levels.get(frame + later)?)));
        let (&[first, .., last], Some(fall)) = (&active[..], quantile(&falls, 0.95)) else { return Ok(None) };
        let gaps = active.windows(2).map(|pair| (pair[1] - pair[0] - 1) as f64 * HOP_SECONDS);
        let pauses = Vec::from_iter(gaps.filter(|&gap| gap >= SHORTEST_PAUSE));
        let pitches = pitch::at(&sound, active.iter().step_by(2).map(|frame| frame * HOP));
        let quartiles = quantile(&pitches, 0.25).zip(quantile(&pitches, 0.75));
        Ok(Some(Self {
            speaking: (last + 1 - first) as f64 * HOP_SECONDS - pauses.iter().sum::<f64>(),
            pauses,
            pitch_range: quartiles
                .filter(|_| pitches.len() >= FEWEST_VOICED_FRAMES)
                .map(|(low, high)| 12.0 * (high / low).log2()),
            spectrum: spectrum(&sound)?,
            fall,
            snr: decibels(active_power(&sound)) - floor,
        }))
    }
}

/// The value that this share of them lie below, interpolated between its neighbours.
pub fn quantile(values: &[f64], share: f64) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = share * sorted.len().checked_sub(1)? as f64;
    let (below, above) = (sorted[rank.floor() as usize], sorted[rank.ceil() as usize]);
    Some(below + (above - below) * rank.fract())
}

fn spectrum(sound: &[f32]) -> Result<[f64; BANDS]> {
    let powers = stft::powers(sound)?;
    let levels = BAND_HERTZ.map(|middle| {
        let [low, high] = [-0.5, 0.5].map(|octaves| (middle * 2_f64.powf(octaves) / BIN_HERTZ).round() as usize);
        decibels(powers.iter().map(|frame| f64::from(frame[low..high].iter().sum::<f32>())).sum())
    });
    Ok(levels.map(|level| level - levels.iter().sum::<f64>() / BANDS as f64))
}

/// Digital silence is taken for the rounding error of 16 bits.
fn decibels(power: f64) -> f64 {
    10.0 * power.max(1e-10).log10()
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use mishear_base::random::Random;

    use super::*;
    use crate::Audio;

    /// A buzz that glides from 110 Hz up an octave.
    fn glide(seconds: f64) -> Vec<f32> {
        let turns = |time: f64| 110.0 * seconds / 2_f64.ln() * (time / seconds).exp2();
        let buzz = |turns: f64| (1..6).map(f64::from).map(|n| 0.1 / n * (TAU * n * turns).sin()).sum::<f64>() as f32;
        (0..(seconds * 16_000.0) as u32).map(|at| buzz(turns(f64::from(at) / 16_000.0))).collect()
    }

    #[test]
    fn a_made_up_recording_gives_the_figures_that_it_was_made_with() {
        let silence = |seconds: f64| vec![0.0; (seconds * 16_000.0) as usize];
        let mut sound =
            [silence(0.5), glide(1.0), silence(0.4), glide(0.5), silence(0.1), glide(0.5), silence(0.5)].concat();
        let (noise, mut random) = ((active_power(&sound) / 1e4).sqrt(), Random::new(0, "noise"));
        sound.iter_mut().for_each(|sample| *sample += (noise * random.normal()) as f32);
        let found = Measurements::of(&Clip::from_audio(Audio::new(sound, RATE)).unwrap()).unwrap().unwrap();
        assert!((found.speaking - 2.1).abs() < 0.05 && (found.snr - 40.0).abs() < 1.0, "{found:?}");
        assert!(found.pauses.len() == 1 && (found.pauses[0] - 0.4).abs() < 0.03, "{found:?}");
        assert!((found.pitch_range.unwrap() - 6.0).abs() < 0.4 && found.fall > 35.0, "{found:?}");
        assert!(found.spectrum[0] > found.spectrum[4] + 20.0, "{found:?}");
    }

    #[test]
    fn a_steady_or_tiny_sound_has_no_figures() {
        for samples in [vec![900; 16_000], vec![900; 10], Vec::new()] {
            assert!(Measurements::of(&Clip(samples)).unwrap().is_none());
        }
    }
}
