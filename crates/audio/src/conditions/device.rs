//! What a recording device does to sound: its microphone, its gain control, its noise suppressor and its codec.

use std::array::from_fn;
use std::f64::consts::PI;

use mishear_base::error::{Error, Result};
use mishear_base::random::Random;
use opus::{Application, Bitrate, Channels, Decoder, Encoder};

use super::channel::{PACKET, peak};
use super::spectrum::filter;
use crate::RATE;
use crate::measure::{BAND_HERTZ, active_power, power};
use crate::stft::{self, BINS};

/// Tilts the spectrum by this many decibels an octave, and adds smooth peaks and dips with a root mean square of
/// `ripple` decibels. The speech stays as loud.
pub fn microphone(sound: &[f32], tilt: f64, ripple: f64, random: &mut Random) -> Result<Vec<f32>> {
    let (low, high) = (BAND_HERTZ[0], BAND_HERTZ[BAND_HERTZ.len() - 1]);
    let waves: [f64; 4] = from_fn(|_| random.normal());
    let size = ripple / (waves.iter().map(|wave| wave * wave).sum::<f64>() / 2.0).sqrt();
    let coloured = filter(sound, RATE as usize / 10, |hertz| {
        let octave = (hertz.clamp(low, high) / low).log2();
        // From the second wave on: the first would be another tilt.
        let wave = |(turns, height): (i32, f64)| height * (PI * f64::from(turns) * octave / (high / low).log2()).cos();
        10_f64.powf((tilt * octave + size * (2..).zip(waves).map(wave).sum::<f64>()) / 20.0)
    })?;
    let gain = (power(sound) / power(&coloured).max(f64::MIN_POSITIVE)).sqrt() as f32;
    Ok(coloured.into_iter().map(|sample| sample * gain).collect())
}

/// Brings the level toward that of the active speech, and raises it by at most this many decibels.
pub fn control_gain(sound: &[f32], decibels: f64) -> Vec<f32> {
    // The seconds in which it follows a rise, and a fall.
    let [attack, release] = [0.01, 0.3].map(|seconds: f64| (seconds * f64::from(RATE)).recip());
    let (wanted, most) = (active_power(sound), 10_f64.powf(decibels / 10.0));
    let mut level = wanted;
    let control = |&sample: &f32| {
        let now = f64::from(sample).powi(2);
        level += (now - level) * if now > level { attack } else { release };
        sample * (wanted / level.max(f64::MIN_POSITIVE)).min(most).sqrt() as f32
    };
    sound.iter().map(control).collect()
}

/// Subtracts the spectrum of the quietest frames, and lowers no frequency by more than this many decibels.
pub fn suppress_noise(sound: &[f32], decibels: f64) -> Result<Vec<f32>> {
    /// Noise swings about its mean, so more than the mean is taken off.
    const EXCESS: f32 = 3.0;
    let powers = stft::powers(sound)?;
    let mut by_level = Vec::from_iter(powers.iter().map(|frame| (frame.iter().sum::<f32>(), frame)));
    by_level.sort_by(|a, b| a.0.total_cmp(&b.0));
    let quietest = &by_level[..powers.len().div_ceil(10)];
    let noise: [f32; BINS] =
        from_fn(|bin| quietest.iter().map(|(_, frame)| frame[bin]).sum::<f32>() / quietest.len() as f32);
    let least = 10_f32.powf(-decibels as f32 / 10.0);
    let gain = |noise: f32, power: f32| (1.0 - EXCESS * noise / power.max(f32::MIN_POSITIVE)).max(least).sqrt();
    stft::scale(sound, |frame| from_fn(|bin| gain(noise[bin], powers[frame][bin])))
}

/// Through the Opus codec at this many kilobits a second, without its delay.
pub fn opus(sound: &[f32], kilobits: f64) -> Result<Vec<f32>> {
    /// The largest that the format allows.
    const PACKET_BYTES: usize = 1275;
    let code = || {
        let mut encoder = Encoder::new(RATE, Channels::Mono, Application::Voip)?;
        encoder.set_bitrate(Bitrate::Bits((kilobits * 1000.0) as i32))?;
        // As on a phone.
        encoder.set_complexity(5)?;
        let (mut decoder, delay) = (Decoder::new(RATE, Channels::Mono)?, encoder.get_lookahead()? as usize);
        let full_scale = peak(sound).max(1.0);
        let mut samples = Vec::from_iter(sound.iter().map(|sample| sample / full_scale));
        samples.resize((sound.len() + delay).next_multiple_of(PACKET), 0.0);
        for packet in samples.chunks_mut(PACKET) {
            decoder.decode_float(&encoder.encode_vec_float(packet, PACKET_BYTES)?, packet, false)?;
        }
        Ok(samples[delay..delay + sound.len()].iter().map(|sample| sample * full_scale).collect())
    };
    code().map_err(|cause: opus::Error| Error::Take(format!("the Opus codec failed: {cause}")))
}
