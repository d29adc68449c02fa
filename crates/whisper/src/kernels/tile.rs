//! The innermost loops of a matrix product. They are unrolled by macros, because test builds unroll nothing.
#![allow(unsafe_code)]

use rten_simd::Isa;
use rten_simd::ops::{BitOps, NumOps};

use super::matrices::LINE;

/// AVX2 has 16 vector registers. AVX-512 and NEON have 32, which hold a tile of twice the rows.
#[inline(always)]
pub fn has_few_registers<I: Isa>(isa: I) -> bool {
    isa.f32().len() == 8
}

/// `out = left × panel`, or `out += left × panel`, for as much of `out` as the registers hold.
/// Each sum is taken in order, so it does not depend on the width of a vector or on the size of a tile.
pub struct Tile<'a> {
    pub left: &'a [f32],
    /// Rows with nothing between them, one for each column of `left`.
    pub panel: &'a [f32],
    /// With the distance between its rows.
    pub out: (&'a mut [f32], usize),
    pub add: bool,
}

/// The address of a tile that will be needed soon, and the distance between its rows. It is only prefetched.
pub type Upcoming = (*const f32, usize);

impl Tile<'_> {
    /// `left` has `ROWS` rows, `STRIDE` apart. A row of the panel is `VECTORS` vectors wide.
    #[inline(always)]
    pub fn multiply<I: Isa, const ROWS: usize, const VECTORS: usize, const STRIDE: usize>(
        self,
        isa: I,
        upcoming: Option<[Upcoming; 2]>,
    ) {
        const { assert!(ROWS <= 12 && VECTORS <= 3) };
        let (ops, Self { left, panel, out: (out, out_stride), add }) = (isa.f32(), self);
        let (lanes, width) = (ops.len(), VECTORS * ops.len());
        let depth = panel.len() / width;
        assert!((ROWS - 1) * STRIDE + depth <= left.len() && (ROWS - 1) * out_stride + width <= out.len());

        macro_rules! each_sum {
            (|$row:ident, $vector:ident| $body:expr) => {
                each_sum!($row, $vector, $body, 0 1 2 3 4 5 6 7 8 9 10 11)
            };
            ($row:ident, $vector:ident, $body:expr, $($index:literal)*) => {$(
                if $index < ROWS {
                    let $row: usize = $index;
                    { let $vector: usize = 0; $body; }
                    if 1 < VECTORS { let $vector: usize = 1; $body; }
                    if 2 < VECTORS { let $vector: usize = 2; $body; }
                }
            )*};
        }
        let mut sums = [[ops.zero(); 3]; 12];
        let (mut left, mut panel, out) = (left.as_ptr(), panel.as_ptr(), out.as_mut_ptr());
        // SAFETY: the assertion covers the last row of `left` and of `out`, and the panel has `depth` rows.
        unsafe {
            if add {
                each_sum!(|row, vector| sums[row][vector] = ops.load_ptr(out.add(row * out_stride + vector * lanes)));
            }
            macro_rules! advance_to {
                ($end:expr) => {
                    let end = $end;
                    while left != end {
                        each_sum!(|row, vector| {
                            let (factor, values) = (*left.add(row * STRIDE), ops.load_ptr(panel.add(vector * lanes)));
                            sums[row][vector] = ops.mul_add(ops.splat(factor), values, sums[row][vector]);
                        });
                        (left, panel) = (left.add(1), panel.add(width));
                    }
                };
            }
            let end = left.add(depth);
            // A row at a time, since a processor stalls when it has too many lines to wait for.
            if let Some([(mut first, first_stride), (mut second, second_stride)]) = upcoming {
                for _ in 0..ROWS {
                    ops.prefetch(first);
                    ops.prefetch(second);
                    if width > LINE {
                        ops.prefetch(first.wrapping_add(LINE));
                        ops.prefetch(second.wrapping_add(LINE));
                    }
                    (first, second) = (first.wrapping_add(first_stride), second.wrapping_add(second_stride));
                    advance_to!(left.add(depth / ROWS));
                }
            }
            advance_to!(end);
            each_sum!(|row, vector| ops.store_ptr(sums[row][vector], out.add(row * out_stride + vector * lanes)));
        }
    }
}

/// Writes `rows` rows of `from` as the columns of `to`. Each slice comes with the distance between its rows.
#[inline(always)]
pub fn transpose(from: (&[f32], usize), [rows, columns]: [usize; 2], to: (&mut [f32], usize)) {
    if rows == 0 || columns == 0 {
        return;
    }
    let ((from, from_stride), (to, to_stride)) = (from, to);
    assert!((rows - 1) * from_stride + columns <= from.len() && (columns - 1) * to_stride + rows <= to.len());
    for column in 0..columns {
        let (mut from, mut to) = (from[column..].as_ptr(), to[column * to_stride..].as_mut_ptr());
        let (fours, end) = (to.wrapping_add(rows / 4 * 4), to.wrapping_add(rows));
        // SAFETY: the assertion covers the last row and column of both.
        unsafe {
            while to != fours {
                let third = from.add(from_stride).add(from_stride);
                to.cast::<[f32; 4]>().write([*from, *from.add(from_stride), *third, *third.add(from_stride)]);
                (from, to) = (third.wrapping_add(from_stride).wrapping_add(from_stride), to.add(4));
            }
            while to != end {
                *to = *from;
                (from, to) = (from.wrapping_add(from_stride), to.add(1));
            }
        }
    }
}
