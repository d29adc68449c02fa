//! Fourier transforms of 16 or 32 real values, for a vector of channels at once.
//!
//! A spectrum is *half-complex*: place k has the real part of frequency k, and place N − k its imaginary part. The
//! values stand in the order of [`place`]. Macros unroll the loops, so that the values can stay in registers.

use rten_simd::Isa;
use rten_simd::ops::{BitOps, FloatOps, NumOps};

/// Of each 32nd of a turn, up to a quarter.
const COSINES: [f32; 9] = [
    1.0,
    0.980_785_25,
    0.923_879_5,
    0.831_469_6,
    std::f32::consts::FRAC_1_SQRT_2,
    0.555_570_24,
    0.382_683_43,
    0.195_090_32,
    0.0,
];

/// Its bits, reversed.
pub const fn place<const N: usize>(time: usize) -> usize {
    time.reverse_bits() >> (usize::BITS - N.ilog2())
}

/// Runs the body for each number below the end, which is at most 32 and known to the compiler.
macro_rules! unrolled {
    (for $index:ident below $end:expr, $body:block) => {
        unrolled!($index, $end, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31)
    };
    ($index:ident, $end:expr, $body:block, $($number:literal)*) => {$(
        if const { $number < $end } {
            let $index: usize = std::convert::identity($number);
            $body
        }
    )*};
}
pub(super) use unrolled;

#[inline(always)]
pub fn forward<I: Isa, const N: usize>(isa: I, values: &mut [I::F32; N]) {
    pass::<I, N, 2, false>(isa, values);
    pass::<I, N, 4, false>(isa, values);
    pass::<I, N, 8, false>(isa, values);
    pass::<I, N, 16, false>(isa, values);
    pass::<I, N, 32, false>(isa, values);
}

/// Gives `N` times the values.
#[inline(always)]
pub fn inverse<I: Isa, const N: usize>(isa: I, values: &mut [I::F32; N]) {
    pass::<I, N, 32, true>(isa, values);
    pass::<I, N, 16, true>(isa, values);
    pass::<I, N, 8, true>(isa, values);
    pass::<I, N, 4, true>(isa, values);
    pass::<I, N, 2, true>(isa, values);
}

/// Joins each two spectra of half this size, those of the even and the odd values. Its inverse parts them.
#[inline(always)]
fn pass<I: Isa, const N: usize, const SIZE: usize, const IS_INVERSE: bool>(isa: I, values: &mut [I::F32; N]) {
    let (ops, half) = (isa.f32(), SIZE / 2);
    unrolled!(for index below if SIZE <= N { N / 2 } else { 0 }, {
        let (h, k) = (&mut values[index / half * SIZE..][..SIZE], index % half);
        if k == 0 {
            (h[0], h[half]) = (ops.add(h[0], h[half]), ops.sub(h[0], h[half]));
        } else if 2 * k == half && IS_INVERSE {
            (h[k], h[SIZE - k]) = (ops.add(h[k], h[k]), ops.mul(h[SIZE - k], ops.splat(-2.0)));
        } else if 2 * k == half {
            h[SIZE - k] = ops.neg(h[SIZE - k]);
        } else if 2 * k < half {
            let (cos, sin) = (COSINES[k * 32 / SIZE], COSINES[8 - k * 32 / SIZE]);
            let (a, b, c, d) = (h[k], h[half - k], h[half + k], h[SIZE - k]);
            if IS_INVERSE {
                (h[k], h[half - k]) = (ops.add(a, b), ops.sub(d, c));
                (h[half + k], h[SIZE - k]) = turned(isa, (ops.sub(a, b), ops.add(d, c)), cos, sin);
            } else {
                let (real, imaginary) = turned(isa, (c, d), cos, -sin);
                (h[k], h[SIZE - k]) = (ops.add(a, real), ops.add(b, imaginary));
                (h[half - k], h[half + k]) = (ops.sub(a, real), ops.sub(imaginary, b));
            }
        }
    });
}

#[inline(always)]
fn turned<I: Isa>(isa: I, (real, imaginary): (I::F32, I::F32), cos: f32, sin: f32) -> (I::F32, I::F32) {
    let (ops, cos) = (isa.f32(), isa.f32().splat(cos));
    (
        ops.mul_add(real, cos, ops.mul(imaginary, ops.splat(-sin))),
        ops.mul_add(imaginary, cos, ops.mul(real, ops.splat(sin))),
    )
}
