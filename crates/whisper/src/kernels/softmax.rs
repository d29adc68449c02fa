//! Softmax, but for the division by the total.

use std::f32::consts::LN_2;

use mishear_simd::{LANES, sum};
use rten_simd::ops::{BitOps, IntOps, NumOps};
use rten_simd::{Isa, Simd};

/// A row's length is a multiple of this.
pub const STEP: usize = 4 * LANES;

/// Turns scores, which are logarithms to base 2, into weights of which the highest is 1.
#[inline(always)]
pub fn exponentiate<I: Isa>(isa: I, row: &mut [f32]) {
    let ops = isa.f32();
    let (mut highest, mut lanes) = ([ops.splat(f32::MIN); 4], [f32::MIN; LANES]);
    for four in row.chunks_exact(4 * ops.len()) {
        for (at, highest) in highest.iter_mut().enumerate() {
            *highest = ops.max(*highest, ops.load(&four[at * ops.len()..]));
        }
    }
    ops.store(ops.max(ops.max(highest[0], highest[1]), ops.max(highest[2], highest[3])), &mut lanes);
    let highest = ops.splat(lanes.into_iter().fold(f32::MIN, f32::max));
    for four in row.chunks_exact_mut(4 * ops.len()) {
        for vector in four.chunks_exact_mut(ops.len()) {
            ops.store(power_of_two(isa, ops.sub(ops.load(vector), highest)), vector);
        }
    }
}

#[inline(always)]
pub fn total<I: Isa>(isa: I, row: &[f32]) -> f32 {
    let ops = isa.f32();
    let lines = row.as_chunks::<LANES>().0;
    sum!(isa, row.len(), |at| ops.load(&lines[at / LANES][at % LANES..]))
}

/// For exponents of zero or less.
#[inline(always)]
fn power_of_two<I: Isa>(isa: I, exponent: I::F32) -> I::F32 {
    /// Anything lower adds nothing to a sum, and could lead to subnormal numbers, which are slow.
    const LEAST: f32 = -40.0;
    /// Adding this rounds to a whole number, and leaves its biased exponent in the lowest bits.
    const ROUNDER: f32 = (3 << 22) as f32 + 127.0;
    /// Taylor's series of 2ʳ. Within ±½ it is off by 2e-7.
    const SERIES: [f32; 7] = {
        let (mut terms, mut n) = ([1.0; 7], 1);
        while n < terms.len() {
            terms[n] = terms[n - 1] * LN_2 / n as f32;
            n += 1;
        }
        terms
    };
    let ops = isa.f32();
    let exponent = ops.max(ops.splat(LEAST), exponent);
    let rounded = ops.add(exponent, ops.splat(ROUNDER));
    let rest = ops.sub(exponent, ops.sub(rounded, ops.splat(ROUNDER)));
    let mut sum = ops.splat(SERIES[6]);
    macro_rules! terms {
        ($($n:literal)*) => { $(sum = ops.mul_add(sum, rest, ops.splat(SERIES[$n]));)* };
    }
    terms!(5 4 3 2 1 0);
    ops.mul(sum, isa.i32().shift_left::<23>(rounded.reinterpret_cast()).reinterpret_cast())
}
