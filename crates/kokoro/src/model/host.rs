//! An utterance's way through the stages, for the engines that hand each stage's result back to the host.

use mishear_base::error::Result;

use super::device::STYLE;
use super::encoder::{Durations, PROSODY, SOUND};
use super::signals::Signals;
use crate::input::Input;

/// Each takes and gives its frames one after another.
pub trait Stages {
    /// As [`Encoder::apply`](super::encoder::Encoder::apply).
    fn encode(&self, style: &[f32], ids: &[i32]) -> Result<[Vec<f32>; 3]>;

    /// As [`Curves::apply`](super::prosody::Curves::apply).
    fn curves(&self, style: &[f32], prosody: Vec<f32>) -> Result<[Vec<f32>; 2]>;

    /// The decoder, and then the generator.
    fn spectrum(&self, style: &[f32], sounds: Vec<f32>, curves: Vec<f32>, harmonics: [Vec<f32>; 2])
    -> Result<Vec<f32>>;
}

pub fn speak(stages: &impl Stages, signals: &Signals, input: &Input) -> Result<Vec<f32>> {
    let (of_sound, of_prosody) = input.style.split_at(STYLE);
    let [prosody, bins, sounds] = stages.encode(of_prosody, &input.ids)?;
    let durations = Durations::of(&bins, input);
    let of_each_frame = |rows: &[f32], width: usize| {
        Vec::from_iter(durations.phonemes.iter().map(|&phoneme| &rows[phoneme as usize * width..][..width])).concat()
    };
    let [mut pitch, energy] = stages.curves(of_prosody, of_each_frame(&prosody, PROSODY))?;
    input.delivery.iter().for_each(|delivery| delivery.change_pitch(&mut pitch, 1));
    let (curves, harmonics) = (signals.halved([&pitch, &energy]), signals.harmonics(&pitch));
    let spectrum = stages.spectrum(of_sound, of_each_frame(&sounds, SOUND), curves, harmonics)?;
    Ok(durations.with_pauses(signals.samples(&spectrum), input))
}
