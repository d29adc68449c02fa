//! All that lies between a speaker's voice and their recording.

use mishear_base::error::Result;
use mishear_base::random::Random;
use serde::{Deserialize, Serialize};

use super::{device, noise, room, slur};
use crate::measure::active_power;
use crate::{Audio, Clip, RATE};

/// A speaker's articulation, room and device, which are applied in that order. `None` leaves a part out.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SpeakerChannel {
    pub slur: Option<f64>,
    /// The room's RT60, and how many decibels its echoes lie below the direct sound.
    pub room: Option<(f64, f64)>,
    /// The microphone's tilt in decibels an octave, and its ripple in decibels.
    pub microphone: Option<(f64, f64)>,
    pub snr: Option<f64>,
    pub suppression: Option<f64>,
    pub gain_control: Option<f64>,
    pub kilobits: Option<f64>,
    /// Draws the room and the microphone, which are the same in all of a speaker's takes.
    pub own_seed: u64,
    /// Draws the slurring and the noise of one take.
    pub take_seed: u64,
}

impl SpeakerChannel {
    /// `part` is the clip's place among the parts of a passage.
    pub fn apply(&self, clip: &Clip, part: usize) -> Result<Clip> {
        let of_take = |purpose: &str| Random::new(self.take_seed, &format!("{purpose} {part}"));
        let mut sound = clip.samples();
        if let Some(strength) = self.slur {
            sound = slur::slur(&sound, strength, &mut of_take("slur"))?;
        }
        if let Some((rt60, decibels)) = self.room {
            let mut random = Random::new(self.own_seed, "room");
            let response = room::impulse_response(rt60, 10_f64.powf(decibels / 10.0), &mut random);
            sound = room::reverberate(&sound, &response)?;
        }
        if let Some((tilt, ripple)) = self.microphone {
            sound = device::microphone(&sound, tilt, ripple, &mut Random::new(self.own_seed, "microphone"))?;
        }
        if let Some(snr) = self.snr {
            let (floor, speech) = (noise::pink(sound.len(), &mut of_take("noise"))?, active_power(&sound));
            noise::add(&mut sound, &floor, speech / 10_f64.powf(snr / 10.0))?;
        }
        if let Some(decibels) = self.suppression {
            sound = device::suppress_noise(&sound, decibels)?;
        }
        if let Some(decibels) = self.gain_control {
            sound = device::control_gain(&sound, decibels);
        }
        if let Some(kilobits) = self.kilobits {
            sound = device::opus(&sound, kilobits)?;
        }
        Clip::from_audio(Audio::new(sound, RATE))
    }
}
