//! Changes to the durations and the pitch that the model predicts, which every engine makes in the same way.

use std::fmt;

/// The samples of a frame, and of a second.
const FRAME: usize = 600;
const SECOND: usize = 40 * FRAME;
/// A pause is cut in at the quietest stretch of this length, which fades out and in.
const FADE: usize = FRAME / 2;
/// The predicted pitch falls below this where a sound is not voiced.
const LOWEST_HERTZ: f32 = 60.0;

/// How one line of phonemes is said.
#[derive(Debug, Clone, PartialEq)]
pub struct Delivery {
    /// Multiplies each pitch's distance from their mean, in semitones.
    pub pitch_range: f32,
    /// One for each phoneme.
    pub timings: Vec<Timing>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Timing {
    /// Multiplies the phoneme's duration.
    pub stretch: f32,
    /// The seconds of silence that a punctuation mark gains.
    pub pause: f32,
}

impl Timing {
    pub const PLAIN: Self = Self { stretch: 1.0, pause: 0.0 };
}

/// What follows the phonemes and a tab on a line that [`Speaker::input`](crate::Speaker::input) reads.
impl fmt::Display for Delivery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2}", self.pitch_range)?;
        self.timings.iter().try_for_each(|Timing { stretch, pause }| match *pause > 0.0 {
            true => write!(f, " {stretch:.2}+{pause:.2}"),
            false => write!(f, " {stretch:.2}"),
        })
    }
}

impl Delivery {
    /// Reverses its `Display`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let number = |text: &str| text.parse().ok().filter(|number| (0.0..=20.0).contains(number));
        let timing = |text: &str| {
            let (stretch, pause) = text.split_once('+').unwrap_or((text, "0"));
            Some(Timing { stretch: number(stretch)?, pause: number(pause)? })
        };
        let mut items = text.split(' ');
        Some(Self { pitch_range: number(items.next()?)?, timings: items.map(timing).collect::<Option<_>>()? })
    }

    pub(crate) fn change_durations(&self, frames: &mut [f32]) {
        frames.iter_mut().zip(&self.timings).for_each(|(frames, timing)| *frames *= timing.stretch);
    }

    /// Cuts silence into the speech that these durations gave. Asked to hold a mark for longer, the model would fill
    /// the time with a syllable of its own.
    pub(crate) fn add_pauses(&self, mut samples: Vec<f32>, durations: &[f32]) -> Vec<f32> {
        let mut end = 0;
        for (&frames, timing) in durations.iter().zip(&self.timings) {
            // Sounds begin and end a little before their phonemes' frames do.
            let start = end.max(2 * FRAME) - 2 * FRAME;
            end += whole_frames(frames) * FRAME;
            let Some(near) = samples.get(start..end).filter(|_| timing.pause > 0.0) else { continue };
            let loudness = |at: &usize| near[*at..*at + FADE].iter().map(|sample| sample * sample).sum::<f32>();
            let places = (0..=near.len() - FADE).step_by(FADE / 4);
            let Some(quietest) = places.min_by(|a, b| loudness(a).total_cmp(&loudness(b))) else { continue };
            let (cut, silence) = (start + quietest + FADE / 2, (timing.pause * SECOND as f32) as usize);
            let around = samples.iter_mut().enumerate().take(cut + FADE).skip(cut.saturating_sub(FADE));
            around.for_each(|(at, sample)| *sample *= at.abs_diff(cut) as f32 / FADE as f32);
            samples.splice(cut..cut, vec![0.0; silence]);
            end += silence;
        }
        samples
    }

    /// Changes every `stride`th value.
    pub(crate) fn change_pitch(&self, curve: &mut [f32], stride: usize) {
        let mut voiced = Vec::from_iter(curve.iter_mut().step_by(stride).filter(|hertz| **hertz > LOWEST_HERTZ));
        let mean = voiced.iter().map(|hertz| hertz.ln()).sum::<f32>() / voiced.len() as f32;
        voiced.iter_mut().for_each(|hertz| **hertz *= ((self.pitch_range - 1.0) * (hertz.ln() - mean)).exp());
    }
}

/// As the published graph rounds a duration.
pub fn whole_frames(frames: f32) -> usize {
    frames.round_ties_even().max(1.0) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_delivery_is_read_as_it_was_written_and_changes_only_what_is_voiced() {
        let delivery =
            Delivery { pitch_range: 0.5, timings: vec![Timing::PLAIN, Timing { stretch: 1.5, pause: 0.25 }] };
        assert_eq!(Delivery::parse(&delivery.to_string()).as_ref(), Some(&delivery));
        assert_eq!(["", "1 x", "1 NaN", "1 1+99"].map(Delivery::parse), [None, None, None, None]);
        let (mut frames, mut pitch) = ([3.0, 2.0], [0.5, 100.0, 400.0]);
        delivery.change_durations(&mut frames);
        delivery.change_pitch(&mut pitch, 1);
        assert_eq!((frames, pitch.map(|hertz| (hertz * 10.0).round() / 10.0)), ([3.0, 3.0], [0.5, 141.4, 282.8]));

        let speech = [vec![1.0; 4 * FRAME], vec![0.01; FRAME], vec![1.0; FRAME]].concat();
        let paused = delivery.add_pauses(speech, &frames);
        let silence = paused.iter().position(|sample| *sample == 0.0).unwrap();
        assert!(paused.len() == 6 * FRAME + SECOND / 4 && (4 * FRAME..5 * FRAME).contains(&silence), "{silence}");
    }
}
