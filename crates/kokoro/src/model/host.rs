//! An utterance's way through the stages, for the engines that hand each stage's result back to the host.

use mishear_base::error::Result;

use super::device::STYLE;
use super::encoder::{Durations, PROSODY, SOUND};
use super::signals::Signals;
use super::silence::Silence;
use crate::input::Input;

pub struct Frames {
    pub sounds: Vec<f32>,
    pub curves: Vec<f32>,
    pub harmonics: [Vec<f32>; 2],
    /// What they have been cut by.
    pub silence: Silence,
}

/// Each takes and gives its frames one after another.
pub trait Stages {
    /// Whether its norms can allow for [`Silence`] that is left out.
    const SKIPS_SILENCE: bool = false;

    /// As [`Encoder::apply`](super::encoder::Encoder::apply).
    fn encode(&self, style: &[f32], ids: &[i32]) -> Result<[Vec<f32>; 3]>;

    /// As [`Curves::apply`](super::prosody::Curves::apply).
    fn curves(&self, style: &[f32], prosody: Vec<f32>) -> Result<[Vec<f32>; 2]>;

    /// The decoder, and then the generator.
    fn spectrum(&self, style: &[f32], frames: Frames) -> Result<Vec<f32>>;
}

pub fn speak<S: Stages>(stages: &S, signals: &Signals, input: &Input) -> Result<Vec<f32>> {
    let (of_sound, of_prosody) = input.style.split_at(STYLE);
    let [prosody, bins, sounds] = stages.encode(of_prosody, &input.ids)?;
    let durations = Durations::of(&bins, input);
    let of_each_frame = |rows: &[f32], width: usize| {
        Vec::from_iter(durations.phonemes.iter().map(|&phoneme| &rows[phoneme as usize * width..][..width])).concat()
    };
    let [mut pitch, mut energy] = stages.curves(of_prosody, of_each_frame(&prosody, PROSODY))?;
    input.delivery.iter().for_each(|delivery| delivery.change_pitch(&mut pitch, 1));
    let silence = if S::SKIPS_SILENCE && input.is_clause { Silence::of(&energy) } else { Silence::NONE };
    let mut sounds = of_each_frame(&sounds, SOUND);
    for (values, width) in [(&mut sounds, SOUND), (&mut pitch, 2), (&mut energy, 2)] {
        silence.cut(values, width);
    }
    let (curves, harmonics) = (signals.halved([&pitch, &energy]), signals.harmonics(&pitch));
    let spectrum = stages.spectrum(of_sound, Frames { sounds, curves, harmonics, silence })?;
    Ok(durations.with_pauses(signals.samples(&spectrum), input))
}
