//! Noise, and how loud it is against speech.

use mishear_base::error::{Error, Result};
use mishear_base::random::Random;

use super::spectrum::filter;
use crate::measure::{QUIETEST_ACTIVE, power};

/// Pink noise would otherwise spend most of its power below the range of hearing.
const LOWEST_HERTZ: f64 = 50.0;

/// Adds `noise` to `sound` at this power.
pub fn add(sound: &mut [f32], noise: &[f32], wanted: f64) -> Result<()> {
    let gain = (wanted / power(noise)).sqrt() as f32;
    if !gain.is_finite() {
        return Err(Error::Take("the noise that was drawn is silent".into()));
    }
    sound.iter_mut().zip(noise).for_each(|(sample, noise)| *sample += gain * noise);
    Ok(())
}

pub fn white(length: usize, random: &mut Random) -> Vec<f32> {
    (0..length).map(|_| random.normal() as f32).collect()
}

/// The same power in each octave.
pub fn pink(length: usize, random: &mut Random) -> Result<Vec<f32>> {
    filter(&white(length, random), 0, |hertz| if hertz < LOWEST_HERTZ { 0.0 } else { hertz.sqrt().recip() })
}

/// A recording to take noise from.
pub struct Source {
    pub samples: Vec<f32>,
    power: f64,
}

impl Source {
    pub fn new(samples: Vec<f32>) -> Self {
        Self { power: power(&samples), samples }
    }

    /// `length` samples, looped if it is shorter, and where they start. A silent stretch is drawn again.
    pub fn stretch(&self, length: usize, random: &mut Random) -> (Vec<f32>, usize) {
        let all = &self.samples;
        let starts = if all.len() > length { all.len() - length + 1 } else { all.len() };
        let mut start = random.below(starts);
        let from = |start: usize| Vec::from_iter(all[start..].iter().chain(all.iter().cycle()).take(length).copied());
        for _ in 0..100 {
            if power(&from(start)) >= self.power * QUIETEST_ACTIVE {
                break;
            }
            start = random.below(starts);
        }
        (from(start), start)
    }
}
