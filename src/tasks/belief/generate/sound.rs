//! What A's microphones record of B's voice in a scene.

use std::f64::consts::PI;

use mishear_audio::Channels;
use mishear_base::random::Random;

use super::scene::{SECONDS, Scene, WALL};
use crate::tasks::belief::bearing::{ARIA, SPEED_OF_SOUND, WINDOW};
use crate::tasks::belief::pose::{Point, along};

const RATE: u32 = 16_000;
/// The voice is made at this many times the rate, so that it can be delayed by a fraction of a sample.
const OVERSAMPLING: usize = 4;
/// In samples. Within this, nobody moves.
const BLOCK: usize = 80;
/// The share of a sound's amplitude that a wall or the floor gives back.
const REFLECTION: f64 = 0.6;
/// In metres, of both heads.
const HEIGHT: f64 = 1.6;

/// For each window, whether B speaks in it. B pauses now and then, but not in the last second.
pub fn speaking(random: &mut Random) -> Vec<bool> {
    let seconds = (0..2 * SECONDS).map(|half| random.fraction() < 0.7 || half >= 2 * SECONDS - 2);
    seconds.flat_map(|speaks| [speaks; (0.5 / WINDOW) as usize]).collect()
}

/// With the first echo from each wall and from the floor, and each microphone's own noise at `snr` decibels.
pub fn record(scene: &Scene, speaking: &[bool], snr: f64, random: &mut Random) -> Channels {
    let (voice, length) = (voice(speaking, random), (SECONDS * RATE) as usize);
    let mut samples = vec![0.0_f32; length * ARIA.len()];
    for (block, out) in samples.chunks_mut(BLOCK * ARIA.len()).enumerate() {
        let [a, b] = scene.at((block * BLOCK) as f64 / f64::from(RATE));
        for (channel, [right, up, forward]) in ARIA.into_iter().enumerate() {
            let [x, y] = along(along(a.place, a.heading, forward), a.heading + 90.0, right);
            for ([from_x, from_y, from_z], gain) in sources(b.place) {
                let metres = (x - from_x).hypot(y - from_y).hypot(HEIGHT + up - from_z);
                let delay = (metres / SPEED_OF_SOUND * f64::from(RATE) * OVERSAMPLING as f64).round() as usize;
                let Some(start) = (block * BLOCK * OVERSAMPLING).checked_sub(delay) else { continue };
                let heard =
                    out[channel..].iter_mut().step_by(ARIA.len()).zip(voice[start..].iter().step_by(OVERSAMPLING));
                heard.for_each(|(sum, sample)| *sum += sample * (gain / metres) as f32);
            }
        }
    }
    let power = samples.iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>() / samples.len() as f64;
    // Uniform noise between -1 and 1 has a power of a third.
    let noise = (3.0 * power / 10_f64.powf(snr / 10.0)).sqrt();
    samples.iter_mut().for_each(|sample| *sample += (noise * (2.0 * random.fraction() - 1.0)) as f32);
    let peak = samples.iter().fold(f32::MIN_POSITIVE, |peak, sample| peak.max(sample.abs()));
    samples.iter_mut().for_each(|sample| *sample *= 0.5 / peak);
    Channels { samples, count: ARIA.len(), rate: RATE }
}

/// B's mouth and its mirror images, each with its gain.
fn sources([x, y]: Point) -> [([f64; 3], f64); 6] {
    let [east, west] = [2.0 * WALL - x, -2.0 * WALL - x].map(|x| ([x, y, HEIGHT], REFLECTION));
    let [north, south] = [2.0 * WALL - y, -2.0 * WALL - y].map(|y| ([x, y, HEIGHT], REFLECTION));
    [([x, y, HEIGHT], 1.0), east, west, north, south, ([x, y, -HEIGHT], REFLECTION)]
}

/// No words: pulses at a speaker's pitch, with breath, in one syllable for each window.
fn voice(speaking: &[bool], random: &mut Random) -> Vec<f32> {
    let rate = f64::from(RATE) * OVERSAMPLING as f64;
    let (length, mut phase, mut low_pass, mut samples) = ((WINDOW * rate) as usize, 0.0, [0.0; 2], Vec::new());
    for &speaks in speaking {
        let (pitch, loudness) = (110.0 + 110.0 * random.fraction(), (0.5 + random.fraction()) * f64::from(speaks));
        for step in 0..length {
            phase = (phase + pitch / rate) % 1.0;
            let excitation = 10.0 * f64::from(phase < pitch / rate) + random.fraction() - 0.5;
            low_pass[0] += 0.15 * (excitation - low_pass[0]);
            low_pass[1] += 0.15 * (low_pass[0] - low_pass[1]);
            samples.push((low_pass[1] * loudness * (PI * step as f64 / length as f64).sin()) as f32);
        }
    }
    samples
}
