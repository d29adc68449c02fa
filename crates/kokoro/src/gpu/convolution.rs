//! Convolutions and linear layers. One kernel does them all, along with the steps just before and after them.

use half::f16;
use mishear_base::error::Result;
use mishear_cuda::Buffer;

use super::pass::{Pass, THREADS, launch};
use super::tensor::{Tensor, View};
use super::weights::Weights;

/// What is done besides the product. kernels/convolution.cuh tells what each is.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Steps<'a> {
    pub affine: View<'a>,
    pub alpha: View<'a>,
    pub residual: View<'a>,
    pub total: View<'a>,
    pub slope: f32,
    pub scale: f32,
    pub residual_shift: i32,
    pub gelu: i32,
}

impl Default for Steps<'_> {
    fn default() -> Self {
        let [affine, alpha, residual, total] = [View::default(); 4];
        Self { affine, alpha, residual, total, slope: 1.0, scale: 1.0, residual_shift: 0, gelu: 0 }
    }
}

/// That of a product's factors. Its sums are always in single precision.
#[derive(Clone, Copy, PartialEq)]
pub enum Precision {
    Half,
    Single,
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub inputs: usize,
    pub outputs: usize,
    pub taps: usize,
    pub dilation: usize,
    /// Silent frames at each end of the input.
    pub padding: usize,
    pub precision: Precision,
}

impl Shape {
    /// Padded to give as many frames as it takes.
    pub fn same(inputs: usize, outputs: usize, taps: usize) -> Self {
        Self { inputs, outputs, taps, dilation: 1, padding: taps / 2, precision: Precision::Single }
    }
}

pub struct Convolution {
    shape: Shape,
    weights: Buffer,
    bias: Tensor,
}

impl Convolution {
    /// `weight` takes an output, an input and a tap. The kernel works on pairs, so an odd count of outputs gains one.
    pub fn new(
        file: &Weights,
        shape: Shape,
        weight: impl Fn(usize, usize, usize) -> f32,
        bias: &[f32],
    ) -> Result<Self> {
        assert!(shape.inputs.is_multiple_of(2) && (shape.taps - 1) * shape.dilation <= 50);
        let mut bias = bias.to_vec();
        bias.resize(shape.outputs.next_multiple_of(2), 0.0);
        let weights = Buffer::of(file.stream, &packed(shape, weight))?;
        Ok(Self { shape, weights, bias: Tensor::of(file.stream, &bias, bias.len())? })
    }

    /// From a `Conv` node with a bias.
    pub fn load(file: &Weights, node: &str, shape: Shape) -> Result<Self> {
        Self::with_bias(file, node, shape, &file.of(node, 1, &[shape.outputs])?)
    }

    pub fn with_bias(file: &Weights, node: &str, shape: Shape, bias: &[f32]) -> Result<Self> {
        let Shape { inputs, outputs, taps, .. } = shape;
        let weights = file.of(node, 0, &[outputs, inputs, taps])?;
        Self::new(file, shape, |output, input, tap| weights[(output * inputs + input) * taps + tap], bias)
    }

    /// From the `MatMul` and `Add` nodes of these layers, which take the same input and have their outputs side by side.
    pub fn linear(file: &Weights, layers: &[&str], inputs: usize, outputs: usize) -> Result<Self> {
        let (mut weights, mut bias) = (Vec::new(), Vec::new());
        for layer in layers {
            weights.push(file.of(&format!("{layer}/MatMul"), 0, &[inputs, outputs])?);
            bias.extend(file.of(&format!("{layer}/Add"), 0, &[outputs])?);
        }
        let weight = |output: usize, input, _| weights[output / outputs][input * outputs + output % outputs];
        Self::new(file, Shape::same(inputs, bias.len(), 1), weight, &bias)
    }

    pub fn apply(&self, pass: Pass, input: View) -> Result<Tensor> {
        self.apply_with(pass, input, Steps::default())
    }

    pub fn apply_with(&self, pass: Pass, input: View, steps: Steps) -> Result<Tensor> {
        let Shape { inputs, taps, dilation, padding, precision, .. } = self.shape;
        assert_eq!(input.columns(), inputs);
        let out = pass.tensor(input.rows() + 2 * padding - (taps - 1) * dilation, self.bias.columns)?;
        let (kernel, rows) =
            if precision == Precision::Half { (c"convolve_half", 128) } else { (c"convolve_single", 32) };
        let blocks = ([out.rows.div_ceil(rows), out.columns.div_ceil(THREADS)], THREADS);
        let ([taps, dilation, padding], weights) =
            ([taps, dilation, padding].map(|n| n as i32), self.weights.address());
        launch!(pass, kernel, blocks, out.view(), input, weights, self.bias.view(), taps, dilation, padding, steps)?;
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
                if shape.precision == Precision::Single {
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
