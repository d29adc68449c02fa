//! Linear layers, and the convolutions that have few taps or few channels, as plain matrix products.

use mishear_simd::integer::{self, Left, Right};
use mishear_simd::{Aligned, dispatch, with_isa};
use rten_simd::Isa;

use super::product::{self, Product, ROWS};
use super::steps::{After, Before};
use super::tensor::Tensor;
use crate::model::device::{Shape, Steps};

/// Frames at a time, so that the input stays in the cache while the weights pass by.
const BLOCK: usize = 16 * ROWS;

pub struct Direct {
    shape: Shape,
    weights: Weights,
    bias: Vec<f32>,
}

enum Weights {
    /// One matrix, with a row for each input of each tap.
    Floats(Aligned<f32>),
    /// A column for each output of each tap.
    Integers(Right),
}

impl Direct {
    pub fn of_floats(shape: Shape, weight: impl Fn(usize, usize, usize) -> f32, bias: Vec<f32>) -> Self {
        let Shape { inputs, outputs, taps, .. } = shape;
        let weights = product::pack([taps, inputs], outputs, |tap, input, output| weight(output, input, tap));
        Self { shape, weights: Weights::Floats(weights), bias }
    }

    /// The outputs must be a multiple of [`integer::COLUMNS`].
    pub fn of_integers(shape: Shape, weight: impl Fn(usize, usize, usize) -> f32, bias: Vec<f32>) -> Self {
        let (Shape { inputs, outputs, taps, .. }, mut weights) = (shape, Right::default());
        weights.reshape(inputs, taps * outputs);
        let mut column = vec![0.0; inputs];
        for (output, tap) in (0..outputs * taps).map(|at| (at / taps, at % taps)) {
            column.iter_mut().enumerate().for_each(|(input, value)| *value = weight(output, input, tap));
            with_isa!(|isa| weights.set_column(isa, tap * outputs + output, &column));
        }
        Self { shape, weights: Weights::Integers(weights), bias }
    }

    pub fn apply(&self, input: &Tensor, steps: &Steps<Tensor>) -> Tensor {
        assert!(input.columns == self.shape.inputs && self.shape.dilation == 1);
        let mut out = Tensor::new(self.shape.frames(input.rows()), self.shape.outputs);
        with_isa!(|isa| self.fill(isa, input, steps, &mut out));
        out
    }

    #[inline(always)]
    fn fill<I: Isa>(&self, isa: I, input: &Tensor, steps: &Steps<Tensor>, out: &mut Tensor) {
        let Shape { inputs, outputs, taps, padding, .. } = self.shape;
        let (before, after) = (Before::of(steps, inputs), After::of(steps, &self.bias, out.rows()));
        let (most, columns) =
            (BLOCK.min(out.rows().next_multiple_of(ROWS)), outputs.next_multiple_of(product::COLUMNS));
        let (mut window, mut sums) = (Aligned::zeros((most + taps - 1) * inputs), Aligned::zeros(most * columns));
        let mut left = Left::default();
        for (index, out) in out.values.chunks_mut(BLOCK * outputs).enumerate() {
            let (first, count) = (index * BLOCK, out.len() / outputs);
            for (at, slot) in (first..).zip(window.chunks_exact_mut(inputs)).take(count + taps - 1) {
                match at.checked_sub(padding).filter(|at| *at < input.rows()) {
                    Some(at) => before.apply(isa, input.row(at), slot),
                    None => slot.fill(0.0),
                }
            }
            match &self.weights {
                Weights::Floats(right) => {
                    let shape = [count.next_multiple_of(ROWS), taps * inputs, columns];
                    dispatch(Product { left: (&window, inputs), right, out: &mut sums, shape });
                }
                Weights::Integers(right) => {
                    left.reshape(count + taps - 1, inputs);
                    left.set_rows(isa, 0..count + taps - 1, (&window, inputs));
                    for tap in 0..taps {
                        let (left, right) = ((&left, tap..tap + count), (right, tap * outputs..(tap + 1) * outputs));
                        integer::Product { left, right, out: (&mut sums, columns), add: tap > 0 }.run();
                    }
                }
            }
            for (frame, (out, sums)) in (first..).zip(out.chunks_exact_mut(outputs).zip(sums.chunks(columns))) {
                after.apply(frame, 0, sums, out);
            }
        }
    }
}
