//! The few convolutions that change the rate or the number of channels, each as one matrix product.

use rten_simd::SimdOp;

use super::kernels::{COLUMNS, Product, ROWS, Right, pack};
use super::signal::Signal;

/// Rows at a time, so that the input stays in the cache while the weights pass by.
const BLOCK: usize = 8 * ROWS;

pub struct Direct {
    weights: Vec<f32>,
    bias: Vec<f32>,
    /// The frames that one row of the product reads, and how far the next row starts from it.
    taps: usize,
    stride: usize,
    /// The frames that one row gives.
    spread: usize,
    /// Silent frames before the input, and frames dropped from the start of the output.
    padding: usize,
    dropped: usize,
}

impl Direct {
    /// A convolution, padded to give one frame for every `stride`. `weights` is outputs × inputs × taps.
    pub fn conv(weights: &[f32], bias: Vec<f32>, [inputs, taps]: [usize; 2], stride: usize) -> Self {
        let weight = |row: usize, output: usize| weights.get((output * inputs + row % inputs) * taps + row / inputs);
        let columns = bias.len().next_multiple_of(COLUMNS);
        let weights = pack(taps * inputs, columns, |row, output| weight(row, output).copied().unwrap_or(0.0));
        Self { weights, bias, taps, stride, spread: 1, padding: (taps - stride) / 2, dropped: 0 }
    }

    /// A transposed convolution that gives `factor` frames for each. `weights` is inputs × outputs × 2 `factor`.
    pub fn upsampler(weights: &[f32], bias: Vec<f32>, inputs: usize, factor: usize) -> Self {
        let outputs = bias.len();
        // The earlier of a row's two frames meets the second half of the kernel.
        let weight = |row: usize, column: usize| {
            let tap = column / outputs + if row < inputs { factor } else { 0 };
            weights[(row % inputs * outputs + column % outputs) * 2 * factor + tap]
        };
        let weights = pack(2 * inputs, factor * outputs, weight);
        Self { weights, bias, taps: 2, stride: 1, spread: factor, padding: 1, dropped: factor / 2 }
    }

    /// Puts each input value through `activate` first.
    pub fn apply(&self, input: &Signal, activate: impl Fn(f32) -> f32) -> Signal {
        let (inputs, outputs) = (input.channels, self.bias.len());
        let rows = (input.frames() + 2 * self.padding - self.taps) / self.stride + 1;
        let (depth, columns) = (self.taps * inputs, (self.spread * outputs).next_multiple_of(COLUMNS));
        let (mut window, mut block) =
            (vec![0.0; (BLOCK - 1) * self.stride * inputs + depth], vec![0.0; BLOCK * columns]);
        let (mut data, mut frame) = (Vec::with_capacity(rows * self.spread * outputs), 0);
        for first in (0..rows).step_by(BLOCK) {
            for (at, slot) in (first * self.stride..).zip(window.chunks_exact_mut(inputs)) {
                match at.checked_sub(self.padding).and_then(|at| input.data.get(at * inputs..(at + 1) * inputs)) {
                    Some(values) => slot.iter_mut().zip(values).for_each(|(slot, &value)| *slot = activate(value)),
                    None => slot.fill(0.0),
                }
            }
            let (left, right) = ((&window[..], self.stride * inputs), Right::packed(&self.weights, depth));
            Product { left, right, out: (&mut block, columns), shape: [BLOCK, depth, columns] }.dispatch();
            for values in block.chunks(columns).take(rows - first).flat_map(|row| row.chunks(outputs).take(self.spread))
            {
                if (self.dropped..rows * self.spread - self.dropped).contains(&frame) {
                    data.extend(values.iter().zip(&self.bias).map(|(value, bias)| value + bias));
                }
                frame += 1;
            }
        }
        Signal { data, channels: outputs }
    }
}
