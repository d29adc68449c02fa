//! Sums in 16 lanes, whatever the width of a vector.

use rten_simd::Isa;
use rten_simd::ops::{BitOps, NumOps};

pub const LANES: usize = 16;

/// The sum of so many values, a multiple of [`LANES`]. The expression gives the vector that starts at a place.
#[macro_export]
macro_rules! sum {
    ($isa:ident, $count:expr, |$at:ident| $vector:expr) => {{
        let ops = $isa.f32();
        let (mut sums, mut lanes) = ([ops.zero(); 4], [0.0_f32; $crate::LANES]);
        let used = $crate::LANES / ops.len();
        for first in 0..$count / $crate::LANES {
            for index in 0..used {
                let $at = first * $crate::LANES + index * ops.len();
                sums[index] = ops.add(sums[index], $vector);
            }
        }
        for index in 0..used {
            ops.store(sums[index], &mut lanes[index * ops.len()..]);
        }
        let fours: [f32; 4] = std::array::from_fn(|at| (lanes[at] + lanes[at + 8]) + (lanes[at + 4] + lanes[at + 12]));
        (fours[0] + fours[2]) + (fours[1] + fours[3])
    }};
}

#[inline(always)]
pub fn dot<I: Isa>(isa: I, a: &[f32], b: &[f32]) -> f32 {
    let (ops, (a, a_rest), (b, b_rest)) = (isa.f32(), a.as_chunks::<LANES>(), b[..a.len()].as_chunks::<LANES>());
    let whole = sum!(isa, a.len() * LANES, |at| {
        ops.mul(ops.load(&a[at / LANES][at % LANES..]), ops.load(&b[at / LANES][at % LANES..]))
    });
    a_rest.iter().zip(b_rest).fold(whole, |sum, (a, b)| sum + a * b)
}
