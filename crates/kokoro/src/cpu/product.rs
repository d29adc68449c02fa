//! A matrix product in single precision. Each sum is taken in the same order, whatever the width of a vector.
#![allow(unsafe_code)]

use mishear_simd::Aligned;
use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp};

/// A product's rows come in multiples of this, and its columns in multiples of [`COLUMNS`].
pub const ROWS: usize = 6;
pub const COLUMNS: usize = 2 * STRIP;
/// One cache line.
const STRIP: usize = 16;

/// Lays the right factor out strip by strip, so that a product reads it from start to end. Its rows come in so many
/// groups of so many, and `value` takes a group, a row of it and a column.
pub fn pack([groups, rows]: [usize; 2], columns: usize, value: impl Fn(usize, usize, usize) -> f32) -> Aligned<f32> {
    let mut packed = Aligned::zeros(groups * rows * columns.next_multiple_of(COLUMNS));
    for (index, lines) in packed.as_chunks_mut::<STRIP>().0.chunks_mut(rows).enumerate() {
        let (first, group) = (index / groups * STRIP, index % groups);
        for (row, line) in lines.iter_mut().enumerate() {
            line.iter_mut().zip(first..columns).for_each(|(slot, column)| *slot = value(group, row, column));
        }
    }
    packed
}

/// `out = left × right`.
pub struct Product<'a> {
    /// With the distance between its rows. They may overlap, which makes the product a convolution.
    pub left: (&'a [f32], usize),
    /// From [`pack`].
    pub right: &'a [f32],
    pub out: &'a mut [f32],
    /// The rows of `left`, its columns, and the columns of `right`.
    pub shape: [usize; 3],
}

impl SimdOp for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Self { left: (left, stride), right, out, shape: [rows, depth, columns] } = self;
        let (ops, lanes) = (isa.f32(), isa.f32().len());
        let start = |column: usize| column / STRIP * depth * STRIP + column % STRIP;
        assert!(
            rows > 0 && rows.is_multiple_of(ROWS) && columns.is_multiple_of(COLUMNS) && STRIP.is_multiple_of(lanes)
        );
        assert!((rows - 1) * stride + depth <= left.len() && depth * columns <= right.len());

        for column in (0..columns).step_by(2 * lanes) {
            // The next strip is fetched from memory a little at each step, while this one is used.
            let mut ahead = right.as_ptr().wrapping_add(start(column + 2 * lanes));
            for row in (0..rows).step_by(ROWS) {
                let (mut sums, left) = ([[ops.zero(); 2]; ROWS], left[row * stride..].as_ptr());
                let right = [start(column), start(column + lanes)].map(|at| right[at..].as_ptr());
                for at in 0..depth {
                    // SAFETY: the assertions above hold for the last row and column, and so for all.
                    unsafe {
                        let values = [ops.load_ptr(right[0].add(at * STRIP)), ops.load_ptr(right[1].add(at * STRIP))];
                        for (row, sums) in sums.iter_mut().enumerate() {
                            let factor = ops.splat(*left.add(row * stride + at));
                            *sums = [ops.mul_add(factor, values[0], sums[0]), ops.mul_add(factor, values[1], sums[1])];
                        }
                    }
                    ops.prefetch(ahead);
                    ahead = ahead.wrapping_add(lanes / 2);
                }
                for (row, sums) in (row..).zip(sums) {
                    let to = &mut out[row * columns + column..][..2 * lanes];
                    ops.store(sums[0], to);
                    ops.store(sums[1], &mut to[lanes..]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rten_simd::isa::GenericIsa;

    use super::*;

    #[test]
    fn a_product_of_whole_numbers_is_exact_on_the_vector_and_the_portable_path() {
        let [rows, depth, columns] = [12, 7, 64];
        let left: Vec<f32> = (0..rows * 3 + depth).map(|at| (at * 7 % 11) as f32 - 5.0).collect();
        let right = |_, row: usize, column: usize| ((row * 13 + column * 5) % 17) as f32 - 8.0;
        let cell = |at: usize| (0..depth).map(|k| left[at / columns * 3 + k] * right(0, k, at % columns)).sum();
        let (packed, expected) =
            (pack([1, depth], columns, right), (0..rows * columns).map(cell).collect::<Vec<f32>>());
        for is_portable in [false, true] {
            let mut out = vec![f32::NAN; rows * columns];
            let product = Product { left: (&left, 3), right: &packed, out: &mut out, shape: [rows, depth, columns] };
            if is_portable {
                product.eval(GenericIsa::new())
            } else {
                product.dispatch()
            }
            assert_eq!(out, expected);
        }
    }
}
