//! How long each phoneme lasts, and the pitch and the energy of each frame.

use mishear_base::error::Result;

use super::convolution::{Convolution, Shape};
use super::layers::{Lstm, Residual, STYLE, layer_norm};
use super::pass::Pass;
use super::phonemes::ENCODED;
use super::tensor::{Tensor, View};
use super::weights::Weights;
use crate::delivery::{Delivery, whole_frames};

/// A phoneme lasts as many frames as it has of these that are on.
const DURATION_BINS: usize = 50;

pub struct Predictor {
    /// Each with the layer that makes its norm's gains and shifts from the style.
    encoder: Vec<(Lstm, Convolution)>,
    durations: (Lstm, Convolution),
    shared: Lstm,
    curves: [Curve; 2],
}

pub struct Prosody {
    /// Each phoneme's frames, before they are rounded.
    pub durations: Vec<f32>,
    /// Each frame's phoneme.
    pub phonemes: Vec<i32>,
    /// The pitch and the energy, at two rows to a frame, each in its first column.
    pub curves: [Tensor; 2],
}

impl Predictor {
    pub fn load(file: &Weights) -> Result<Self> {
        let lstm = |layer: &str| Lstm::load(file, layer, ENCODED + STYLE);
        let layer = |number: usize| {
            let name = |number| format!("/encoder/predictor/text_encoder/lstms.{number}");
            let node = name(2 * number + 1) + "/fc/Gemm";
            let (weights, mut bias) = (file.of(&node, 0, &[2 * ENCODED, STYLE])?, file.of(&node, 1, &[2 * ENCODED])?);
            bias[..ENCODED].iter_mut().for_each(|gain| *gain += 1.0);
            let weight = |output, input, _| weights[output * STYLE + input];
            Ok((lstm(&name(2 * number))?, Convolution::new(file, Shape::same(STYLE, 2 * ENCODED, 1), weight, &bias)?))
        };
        let bins =
            Convolution::linear(file, &["/encoder/predictor/duration_proj/linear_layer"], ENCODED, DURATION_BINS)?;
        Ok(Self {
            encoder: (0..3).map(layer).collect::<Result<_>>()?,
            durations: (lstm("/encoder/predictor/lstm")?, bins),
            shared: lstm("/encoder/shared")?,
            curves: [Curve::load(file, "/encoder/F0")?, Curve::load(file, "/encoder/N")?],
        })
    }

    pub fn apply(&self, pass: Pass, encoded: Tensor, speed: f32, delivery: Option<&Delivery>) -> Result<Prosody> {
        let with_style = |state: Tensor| pass.side_by_side(&[state.view(), pass.style.repeated(state.rows)]);
        let mut state = with_style(encoded)?;
        for (lstm, steer) in &self.encoder {
            let steered = steer.apply(pass, pass.style)?;
            let gains = [0..ENCODED, ENCODED..2 * ENCODED].map(|half| steered.view().only_columns(half));
            state = with_style(layer_norm(pass, lstm.apply(pass, state.view())?.view(), gains, 1e-5, 1.0)?)?;
        }
        let (lstm, bins) = &self.durations;
        let mut durations = durations(&bins.apply(pass, lstm.apply(pass, state.view())?.view())?.values()?, speed);
        delivery.iter().for_each(|delivery| delivery.change_durations(&mut durations));
        let phonemes = phoneme_of_each_frame(&durations);
        let frames = self.shared.apply(pass, pass.gather(state.view(), &phonemes, View::default())?.view())?;
        let [pitch, energy] = self.curves.each_ref().map(|curve| curve.apply(pass, frames.view()));
        let mut pitch = pitch?;
        if let Some(delivery) = delivery {
            let mut values = pitch.values()?;
            delivery.change_pitch(&mut values, pitch.columns);
            pitch = Tensor::of(pass.stream, &values, pitch.columns)?;
        }
        Ok(Prosody { durations, phonemes, curves: [pitch, energy?] })
    }
}

fn durations(bins: &[f32], speed: f32) -> Vec<f32> {
    let frames = |bins: &[f32]| bins.iter().map(|logit| 1.0 / (1.0 + (-logit).exp())).sum::<f32>() / speed;
    bins.chunks(DURATION_BINS).map(frames).collect()
}

fn phoneme_of_each_frame(durations: &[f32]) -> Vec<i32> {
    (0..).zip(durations).flat_map(|(phoneme, &frames)| std::iter::repeat_n(phoneme, whole_frames(frames))).collect()
}

struct Curve {
    blocks: [Residual; 3],
    value: Convolution,
}

impl Curve {
    fn load(file: &Weights, name: &str) -> Result<Self> {
        let block = |number, channels| Residual::load(file, &format!("{name}.{number}"), channels, number == 1);
        Ok(Self {
            blocks: [block(0, [512, 512])?, block(1, [512, 256])?, block(2, [256, 256])?],
            value: Convolution::load(file, &format!("{name}_proj/Conv"), Shape::same(256, 1, 1))?,
        })
    }

    fn apply(&self, pass: Pass, frames: View) -> Result<Tensor> {
        let [first, rest @ ..] = &self.blocks;
        let state = rest.iter().try_fold(first.apply(pass, frames)?, |state, block| block.apply(pass, state.view()))?;
        self.value.apply(pass, state.view())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phoneme_lasts_as_many_frames_as_it_has_bins_on_and_at_least_one() {
        let bins = |on: usize| (0..DURATION_BINS).map(move |bin| if bin < on { 30.0 } else { -30.0 });
        let logits = Vec::from_iter([4, 0, 6].into_iter().flat_map(bins));
        assert_eq!(phoneme_of_each_frame(&durations(&logits, 2.0)), [0, 0, 1, 2, 2, 2]);
    }
}
