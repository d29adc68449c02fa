//! Softmax over keys that come a block at a time. What has been summed so far is scaled down whenever a block
//! has a higher score.

use std::f32::consts::LN_2;

use rten_simd::ops::{BitOps, FloatOps, IntOps, MaskOps, NumOps};
use rten_simd::{Isa, Simd};

/// The width of a row, in which each lane is one query.
pub const VECTORS: usize = 3;

macro_rules! each_vector {
    (|$vector:ident| $body:expr) => {
        [
            {
                let $vector: usize = 0;
                $body
            },
            {
                let $vector: usize = 1;
                $body
            },
            {
                let $vector: usize = 2;
                $body
            },
        ]
    };
}

pub struct Softmax<I: Isa> {
    isa: I,
    highest: [I::F32; VECTORS],
    total: [I::F32; VECTORS],
}

impl<I: Isa> Softmax<I> {
    #[inline(always)]
    pub fn new(isa: I) -> Self {
        Self { isa, highest: [isa.f32().splat(f32::MIN); VECTORS], total: [isa.f32().zero(); VECTORS] }
    }

    /// Turns rows of `scores`, which are logarithms to base 2, into weights, and brings `sums` to the same scale.
    #[inline(always)]
    pub fn take_in(&mut self, scores: &mut [f32], sums: &mut [f32]) {
        let Self { isa, highest: before, mut total } = *self;
        let (ops, mut highest) = (isa.f32(), before);
        let lanes = ops.len();
        for row in scores.chunks_exact(VECTORS * lanes) {
            highest = each_vector!(|at| ops.max(highest[at], ops.load(&row[at * lanes..])));
        }
        if each_vector!(|at| isa.m32().any(ops.gt(highest[at], before[at]))) != [false; VECTORS] {
            let fade = each_vector!(|at| power_of_two(isa, ops.sub(before[at], highest[at])));
            total = each_vector!(|at| ops.mul(total[at], fade[at]));
            scale(isa, sums, fade);
        }
        for row in scores.chunks_exact_mut(VECTORS * lanes) {
            total = each_vector!(|at| {
                let weights = power_of_two(isa, ops.sub(ops.load(&row[at * lanes..]), highest[at]));
                ops.store(weights, &mut row[at * lanes..]);
                ops.add(total[at], weights)
            });
        }
        (self.highest, self.total) = (highest, total);
    }

    /// Divides `sums` by the total of the weights.
    #[inline(always)]
    pub fn finish(self, sums: &mut [f32]) {
        scale(self.isa, sums, each_vector!(|at| self.isa.f32().reciprocal(self.total[at])));
    }
}

#[inline(always)]
fn scale<I: Isa>(isa: I, rows: &mut [f32], factors: [I::F32; VECTORS]) {
    let (ops, lanes) = (isa.f32(), isa.f32().len());
    for row in rows.chunks_exact_mut(VECTORS * lanes) {
        each_vector!(|at| ops.store(ops.mul(ops.load(&row[at * lanes..]), factors[at]), &mut row[at * lanes..]));
    }
}

/// For exponents of zero or less.
#[inline(always)]
fn power_of_two<I: Isa>(isa: I, exponent: I::F32) -> I::F32 {
    /// Anything lower adds nothing to a sum, and could lead to subnormal numbers, which are slow.
    const LEAST: f32 = -80.0;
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
