//! From the phonemes to all that is known of each: its sound, its prosody, and how long it lasts.

use mishear_base::error::Result;

use super::device::{Device, Pass, STYLE, Shape};
use super::phonemes::{Albert, ENCODED, TextEncoder};
use super::weights::Weights;
use crate::delivery::whole_frames;
use crate::input::Input;

/// The channels of a phoneme's sound, and of its prosody.
pub const SOUND: usize = ENCODED;
pub const PROSODY: usize = ENCODED + STYLE;
/// A phoneme lasts as many frames as it has of these that are on.
const DURATION_BINS: usize = 50;

pub struct Encoder<D: Device> {
    albert: Albert<D>,
    /// Each with the layer that makes its norm's gains and shifts from the style.
    layers: Vec<(D::Lstm, D::Convolution)>,
    durations: (D::Lstm, D::Convolution),
    text: TextEncoder<D>,
}

impl<D: Device> Encoder<D> {
    pub fn load(weights: &Weights<D>) -> Result<Self> {
        let layer = |number: usize| {
            let name = |number| format!("/encoder/predictor/text_encoder/lstms.{number}");
            let (node, file) = (name(2 * number + 1) + "/fc/Gemm", weights.file);
            let (rows, mut bias) = (file.of(&node, 0, &[2 * ENCODED, STYLE])?, file.of(&node, 1, &[2 * ENCODED])?);
            bias[..ENCODED].iter_mut().for_each(|gain| *gain += 1.0);
            let weight = |output, input, _| rows[output * STYLE + input];
            let steer = weights.device.convolution(Shape::same(STYLE, 2 * ENCODED, 1), weight, &bias)?;
            Ok((weights.lstm(&name(2 * number), PROSODY)?, steer))
        };
        let bins = weights.linear(&["/encoder/predictor/duration_proj/linear_layer"], ENCODED, DURATION_BINS)?;
        Ok(Self {
            albert: Albert::load(weights)?,
            layers: (0..3).map(layer).collect::<Result<_>>()?,
            durations: (weights.lstm("/encoder/predictor/lstm", PROSODY)?, bins),
            text: TextEncoder::load(weights)?,
        })
    }

    /// Each phoneme's prosody, the bins of its duration, and its sound.
    pub fn apply(&self, pass: &Pass<D>, ids: &D::Ids) -> Result<[D::Tensor; 3]> {
        let &Pass { device, style } = pass;
        let mut state = device.side_by_side(&self.albert.apply(pass, ids)?, style)?;
        for (lstm, steer) in &self.layers {
            let gains = pass.convolve(steer, style)?;
            state = device.side_by_side(&device.layer_norm(&device.recur(lstm, &state)?, &gains, 1e-5, 1.0)?, style)?;
        }
        let (lstm, bins) = &self.durations;
        let bins = pass.convolve(bins, &device.recur(lstm, &state)?)?;
        Ok([state, bins, self.text.apply(pass, ids)?])
    }
}

pub struct Durations {
    /// Each phoneme's frames, before they are rounded.
    pub frames: Vec<f32>,
    /// Each frame's phoneme.
    pub phonemes: Vec<i32>,
}

impl Durations {
    pub fn of(bins: &[f32], input: &Input) -> Self {
        let frames = |bins: &[f32]| bins.iter().map(|logit| 1.0 / (1.0 + (-logit).exp())).sum::<f32>() / input.speed;
        let mut frames = Vec::from_iter(bins.chunks(DURATION_BINS).map(frames));
        input.delivery.iter().for_each(|delivery| delivery.change_durations(&mut frames));
        let each = |(phoneme, &frames): (i32, &f32)| std::iter::repeat_n(phoneme, whole_frames(frames));
        Self { phonemes: (0..).zip(&frames).flat_map(each).collect(), frames }
    }

    pub fn with_pauses(&self, samples: Vec<f32>, input: &Input) -> Vec<f32> {
        input.delivery.iter().fold(samples, |samples, delivery| delivery.add_pauses(samples, &self.frames))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phoneme_lasts_as_many_frames_as_it_has_bins_on_and_at_least_one() {
        let bins = |on: usize| (0..DURATION_BINS).map(move |bin| if bin < on { 30.0 } else { -30.0 });
        let input = Input { ids: Vec::new(), style: &[], speed: 2.0, delivery: None, is_clause: false };
        let logits = Vec::from_iter([4, 0, 6].into_iter().flat_map(bins));
        assert_eq!(Durations::of(&logits, &input).phonemes, [0, 0, 1, 2, 2, 2]);
    }
}
