//! What the microphones heard in each window of a recording.

use std::ops::{Range, RangeInclusive};

use mishear_audio::Channels;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::array::MicrophoneArray;
use super::srp::{Srp, lead};
use crate::tasks::belief::direction::wrap;
use crate::tasks::belief::values::rounded;

/// In seconds.
pub const WINDOW: f64 = 0.25;
/// Below this root mean square there is only the dither of 16 bits.
const SILENCE: f64 = 3e-5;
/// Noise that comes from all sides agrees with some direction up to about this much.
const LEAST_COHERENCE: f64 = 0.2;
/// In standard deviations of what noise would give.
const ABOVE_CHANCE: f64 = 4.0;

/// What the microphones heard in a quarter of a second.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Bearing {
    /// When that quarter begins, in seconds.
    pub time: f64,
    /// In degrees: 0 is ahead, and positive is to the right. `None` for silence, or for noise with no direction.
    pub angle: Option<f64>,
    /// Microphones in a line cannot tell its two sides apart. `angle` is then the one nearer the front, and this is the other.
    pub mirror_angle: Option<f64>,
    /// The root mean square of the samples, where 1 is full scale.
    pub energy: f64,
    /// From 0 to 1: how well all pairs of microphones agree on the direction.
    pub confidence: f64,
    /// For two microphones: how many seconds sooner the right one heard the sound.
    pub time_difference: Option<f64>,
    /// For two microphones: how many decibels louder the right one heard it.
    pub level_difference: Option<f64>,
    is_of_a_line: bool,
    is_of_a_pair: bool,
}

impl Bearing {
    /// As the command line prints it.
    pub fn to_json(&self) -> Value {
        let mut json =
            json!({ "time": self.time, "angle": self.angle, "energy": self.energy, "confidence": self.confidence });
        if self.is_of_a_line {
            json["front_back_ambiguous"] = true.into();
            json["mirror_angle"] = json!(self.mirror_angle);
        }
        if self.is_of_a_pair {
            json["time_difference_ms"] = json!(self.time_difference.map(|seconds| rounded(seconds * 1e3, 3)));
            json["level_difference_db"] = json!(self.level_difference);
        }
        json
    }
}

/// The audio has the array's channels.
pub fn measure(audio: &Channels, array: &MicrophoneArray, seconds: &RangeInclusive<f64>) -> Vec<Bearing> {
    windows(audio, seconds).into_par_iter().map(measurer(audio, array)).collect()
}

pub fn windows(audio: &Channels, seconds: &RangeInclusive<f64>) -> Range<usize> {
    let length = (audio.samples.len() / audio.count) as f64 / f64::from(audio.rate);
    (seconds.start() / WINDOW) as usize..(seconds.end().min(length) / WINDOW).ceil() as usize
}

/// A function from a window's number to its bearing.
pub fn measurer(audio: &Channels, array: &MicrophoneArray) -> impl Fn(usize) -> Bearing + Send + Sync {
    let (srp, axis, rate) = (Srp::new(array, audio.rate), array.axis(), f64::from(audio.rate));
    let length = audio.samples.len() / audio.count;
    let edge = move |window: usize| ((window as f64 * WINDOW * rate) as usize).min(length) * audio.count;
    move |window: usize| {
        let samples = &audio.samples[edge(window)..edge(window + 1)];
        let power = |(channel, _): &(usize, _)| {
            let own = samples.iter().skip(*channel).step_by(audio.count);
            own.map(|&sample| f64::from(sample).powi(2)).sum::<f64>() / (samples.len() / audio.count).max(1) as f64
        };
        let powers = Vec::from_iter(array.used.iter().map(power));
        let energy = (powers.iter().sum::<f64>() / powers.len() as f64).sqrt();
        let peak = (energy > SILENCE).then(|| srp.peak(samples, audio.count)).flatten();
        let heard = peak.as_ref().filter(|peak| peak.coherence >= LEAST_COHERENCE.max(ABOVE_CHANCE * peak.by_chance));
        let mut angles =
            [heard.map(|peak| wrap(peak.degrees)), heard.zip(axis).map(|(peak, axis)| wrap(2.0 * axis - peak.degrees))];
        if let [Some(one), Some(other)] = angles
            && other.abs() < one.abs()
        {
            angles.reverse();
        }
        let [angle, mirror_angle] = angles.map(|angle| angle.map(|angle| rounded(angle, 1)));
        let of_a_pair = angle.filter(|_| powers.len() == 2);
        Bearing {
            time: window as f64 * WINDOW,
            angle,
            mirror_angle,
            energy: rounded(energy, 6),
            confidence: rounded(peak.map_or(0.0, |peak| peak.coherence), 3),
            time_difference: of_a_pair.map(|angle| lead(array.used[0].1, array.used[1].1, angle)),
            level_difference: of_a_pair.map(|_| rounded(10.0 * (powers[1] / powers[0]).log10(), 2)),
            is_of_a_line: axis.is_some(),
            is_of_a_pair: powers.len() == 2,
        }
    }
}
