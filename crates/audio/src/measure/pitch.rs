//! The pitch of speech, by the YIN method of de Cheveigné and Kawahara.

use crate::RATE;

/// Every second sample is enough for a voice's pitch, and a quarter of the work.
const SLOW_RATE: usize = RATE as usize / 2;
const WINDOW: usize = SLOW_RATE * 3 / 100;
/// The periods of 500 Hz and of 60 Hz.
const PERIODS: [usize; 2] = [SLOW_RATE / 500, SLOW_RATE / 60];
/// A frame is voiced where a shift leaves less than this share of the mean difference.
const APERIODIC: f32 = 0.2;

/// The pitch in hertz at each of these samples that is voiced.
pub fn at(sound: &[f32], starts: impl Iterator<Item = usize>) -> Vec<f64> {
    let slow = Vec::from_iter(sound.windows(4).step_by(2).map(|near| near.iter().sum::<f32>()));
    starts
        .filter_map(|start| period(slow.get(start / 2..start / 2 + WINDOW + PERIODS[1])?))
        .map(|period| SLOW_RATE as f64 / period)
        .collect()
}

fn period(samples: &[f32]) -> Option<f64> {
    let mut sum = 0.0;
    let relative = |shift: usize| {
        let difference: f32 = samples[..WINDOW].iter().zip(&samples[shift..]).map(|(a, b)| (a - b) * (a - b)).sum();
        sum += difference;
        difference * shift as f32 / sum
    };
    let differences = Vec::from_iter((0..=PERIODS[1]).map(relative));
    let is_dip = |&shift: &usize| differences[shift] < APERIODIC && differences[shift] < differences[shift + 1];
    let shift = (PERIODS[0]..PERIODS[1]).find(is_dip)?;
    // The lowest point of a parabola through the dip.
    let [before, here, after] = [shift - 1, shift, shift + 1].map(|shift| f64::from(differences[shift]));
    Some(shift as f64 + ((before - after) / (2.0 * (before - 2.0 * here + after))).clamp(-1.0, 1.0))
}
