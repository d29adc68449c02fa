//! One speaker, and what each of their habits becomes.

use std::collections::BTreeMap;

use mishear_audio::conditions::SpeakerChannel;
use serde_json::{Value, json};

use super::habit::Habit;
use crate::tts::Manner;

pub struct Speaker {
    pub name: String,
    /// An index among the run's voices.
    pub voice: u16,
    pub(super) habits: BTreeMap<Habit, f64>,
    pub(super) mergers: Vec<String>,
    pub(super) seed: u64,
}

impl Speaker {
    /// That of a furnished room, where a population gives none.
    pub const USUAL_RT60: f64 = 0.4;

    /// What a take records of them.
    pub fn to_json(&self) -> Value {
        let habits = self.habits.iter().map(|(habit, value)| (habit.name(), json!(value)));
        [("name", json!(self.name))].into_iter().chain(habits).chain([("mergers", json!(self.mergers))]).collect()
    }

    /// `seed` is that of one utterance.
    pub fn manner(&self, seed: u64) -> Manner {
        let mut manner = Manner { mergers: self.mergers.clone(), seed, ..Manner::default() };
        for (habit, &value) in &self.habits {
            *match habit {
                Habit::Pace => &mut manner.pace,
                Habit::Unevenness => &mut manner.unevenness,
                Habit::PitchRange => &mut manner.pitch_range,
                Habit::Pause => &mut manner.pause,
                Habit::Hesitation => &mut manner.hesitation,
                Habit::Reduction => &mut manner.reduction,
                Habit::Swallowing => &mut manner.swallowing,
                Habit::Restarts => &mut manner.restarts,
                Habit::AddedParticles => &mut manner.added_particles,
                _ => continue,
            } = value;
        }
        manner
    }

    pub fn channel(&self, seed: u64) -> SpeakerChannel {
        let of = |habit| self.habits.get(&habit).copied();
        let microphone = (of(Habit::MicTilt).unwrap_or(0.0), of(Habit::MicRipple).unwrap_or(0.0));
        SpeakerChannel {
            slur: of(Habit::Carelessness).filter(|&strength| strength > 0.0),
            room: of(Habit::RoomDrr).map(|decibels| (of(Habit::RoomRt60).unwrap_or(Self::USUAL_RT60), decibels)),
            microphone: (microphone != (0.0, 0.0)).then_some(microphone),
            snr: of(Habit::Snr),
            suppression: of(Habit::Denoise),
            gain_control: of(Habit::Agc),
            kilobits: of(Habit::Opus),
            own_seed: self.seed,
            take_seed: seed,
        }
    }
}
