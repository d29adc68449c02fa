//! Convolutions and linear layers. One kernel does them all, along with the steps just before and after them.

use half::f16;
use mishear_base::error::Result;
use mishear_cuda::Buffer;

use super::card::{Card, THREADS, launch};
use super::tensor::{Tensor, View};
use crate::model::device::{Shape, Steps};

/// The [`Steps`] as kernels/convolution.cuh takes them.
#[repr(C)]
struct KernelSteps {
    affine: View,
    alpha: View,
    residual: View,
    total: View,
    slope: f32,
    scale: f32,
    residual_shift: i32,
    gelu: i32,
}

/// The factors of a heavy one are in half precision. Its sums are always in single precision.
pub struct Convolution {
    shape: Shape,
    weights: Buffer,
    bias: Tensor,
}

impl Convolution {
    /// The kernel works on pairs, so an odd count of outputs gains one.
    pub fn new(card: &Card, shape: Shape, weight: impl Fn(usize, usize, usize) -> f32, bias: &[f32]) -> Result<Self> {
        assert!(shape.inputs.is_multiple_of(2) && (shape.taps - 1) * shape.dilation <= 50);
        let mut bias = bias.to_vec();
        bias.resize(shape.outputs.next_multiple_of(2), 0.0);
        let weights = Buffer::of(&card.stream, &packed(shape, weight))?;
        Ok(Self { shape, weights, bias: Tensor::of(&card.stream, &bias, bias.len())? })
    }

    pub fn apply(&self, card: &Card, input: &Tensor, steps: &Steps<Tensor>) -> Result<Tensor> {
        let Shape { inputs, taps, dilation, padding, is_heavy, .. } = self.shape;
        assert_eq!(input.columns(), inputs);
        let out = card.blank(self.shape.frames(input.rows()), self.bias.columns())?;
        let (kernel, rows) = if is_heavy { (c"convolve_half", 128) } else { (c"convolve_single", 32) };
        let blocks = ([out.rows().div_ceil(rows), out.columns().div_ceil(THREADS)], THREADS);
        let ([taps, dilation, padding], weights) =
            ([taps, dilation, padding].map(|n| n as i32), self.weights.address());
        let [affine, alpha, residual, total] = [steps.affine, steps.alpha, steps.residual, steps.total].map(View::of);
        let residual_shift = steps.residual.is_some_and(|residual| residual.rows() < out.rows()).into();
        let (slope, scale, gelu) = (steps.slope, steps.scale, steps.gelu.into());
        let steps = KernelSteps { affine, alpha, residual, total, slope, scale, residual_shift, gelu };
        launch!(card, kernel, blocks, out.view, input.view, weights, self.bias.view, taps, dilation, padding, steps)?;
        Ok(out)
    }
}

/// The weights in the order in which a warp reads them: by 32 outputs, by 64 inputs, by tap, and by 16 inputs.
fn packed(shape: Shape, weight: impl Fn(usize, usize, usize) -> f32) -> Vec<f16> {
    let mut packed = Vec::new();
    for first_output in (0..shape.outputs).step_by(32) {
        for chunk in (0..shape.inputs).step_by(64) {
            for (tap, first_input) in (0..4 * shape.taps).map(|step| (step / 4, chunk + 16 * (step % 4))) {
                let exact: [f32; 512] = std::array::from_fn(|at| {
                    let (output, input) = place_in_tile(at);
                    let (output, input) = (first_output + output, first_input + input);
                    if output < shape.outputs && input < shape.inputs { weight(output, input, tap) } else { 0.0 }
                });
                let rounded = exact.map(f16::from_f32);
                packed.extend(rounded);
                if !shape.is_heavy {
                    packed.extend(exact.iter().zip(rounded).map(|(exact, half)| f16::from_f32(exact - half.to_f32())));
                }
            }
        }
    }
    packed
}

/// The output and the input of a value among 32 by 16. Each of a warp's threads loads eight values, twice, and the
/// tensor cores' instruction lays down which those are.
fn place_in_tile(at: usize) -> (usize, usize) {
    let (load, thread, value) = (at / 256, at / 8 % 32, at % 8);
    (16 * load + 8 * (value / 4) + thread / 4, 8 * (value / 2 % 2) + 2 * (thread % 4) + value % 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_weight_is_packed_once_and_its_two_halves_add_up_to_it() {
        let weight = |output: usize, input: usize, tap: usize| ((output * 70 + input) * 3 + tap + 1) as f32;
        let packed = packed(Shape::same(70, 33, 3), weight);
        let tiles = packed.chunks(1024).flat_map(|tile| tile[..512].iter().zip(&tile[512..]));
        let mut sums =
            Vec::from_iter(tiles.map(|(high, low)| (high.to_f32() + low.to_f32()) as usize).filter(|&sum| sum > 0));
        sums.sort_unstable();
        assert_eq!(sums, Vec::from_iter(1..=33 * 70 * 3));
    }
}
