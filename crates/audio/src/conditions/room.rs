//! Reverberation.

use mishear_base::error::Result;
use mishear_base::random::Random;

use super::channel::peak;
use super::spectrum::convolve;
use crate::RATE;
use crate::measure::power;

/// In a room of this RT60 the echoes carry as much energy as the direct sound. Livelier rooms have more.
pub const BALANCED_RT60: f64 = 0.5;

/// The direct sound, then noise that dies away by 60 dB in `rt60` seconds. The first has `direct` times the energy of the rest.
pub fn impulse_response(rt60: f64, direct: f64, random: &mut Random) -> Vec<f32> {
    let length = (rt60 * f64::from(RATE)) as usize;
    let mut response: Vec<f32> =
        (0..length).map(|at| (random.normal() * 0.001_f64.powf(at as f64 / length as f64)) as f32).collect();
    response[0] = (power(&response[1..]) * length as f64 * direct).sqrt() as f32;
    response
}

/// The sound in that room, at about the same level, with no delay and with its echoes to the end.
pub fn reverberate(sound: &[f32], response: &[f32]) -> Result<Vec<f32>> {
    /// Kept before the first strong arrival, for its rise.
    const LEAD: usize = RATE as usize / 1000;
    let peak = peak(response);
    let arrival = response.iter().position(|sample| sample.abs() >= peak / 10.0).unwrap_or(0);
    let response = &response[arrival.saturating_sub(LEAD)..];
    let gain = (power(response) * response.len() as f64).sqrt().recip() as f32;
    Ok(convolve(sound, response)?.into_iter().map(|sample| sample * gain).collect())
}
