//! A product with many inputs, as in the encoder: limited by arithmetic, so it is cut to fit the caches.

use std::ops::Range;

use rten_simd::ops::BitOps;
use rten_simd::{Isa, SimdOp};

use super::matrices::{LINE, Matrices, Scratch, Values};
use super::tile::{Tile, has_few_registers, transpose};

/// The rows and columns of a block of weights, which stays in the second-level cache.
/// It is a multiple of every quantised type's block.
const BLOCK: usize = 256;
/// Not a power of two, at which all rows would compete for the same cache sets.
const STRIDE: usize = BLOCK + LINE;
const VECTORS: usize = 2;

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
        let Self { weights, inputs, out, scratch } = self;
        let [panels, rows] = scratch.slices([BLOCK * BLOCK, VECTORS * LINE * STRIDE]);
        for (head, out) in out.chunks_exact_mut(inputs.rows * weights.rows).enumerate() {
            for row in (0..weights.rows).step_by(BLOCK) {
                for column in (0..weights.columns).step_by(BLOCK) {
                    let block = Block {
                        head,
                        rows: row..weights.rows.min(row + BLOCK),
                        columns: column..weights.columns.min(column + BLOCK),
                    };
                    block.pack(isa, weights, rows, panels);
                    if has_few_registers(isa) {
                        block.multiply::<I, 6>(isa, inputs, panels, rows, (out, weights.rows));
                    } else {
                        block.multiply::<I, 12>(isa, inputs, panels, rows, (out, weights.rows));
                    }
                }
            }
        }
    }
}

/// A part of the weights.
struct Block {
    head: usize,
    rows: Range<usize>,
    columns: Range<usize>,
}

impl Block {
    /// Lays it out as the panels of [`Tile`]. `rows` is working memory.
    #[inline(always)]
    fn pack<I: Isa>(&self, isa: I, weights: Matrices, rows: &mut [f32], panels: &mut [f32]) {
        let (depth, width) = (self.columns.len(), VECTORS * isa.f32().len());
        for (first, panel) in self.rows.clone().step_by(width).zip(panels.chunks_exact_mut(depth * width)) {
            for row in 0..width {
                let from = [self.head, (first + row).min(weights.rows - 1), self.columns.start];
                weights.read(isa, from, &mut rows[row * STRIDE..][..depth]);
            }
            transpose((rows, STRIDE), [width, depth], (panel, width));
        }
    }

    /// Puts its share of the product in `out`, for `ROWS` inputs at a time. `left` is working memory.
    #[inline(always)]
    fn multiply<I: Isa, const ROWS: usize>(
        &self,
        isa: I,
        inputs: Matrices,
        panels: &[f32],
        left: &mut [f32],
        (out, stride): (&mut [f32], usize),
    ) {
        let (depth, width, add) = (self.columns.len(), VECTORS * isa.f32().len(), self.columns.start > 0);
        let mut edge = [[0.0; VECTORS * LINE]; ROWS];
        let edge = (edge.as_flattened_mut(), VECTORS * LINE);
        for input in (0..inputs.rows).step_by(ROWS) {
            let height = ROWS.min(inputs.rows - input);
            for row in 0..height {
                inputs.read(isa, [self.head, input + row, self.columns.start], &mut left[row * STRIDE..][..depth]);
            }
            for (first, panel) in self.rows.clone().step_by(width).zip(panels.chunks_exact(depth * width)) {
                let (at, count) = (input * stride + first, width.min(self.rows.end - first));
                if (height, count) != (ROWS, width) {
                    copy((&out[at..], stride), [height, count], (edge.0, edge.1));
                    Tile { left, panel, out: (edge.0, edge.1), add }.multiply::<I, ROWS, VECTORS, STRIDE>(isa, None);
                    copy((edge.0, edge.1), [height, count], (&mut out[at..], stride));
                    continue;
                }
                let is_last = first + width == self.rows.end;
                let next = if is_last { (input + ROWS) * stride + self.rows.start } else { at + width };
                let next_out = (out.as_ptr().wrapping_add(next), stride);
                // A block is square, so its panels between them fetch all of the next inputs.
                let next = inputs.start(self.head, input + ROWS) + self.columns.start + first - self.rows.start;
                let next_inputs = match inputs.values {
                    Values::Single(values) => (values.as_ptr().wrapping_add(next), inputs.row_stride),
                    _ => next_out,
                };
                Tile { left, panel, out: (&mut out[at..], stride), add }
                    .multiply::<I, ROWS, VECTORS, STRIDE>(isa, Some([next_out, next_inputs]));
            }
        }
    }
}

fn copy(from: (&[f32], usize), [rows, columns]: [usize; 2], to: (&mut [f32], usize)) {
    for (from, to) in from.0.chunks(from.1).zip(to.0.chunks_mut(to.1)).take(rows) {
        to[..columns].copy_from_slice(&from[..columns]);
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
            [(1, 1, 1, 1, false), (1, 64, 24, 64, true), (1, 293, 25, 300, false), (3, 45, 14, 7, true)]
        {
            let (left, right) =
                (Sample::new(1, [heads, rows, columns], true), Sample::new(2, [heads, count, columns], false));
            let (weights, inputs, expected) = (left.matrices(true), right.matrices(halves), product(&left, &right));
            let mut out = vec![f32::NAN; expected.len()];
            let results = on_each_isa!(Product { weights, inputs, out: &mut out, scratch }, |()| {
                std::mem::replace(&mut out, vec![f32::NAN; expected.len()])
            });
            results.iter().for_each(|ours| assert_close(ours, &expected, 1e-4, case));
        }
    }
}
