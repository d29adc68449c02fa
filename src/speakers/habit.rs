//! The ways in which speakers differ, each of which is one number.

use std::ops::RangeInclusive;

macro_rules! habits {
    ($($habit:ident: $name:literal, $range:expr, $step:literal, $about:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Habit {
            $($habit,)*
        }

        impl Habit {
            pub const ALL: &[Self] = &[$(Self::$habit,)*];

            /// Its key in a population's file, and its column in an audit.
            pub fn name(self) -> &'static str {
                [$($name,)*][self as usize]
            }

            pub fn range(self) -> RangeInclusive<f64> {
                match self {
                    $(Self::$habit => $range,)*
                }
            }

            /// The width of a group, where takes are broken down by it.
            pub fn step(self) -> f64 {
                [$($step,)*][self as usize]
            }

            /// Its comment in a population's file.
            pub fn about(self) -> &'static str {
                [$($about,)*][self as usize]
            }
        }
    };
}

habits! {
    Carelessness: "carelessness", 0.0..=4.0, 0.5, "how far the speech is slurred, as by the step slur:X";
    Pace: "pace", 0.4..=2.0, 0.1, "times the voice's speed";
    Unevenness: "unevenness", 0.0..=0.6, 0.1, "how much the syllables' lengths vary";
    PitchRange: "pitch_range", 0.2..=2.0, 0.2, "times the voice's range of pitch";
    Pause: "pause", 0.0..=2.0, 0.2, "the seconds of a pause";
    Hesitation: "hesitation", 0.0..=1.0, 0.1, "the chance of a pause after a word with no punctuation";
    Reduction: "reduction", 0.0..=0.8, 0.1, "the share of its length that a weak syllable loses";
    Swallowing: "swallowing", 0.0..=1.0, 0.05, "the chance that a weak syllable is not said";
    Restarts: "restarts", 0.0..=1.0, 0.05, "the chance that a word is begun twice";
    AddedParticles: "added_particles", 0.0..=1.0, 0.05, "the chance that a particle slips in between two words";
    RoomDrr: "room_drr", -10.0..=60.0, 5.0, "the decibels by which the room's echoes lie below the direct sound";
    RoomRt60: "room_rt60", 0.1..=2.0, 0.1, "the seconds in which those echoes fall by 60 dB";
    MicTilt: "mic_tilt", -12.0..=12.0, 2.0, "the microphone's slope, in decibels an octave";
    MicRipple: "mic_ripple", 0.0..=20.0, 2.0, "the size of its peaks and dips, in decibels";
    Snr: "snr", 0.0..=90.0, 10.0, "the decibels by which the noise floor lies below the speech";
    Denoise: "denoise", 1.0..=40.0, 5.0, "the most decibels that a noise suppressor takes off";
    Agc: "agc", 1.0..=40.0, 5.0, "the most decibels that a gain control adds";
    Opus: "opus", 6.0..=128.0, 8.0, "the codec's kilobits a second";
}

impl Habit {
    pub fn find(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|habit| habit.name() == name)
    }

    /// Whether only the voice can give it. The others are filters on any voice's audio.
    pub fn is_of_the_voice(self) -> bool {
        (Self::Pace..=Self::AddedParticles).contains(&self)
    }

    /// The group of a value, such as `0.5 to 1`.
    pub fn group(self, value: f64) -> String {
        // A value on an edge must not slip below it by rounding.
        let index = (value / self.step() + 1e-9).floor();
        format!("{} to {}", rounded(index * self.step()), rounded((index + 1.0) * self.step()))
    }
}

/// To the three places in which a habit is drawn and recorded.
pub fn rounded(value: f64) -> f64 {
    // Adding 0 makes -0 plain 0.
    (value * 1000.0).round() / 1000.0 + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_holds_its_lower_edge() {
        let groups =
            [(Habit::Pace, 0.7), (Habit::Pace, 0.699), (Habit::MicTilt, -0.5)].map(|(habit, value)| habit.group(value));
        assert_eq!(groups, ["0.7 to 0.8", "0.6 to 0.7", "-2 to 0"]);
    }
}
