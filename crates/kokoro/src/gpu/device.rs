//! A card as a [`Device`].

use mishear_base::error::Result;
use mishear_cuda::Buffer;

use super::card::{Card, THREADS, each_value, launch, warps};
use super::convolution::Convolution;
use super::tensor::{Tensor, View};
use crate::model::device::{Device, GATES, HEAD, HIDDEN, LstmWeights, Shape, Steps};

impl Device for Card {
    type Tensor = Tensor;
    type Ids = [i32];
    type Convolution = Convolution;
    type Lstm = (Convolution, Buffer);

    fn tensor(&self, values: &[f32], columns: usize) -> Result<Tensor> {
        Tensor::of(&self.stream, values, columns)
    }

    fn convolution(
        &self,
        shape: Shape,
        weight: impl Fn(usize, usize, usize) -> f32,
        bias: &[f32],
    ) -> Result<Convolution> {
        Convolution::new(self, shape, weight, bias)
    }

    fn lstm(&self, weights: &LstmWeights) -> Result<Self::Lstm> {
        let by_state = weights.of_state.chunks(GATES * HIDDEN).flat_map(|direction| {
            (0..HIDDEN / 4).flat_map(move |four| direction.chunks(HIDDEN).flat_map(move |gate| &gate[4 * four..][..4]))
        });
        Ok((weights.gates(self)?, Buffer::of(&self.stream, &Vec::from_iter(by_state.copied()))?))
    }

    fn embed(&self, table: &Tensor, ids: &[i32], places: Option<&Tensor>) -> Result<Tensor> {
        self.gather(table, ids, places.map(|places| places.only_rows(0..ids.len())).as_ref())
    }

    fn side_by_side(&self, left: &Tensor, right: &Tensor) -> Result<Tensor> {
        let right = if right.rows() == left.rows() { right } else { &right.repeated(left.rows()) };
        let out = self.blank(left.rows(), left.columns() + right.columns())?;
        for (part, start) in [(left, 0), (right, left.columns())] {
            let place = out.only_columns(start..start + part.columns());
            launch!(self, c"gather", each_value(&place), place.view, part.view, 0_u64, View::default())?;
        }
        Ok(out)
    }

    fn layer_norm(&self, input: &Tensor, gains: &Tensor, epsilon: f32, slope: f32) -> Result<Tensor> {
        let (channels, out) = (input.columns(), self.blank(input.rows(), input.columns())?);
        let [gain, shift] = [0, channels].map(|first| gains.only_columns(first..first + channels).view);
        launch!(self, c"layer_norm", warps(out.rows()), out.view, input.view, gain, shift, epsilon, slope)?;
        Ok(out)
    }

    fn affine(&self, input: &Tensor, style: &Tensor, [weights, bias]: &[Tensor; 2]) -> Result<Tensor> {
        const STRETCH: usize = 64;
        let (stretches, channels) = (input.rows().div_ceil(STRETCH), input.columns());
        let (sums, out) = (Buffer::new(&self.stream, 16 * stretches * channels)?, self.blank(2, channels)?);
        let (blocks, at) = (([stretches, channels.div_ceil(THREADS)], THREADS), sums.address());
        launch!(self, c"moments", blocks, at, input.view, STRETCH as i32)?;
        let ([stretches, frames], warps) = ([stretches, input.rows()].map(|n| n as i32), warps(channels));
        launch!(self, c"styled_affine", warps, out.view, at, stretches, frames, style.view, weights.view, bias.view)?;
        Ok(out)
    }

    fn convolve(&self, convolution: &Convolution, input: &Tensor, steps: Steps<Tensor>) -> Result<Tensor> {
        convolution.apply(self, input, &steps)
    }

    fn attend(&self, input: &Tensor) -> Result<Tensor> {
        let out = self.blank(input.rows(), input.columns() / 3)?;
        launch!(self, c"attend", warps(out.rows() * out.columns() / HEAD), out.view, input.view)?;
        Ok(out)
    }

    fn recur(&self, (gates, of_state): &Self::Lstm, input: &Tensor) -> Result<Tensor> {
        let (gates, out) = (gates.apply(self, input, &Steps::default())?, self.blank(input.rows(), 2 * HIDDEN)?);
        launch!(self, c"recur", ([2, 1], GATES), out.view, gates.view, of_state.address())?;
        Ok(out)
    }

    fn double_rate(&self, input: &Tensor, affine: &Tensor, slope: f32, [taps, bias]: &[Tensor; 2]) -> Result<Tensor> {
        let out = self.blank(2 * input.rows(), input.columns())?;
        launch!(
            self,
            c"double_rate",
            each_value(&out),
            out.view,
            input.view,
            affine.view,
            slope,
            taps.view,
            bias.view
        )?;
        Ok(out)
    }

    fn add_raised(&self, input: Tensor, raised: &Tensor) -> Result<Tensor> {
        let (frames, half) = (raised.in_rows_of(input.columns()), raised.columns() / input.columns() / 2);
        launch!(
            self,
            c"add_mirrored",
            each_value(&input),
            input.view,
            frames.only_rows(half..frames.rows() - half).view
        )?;
        Ok(input)
    }
}
