//! The vocoder's inner loops. Vector instructions are chosen at run time, and each sum is taken in
//! the same order whatever their width.
#![allow(unsafe_code)]

use rten_simd::ops::{BitOps, FloatOps, NumOps};
use rten_simd::{Isa, SimdOp};

/// A product's rows come in multiples of this, and its columns in multiples of [`COLUMNS`].
pub const ROWS: usize = 6;
pub const COLUMNS: usize = 2 * PANEL;
/// One cache line.
pub const PANEL: usize = 16;

/// The right-hand matrix of a product, in strips of [`PANEL`] columns.
#[derive(Clone, Copy)]
pub struct Right<'a> {
    data: &'a [f32],
    row_stride: usize,
    panel_stride: usize,
}

impl<'a> Right<'a> {
    /// Ordinary rows, `stride` apart.
    pub fn rows(data: &'a [f32], stride: usize) -> Self {
        Self { data, row_stride: stride, panel_stride: PANEL }
    }

    /// What [`pack`] gave for a matrix of `depth` rows.
    pub fn packed(data: &'a [f32], depth: usize) -> Self {
        Self { data, row_stride: PANEL, panel_stride: depth * PANEL }
    }
}

/// Lays a matrix out strip by strip, so that a product reads it from start to end.
pub fn pack(depth: usize, columns: usize, value: impl Fn(usize, usize) -> f32) -> Vec<f32> {
    let mut packed = Vec::with_capacity(depth * columns);
    for first in (0..columns).step_by(PANEL) {
        (0..depth).for_each(|row| packed.extend((first..first + PANEL).map(|column| value(row, column))));
    }
    packed
}

/// `out = left × right`. The rows of `left` may overlap, which makes the product a convolution.
pub struct Product<'a> {
    /// Each with the distance between its rows.
    pub left: (&'a [f32], usize),
    pub right: Right<'a>,
    pub out: (&'a mut [f32], usize),
    /// The rows of `left`, its columns, and the columns of `right`.
    pub shape: [usize; 3],
}

impl SimdOp for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Self { left: (left, left_stride), right, out: (out, out_stride), shape: [rows, depth, columns] } = self;
        let ops = isa.f32();
        let lanes = ops.len();
        let start = |column: usize| column / PANEL * right.panel_stride + column % PANEL;
        assert!(rows > 0 && rows.is_multiple_of(ROWS) && depth > 0 && PANEL.is_multiple_of(lanes));
        assert!(columns > 0 && columns.is_multiple_of(COLUMNS) && right.panel_stride >= PANEL);
        assert!((rows - 1) * left_stride + depth <= left.len() && (rows - 1) * out_stride + columns <= out.len());
        assert!((depth - 1) * right.row_stride + start(columns - 1) < right.data.len());

        for column in (0..columns).step_by(2 * lanes) {
            // The next strip is fetched from memory a little at each step, while this one is used.
            let mut ahead = right.data.as_ptr().wrapping_add(start(column + 2 * lanes));
            for row in (0..rows).step_by(ROWS) {
                let mut sums = [[ops.zero(); 2]; ROWS];
                let mut from_left = left[row * left_stride..].as_ptr();
                let mut from_right = [start(column), start(column + lanes)].map(|at| right.data[at..].as_ptr());
                let end = from_left.wrapping_add(depth);
                while from_left != end {
                    // SAFETY: the assertions above hold for the last row and column, and so for all.
                    let values = unsafe { [ops.load_ptr(from_right[0]), ops.load_ptr(from_right[1])] };
                    macro_rules! each_row {
                        ($($row:literal)*) => {$(
                            // SAFETY: as above.
                            let factor = ops.splat(unsafe { *from_left.wrapping_add(left_stride.wrapping_mul($row)) });
                            sums[$row] = [ops.mul_add(factor, values[0], sums[$row][0]), ops.mul_add(factor, values[1], sums[$row][1])];
                        )*};
                    }
                    each_row!(0 1 2 3 4 5);
                    ops.prefetch(ahead);
                    ahead = ahead.wrapping_add(lanes / 4);
                    from_left = from_left.wrapping_add(1);
                    from_right =
                        [from_right[0].wrapping_add(right.row_stride), from_right[1].wrapping_add(right.row_stride)];
                }
                macro_rules! store {
                    ($($row:literal)*) => {$(
                        let to = &mut out[(row + $row) * out_stride + column..][..2 * lanes];
                        ops.store(sums[$row][0], to);
                        ops.store(sums[$row][1], &mut to[lanes..]);
                    )*};
                }
                store!(0 1 2 3 4 5);
            }
        }
    }
}

