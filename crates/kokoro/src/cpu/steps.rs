//! The [`Steps`] around a convolution, a frame at a time, so that they need no pass of their own.

use std::f32::consts::PI;

use rten_simd::ops::{BitOps, FloatOps, NumOps};
use rten_simd::{Isa, SimdUnaryOp};
use rten_vecmath::ApproxGelu;

use super::tensor::Tensor;
use crate::model::device::Steps;

/// What is done to the input.
pub struct Before {
    scale: Vec<f32>,
    shift: Vec<f32>,
    slope: f32,
    /// Each channel's alpha over π, and one over its alpha.
    snake: Option<[Vec<f32>; 2]>,
}

impl Before {
    pub fn of(steps: &Steps<Tensor>, channels: usize) -> Self {
        let [scale, shift] = [(0, 1.0), (1, 0.0)]
            .map(|(row, plain)| steps.affine.map_or_else(|| vec![plain; channels], |affine| affine.row(row).into()));
        let snake = |alpha: &Tensor| {
            [|alpha| alpha / PI, f32::recip]
                .map(|change: fn(f32) -> f32| alpha.values.iter().copied().map(change).collect())
        };
        Self { scale, shift, slope: steps.slope, snake: steps.alpha.map(snake) }
    }

    /// With Snake, a frame must be a multiple of 64 channels.
    #[inline(always)]
    pub fn apply<I: Isa>(&self, isa: I, frame: &[f32], out: &mut [f32]) {
        /// Taylor's series of sin(πr) / r in r², highest power first. Within ±½ it is off by 6e-8.
        const SINE: [f32; 6] = [-0.007_370_431, 0.082_145_89, -0.599_264_5, 2.550_164, -5.167_712_7, PI];
        let (ops, length) = (isa.f32(), frame.len());
        let (scale, shift, out) = (&self.scale[..length], &self.shift[..length], &mut out[..length]);
        let Some([alpha_over_pi, one_over_alpha]) = &self.snake else {
            for at in 0..length {
                let value = frame[at] * scale[at] + shift[at];
                out[at] = if value < 0.0 { value * self.slope } else { value };
            }
            return;
        };
        let (alpha_over_pi, one_over_alpha) = (&alpha_over_pi[..length], &one_over_alpha[..length]);
        // Each step waits for the one before it, so four vectors take their steps in turn.
        macro_rules! four {
            (|$at:ident| $vector:expr) => { four!($at, $vector, 0 1 2 3) };
            ($at:ident, $vector:expr, $($index:literal)*) => { [$({ let $at: usize = $index; $vector }),*] };
        }
        let (lanes, width) = (ops.len(), 4 * ops.len());
        for first in (0..length).step_by(width) {
            macro_rules! load {
                ($values:ident, $at:ident) => {
                    ops.load(&$values[first..][..width][$at * lanes..])
                };
            }
            let y = four!(|at| ops.mul_add(load!(frame, at), load!(scale, at), load!(shift, at)));
            let turns = four!(|at| ops.mul(y[at], load!(alpha_over_pi, at)));
            let rest = four!(|at| ops.sub(turns[at], ops.round_ties_even(turns[at])));
            let (square, mut series) = (four!(|at| ops.mul(rest[at], rest[at])), [ops.splat(SINE[0]); 4]);
            for &term in &SINE[1..] {
                series = four!(|at| ops.mul_add(series[at], square[at], ops.splat(term)));
            }
            let sine = four!(|at| ops.mul(series[at], rest[at]));
            let result = four!(|at| ops.mul_add(ops.mul(sine[at], sine[at]), load!(one_over_alpha, at), y[at]));
            four!(|at| ops.store(result[at], &mut out[first..][..width][at * lanes..]));
        }
    }
}

/// What is done to the result.
pub struct After<'a> {
    bias: &'a [f32],
    steps: &'a Steps<'a, Tensor>,
    /// A frame's row of the residual is its number, shifted right by this.
    halvings: usize,
    /// In place of a residual or a total.
    zeros: Vec<f32>,
}

impl<'a> After<'a> {
    pub fn of(steps: &'a Steps<Tensor>, bias: &'a [f32], frames: usize) -> Self {
        assert!(!steps.gelu || (steps.residual.is_none() && steps.total.is_none() && steps.scale == 1.0));
        let halvings = steps.residual.is_some_and(|residual| residual.rows() < frames).into();
        Self { bias, steps, halvings, zeros: vec![0.0; bias.len()] }
    }

    /// Of the residual and the total.
    #[inline(always)]
    pub fn rows_read(&self, frame: usize) -> [&[f32]; 2] {
        let row = |tensor: Option<&'a Tensor>, row| tensor.map_or(&*self.zeros, |tensor| tensor.row(row));
        [row(self.steps.residual, frame >> self.halvings), row(self.steps.total, frame)]
    }

    /// Finishes a frame's channels from the `first`, as many as `out` holds.
    #[inline(always)]
    pub fn apply(&self, frame: usize, first: usize, sums: &[f32], out: &mut [f32]) {
        let ([residual, total], scale, length) = (self.rows_read(frame), self.steps.scale, out.len());
        let (sums, bias) = (&sums[..length], &self.bias[first..][..length]);
        let (residual, total) = (&residual[first..][..length], &total[first..][..length]);
        for at in 0..length {
            out[at] = (sums[at] + bias[at] + residual[at]) * scale + total[at];
        }
        if self.steps.gelu {
            ApproxGelu {}.map_mut(out);
        }
    }
}

#[inline(always)]
pub fn add(values: &mut [f32], more: &[f32]) {
    let more = &more[..values.len()];
    for (value, more) in values.iter_mut().zip(more) {
        *value += more;
    }
}

#[cfg(test)]
mod tests {
    use rten_simd::isa::GenericIsa;

    use super::*;

    #[test]
    fn the_activation_is_snake() {
        let (frame, alpha) = (Vec::from_iter((0..320).map(|at| at as f32 * 0.037 - 6.0)), 1.7);
        let (affine, alphas) = (Tensor::of(&[[2.0; 320], [0.5; 320]].concat(), 320), Tensor::of(&[alpha; 320], 320));
        let (steps, mut out) = (Steps { affine: Some(&affine), alpha: Some(&alphas), ..Steps::default() }, [0.0; 320]);
        Before::of(&steps, 320).apply(GenericIsa::new(), &frame, &mut out);
        for (y, ours) in frame.iter().map(|x| 2.0 * x + 0.5).zip(out) {
            assert!((y + (alpha * y).sin().powi(2) / alpha - ours).abs() < 1e-5, "{y}");
        }
    }
}
