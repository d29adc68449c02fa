//! Acoustic conditions: what is done to speech before it is heard.

mod channel;
mod device;
mod noise;
mod parse;
mod recordings;
mod room;
mod slur;
mod speaker;
mod spectrum;
#[cfg(test)]
mod tests;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::random::Random;
use serde_json::{Value, json};

use crate::measure::active_power;
use crate::{Audio, Clip, RATE};
use parse::Step;
pub use parse::{CLEAN, Condition, Point, StepKind, points};
pub use recordings::Recordings;
pub use speaker::SpeakerChannel;

/// Raise this when the same speech, condition and seed would give other samples.
pub const VERSION: u32 = 2;

/// The sounds that conditions draw on.
#[derive(Default)]
pub struct Sources<'a> {
    pub noises: Option<&'a Recordings>,
    pub impulses: Option<&'a Recordings>,
    /// Each talker of the babble, by name.
    pub talkers: Vec<(&'a str, &'a Clip)>,
}

impl Condition {
    /// The clip under this condition, and what each step drew. Every draw comes from `seed`.
    pub fn apply(&self, clip: &Clip, seed: u64, sources: &Sources) -> Result<(Clip, Value)> {
        // The speech is followed on its own too, so that a later noise is not measured against an earlier one.
        let (mut sound, mut speech) = (clip.samples(), clip.samples());
        let mut draws = Vec::new();
        for (index, step) in self.steps.iter().enumerate() {
            let random = || Random::new(seed, &index.to_string());
            let mut drawn = json!({ "step": step.to_string() });
            if step.adds_noise() {
                let noise = step.noise(sound.len(), sources, &mut random(), &mut drawn)?;
                noise::add(&mut sound, &noise, active_power(&speech) / 10_f64.powf(step.strength / 10.0))?;
            } else {
                if self.steps[index..].iter().any(|later| later.adds_noise()) {
                    speech = step.alter(speech, sources, &mut random(), &mut drawn)?;
                }
                sound = step.alter(sound, sources, &mut random(), &mut drawn)?;
            }
            draws.push(drawn);
        }
        // As text, because readers of JSON round a number this long.
        Ok((Clip::from_audio(Audio::new(sound, RATE))?, json!({ "seed": seed.to_string(), "steps": draws })))
    }
}

impl Step {
    fn noise(self, length: usize, sources: &Sources, random: &mut Random, drawn: &mut Value) -> Result<Vec<f32>> {
        match self.kind {
            StepKind::White => Ok(noise::white(length, random)),
            StepKind::Pink => noise::pink(length, random),
            StepKind::Babble => {
                let mut babble = vec![0.0; length];
                for (name, clip) in &sources.talkers {
                    let (talk, start) = noise::Source::new(clip.samples()).stretch(length, random);
                    noise::add(&mut babble, &talk, 1.0)?;
                    drawn["starts"][name] = start.into();
                }
                Ok(babble)
            }
            _ => {
                let (recording, name) = sources.noises.ok_or_else(|| self.lacks_folder())?.draw(random)?;
                let (noise, start) = recording.stretch(length, random);
                (drawn["file"], drawn["start"]) = (name.into(), start.into());
                Ok(noise)
            }
        }
    }

    fn alter(self, mut sound: Vec<f32>, sources: &Sources, random: &mut Random, drawn: &mut Value) -> Result<Vec<f32>> {
        match self.kind {
            StepKind::Reverb => {
                let response = room::impulse_response(self.strength, room::BALANCED_RT60 / self.strength, random);
                room::reverberate(&sound, &response)
            }
            StepKind::Impulses => {
                let (response, name) = sources.impulses.ok_or_else(|| self.lacks_folder())?.draw(random)?;
                drawn["file"] = name.into();
                room::reverberate(&sound, &response.samples)
            }
            StepKind::Phone => channel::phone(&sound),
            StepKind::Speed => channel::speed(sound, self.strength),
            StepKind::Clip => Ok(channel::clip(&sound, self.strength)),
            StepKind::Slur => slur::slur(&sound, self.strength, random),
            StepKind::Microphone => device::microphone(&sound, 0.0, self.strength, random),
            StepKind::Tilt => device::microphone(&sound, self.strength, 0.0, random),
            StepKind::GainControl => Ok(device::control_gain(&sound, self.strength)),
            StepKind::Denoise => device::suppress_noise(&sound, self.strength),
            StepKind::Opus => device::opus(&sound, self.strength),
            _ => {
                drawn["packets"] = channel::dropout(&mut sound, self.strength, random).into();
                Ok(sound)
            }
        }
    }

    fn lacks_folder(self) -> Error {
        Error::Input(message!("{self} needs a folder of recordings"))
    }
}
