//! A product with many inputs, as in the encoder: limited by arithmetic, so it is taken in 16-bit integers.

use mishear_simd::integer::{self, ROWS, Right};
use rten_simd::{Isa, SimdOp};

use super::matrices::{Matrices, Scratch};

/// So many values of a row share a scale, which rounds them about as much as half precision does. It is a multiple of
/// every quantised type's block.
const DEPTH: usize = 512;
/// So many inputs stay in the second-level cache while so many rows of weights pass by from the third.
const INPUTS: usize = 16 * ROWS;
const WEIGHTS: usize = 2048;

/// `out[head][i][j]` is the dot product of row `i` of `inputs` and row `j` of `weights`.
pub struct Product<'a> {
    pub weights: Matrices<'a>,
    pub inputs: Matrices<'a>,
    pub out: &'a mut [f32],
    pub scratch: &'a mut Scratch,
}

impl SimdOp for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Self { weights, inputs, out, scratch: Scratch { singles, left, rights } } = self;
        rights.resize_with(rights.len().max(1), Right::default);
        let (values, right) = (singles.at_least(DEPTH), &mut rights[0]);
        for (head, out) in out.chunks_exact_mut(inputs.rows * weights.rows).enumerate() {
            for column in (0..weights.columns).step_by(DEPTH) {
                let values = &mut values[..DEPTH.min(weights.columns - column)];
                for first in (0..weights.rows).step_by(WEIGHTS) {
                    let width = WEIGHTS.min(weights.rows - first);
                    right.reshape(values.len(), width);
                    for row in 0..width {
                        weights.read(isa, [head, first + row, column], values);
                        right.set_column(isa, row, values);
                    }
                    for (block, out) in out.chunks_mut(INPUTS * weights.rows).enumerate() {
                        let height = out.len() / weights.rows;
                        left.reshape(height, values.len());
                        for row in 0..height {
                            inputs.read(isa, [head, block * INPUTS + row, column], values);
                            left.set_rows(isa, row..row + 1, (values, 0));
                        }
                        let (left, right) = ((&*left, 0..height), (&*right, 0..width));
                        integer::Product { left, right, out: (&mut out[first..], weights.rows), add: column > 0 }.run();
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Sample, assert_close, on_each_isa, product};
    use super::*;

    #[test]
    fn whole_and_partial_blocks_and_tiles_equal_the_plain_product() {
        let scratch = &mut Scratch::default();
        for case @ (heads, rows, count, columns, halves) in
            [(1, 1, 1, 1, false), (1, 64, 24, 64, true), (1, 2100, 100, 530, false), (3, 45, 14, 7, true)]
        {
            let (left, right) =
                (Sample::new(1, [heads, rows, columns], true), Sample::new(2, [heads, count, columns], false));
            let (weights, inputs, expected) = (left.matrices(true), right.matrices(halves), product(&left, &right));
            let mut out = vec![f32::NAN; expected.len()];
            let results = on_each_isa!(Product { weights, inputs, out: &mut out, scratch }, |()| {
                std::mem::replace(&mut out, vec![f32::NAN; expected.len()])
            });
            results.iter().for_each(|ours| assert_close(ours, &expected, 2e-5 * columns as f64, case));
        }
    }
}