/// For each channel: `y = scale × x + shift`, then the Snake activation `y + sin²(alpha × y) / alpha`.
pub struct Activation {
    pub scale: Vec<f32>,
    pub shift: Vec<f32>,
    pub alpha_over_pi: Vec<f32>,
    pub one_over_alpha: Vec<f32>,
}

/// One frame through an [`Activation`].
pub struct Activate<'a> {
    pub activation: &'a Activation,
    pub frame: &'a [f32],
    pub out: &'a mut [f32],
}

impl SimdOp for Activate<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        /// Taylor's series of sin(πr) / r in r², highest power first. Within ±½ it is off by 6e-8.
        const SINE: [f32; 6] =
            [-0.007_370_431, 0.082_145_89, -0.599_264_5, 2.550_164, -5.167_712_7, std::f32::consts::PI];
        let (ops, Activation { scale, shift, alpha_over_pi, one_over_alpha }) = (isa.f32(), self.activation);
        for at in (0..self.frame.len()).step_by(ops.len()) {
            let y = ops.mul_add(ops.load(&self.frame[at..]), ops.load(&scale[at..]), ops.load(&shift[at..]));
            let turns = ops.mul(y, ops.load(&alpha_over_pi[at..]));
            let rest = ops.sub(turns, ops.round_ties_even(turns));
            let (square, mut series) = (ops.mul(rest, rest), ops.splat(SINE[0]));
            for &term in &SINE[1..] {
                series = ops.mul_add(series, square, ops.splat(term));
            }
            let sine = ops.mul(series, rest);
            ops.store(ops.mul_add(ops.mul(sine, sine), ops.load(&one_over_alpha[at..]), y), &mut self.out[at..]);
        }
    }
}

/// Writes `frame + bias` to `out`, or adds it, and counts the result in each channel's sum and sum of squares.
pub struct Finish<'a> {
    pub frame: &'a [f32],
    pub bias: &'a [f32],
    pub add: bool,
    pub out: &'a mut [f32],
    pub sums: &'a mut [Vec<f32>; 2],
}

impl SimdOp for Finish<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let (ops, [sums, squares]) = (isa.f32(), self.sums);
        for at in (0..self.out.len()).step_by(ops.len()) {
            let y = ops.add(ops.load(&self.frame[at..]), ops.load(&self.bias[at..]));
            let y = if self.add { ops.add(y, ops.load(&self.out[at..])) } else { y };
            ops.store(y, &mut self.out[at..]);
            ops.store(ops.add(y, ops.load(&sums[at..])), &mut sums[at..]);
            ops.store(ops.mul_add(y, y, ops.load(&squares[at..])), &mut squares[at..]);
        }
    }
}

#[cfg(test)]
mod tests {
    use rten_simd::isa::GenericIsa;

    use super::*;

    fn run(op: impl SimdOp<Output = ()>, portable: bool) {
        if portable { op.eval(GenericIsa::new()) } else { op.dispatch() }
    }

    #[test]
    fn a_product_of_whole_numbers_is_exact_on_the_vector_and_the_portable_path() {
        let [rows, depth, columns] = [12, 7, 64];
        let left: Vec<f32> = (0..rows * 3 + depth).map(|at| (at * 7 % 11) as f32 - 5.0).collect();
        let right = |row: usize, column: usize| ((row * 13 + column * 5) % 17) as f32 - 8.0;
        let cell = |at: usize| (0..depth).map(|k| left[at / columns * 3 + k] * right(k, at % columns)).sum();
        let (packed, expected) = (pack(depth, columns, right), (0..rows * columns).map(cell).collect::<Vec<f32>>());
        for portable in [false, true] {
            let (mut out, right) = (vec![f32::NAN; rows * columns], Right::packed(&packed, depth));
            run(Product { left: (&left, 3), right, out: (&mut out, columns), shape: [rows, depth, columns] }, portable);
            assert_eq!(out, expected);
        }
    }

    #[test]
    fn the_activation_is_snake_on_the_vector_and_the_portable_path() {
        let (frame, alpha): (Vec<f32>, f32) = ((0..320).map(|at| at as f32 * 0.037 - 6.0).collect(), 1.7);
        let [scale, shift, alpha_over_pi, one_over_alpha] =
            [2.0, 0.5, alpha / std::f32::consts::PI, 1.0 / alpha].map(|value| vec![value; 320]);
        let activation = &Activation { scale, shift, alpha_over_pi, one_over_alpha };
        for portable in [false, true] {
            let mut out = vec![f32::NAN; 320];
            run(Activate { activation, frame: &frame, out: &mut out }, portable);
            for (y, ours) in frame.iter().map(|x| 2.0 * x + 0.5).zip(out) {
                assert!((y + (alpha * y).sin().powi(2) / alpha - ours).abs() < 1e-5, "{y}");
            }
        }
    }
}
