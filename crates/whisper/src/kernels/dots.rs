//! A product with few inputs, as in the decoder: limited by memory, so the weights are read once, as they lie.
#![allow(unsafe_code)]

use rten_simd::ops::{BitOps, Extend, NumOps};
use rten_simd::{Isa, SimdOp, f16};

use super::matrices::Matrices;

/// The weights are cut into this many parts that are read side by side. Each is read from start to end, which
/// the processor can foresee.
const PARTS: usize = 4;
/// How many weights ahead to prefetch.
const AHEAD: usize = 192;

/// `out[head][i][j]` is the dot product of row `i` of `inputs` and row `j` of `weights`.
pub struct Dots<'a> {
    /// Each with its values.
    pub weights: (Matrices<'a>, &'a [f16]),
    pub inputs: (Matrices<'a>, &'a [f32]),
    pub out: &'a mut [f32],
}

impl SimdOp for Dots<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Self { weights: (weights, halves), inputs: (inputs, singles), out } = self;
        let (columns, part) = (weights.columns, weights.rows.div_ceil(PARTS));
        // The heads of a key lie side by side, and those of the values one after the other.
        let together = if weights.head_stride < weights.row_stride { weights.heads } else { 1 };
        for first_head in (0..weights.heads).step_by(together) {
            for first in 0..part {
                let last = weights.rows - 1;
                let at = [first, last.min(first + part), last.min(first + 2 * part), last.min(first + 3 * part)];
                for head in first_head..first_head + together {
                    macro_rules! rows {
                        ($($index:literal)*) => { [$(&halves[weights.start(head, at[$index])..][..columns]),*] };
                    }
                    let rows = rows!(0 1 2 3);
                    for input in 0..inputs.rows {
                        let sums = dots(isa, rows, &singles[inputs.start(head, input)..][..columns]);
                        let out = &mut out[(head * inputs.rows + input) * weights.rows..];
                        [out[at[0]], out[at[1]], out[at[2]], out[at[3]]] = sums;
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn dots<I: Isa>(isa: I, rows: [&[f16]; PARTS], input: &[f32]) -> [f32; PARTS] {
    let (ops, halves) = (isa.f32(), isa.f16());
    let mut sums = [[ops.zero(); 2]; PARTS];
    macro_rules! add {
        ($low:expr, $high:expr, |$row:ident| $load:expr) => {
            add!($low, $high, $row, $load, 0 1 2 3)
        };
        ($low:expr, $high:expr, $row:ident, $load:expr, $($index:literal)*) => {$(
            let $row = rows[$index];
            let weights = $load;
            sums[$index][0] = ops.mul_add(halves.extend_low(weights), $low, sums[$index][0]);
            sums[$index][1] = ops.mul_add(halves.extend_high(weights), $high, sums[$index][1]);
        )*};
    }
    assert!(rows[0].len().min(rows[1].len()).min(rows[2].len()).min(rows[3].len()) >= input.len());
    let (whole, mut at) = (input.len() / halves.len() * halves.len(), 0);
    while at < whole {
        // SAFETY: the input and each row have a whole vector of halves, or two of singles, from `at` on.
        unsafe {
            let from = input.as_ptr().add(at);
            let (low, high) = (ops.load_ptr(from), ops.load_ptr(from.add(ops.len())));
            add!(low, high, |row| {
                halves.prefetch(row.as_ptr().add(at).wrapping_add(AHEAD));
                halves.load_ptr(row.as_ptr().add(at))
            });
        }
        at += halves.len();
    }
    if at < input.len() {
        let (low, high) = (ops.load_pad(&input[at..]).0, ops.load_pad(&input[input.len().min(at + ops.len())..]).0);
        add!(low, high, |row| halves.load_pad(&row[at..input.len()]).0);
    }
    macro_rules! totals {
        ($($index:literal)*) => { [$(ops.sum(ops.add(sums[$index][0], sums[$index][1]))),*] };
    }
    totals!(0 1 2 3)
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Sample, assert_close, on_each_isa, product};
    use super::*;

    #[test]
    fn any_number_of_rows_and_columns_equals_the_plain_product() {
        for case @ (heads, rows, count, columns, interleaved) in [
            (1, 1, 1, 1, false),
            (1, 5, 3, 128, false),
            (3, 30, 1, 64, true),
            (2, 64, 2, 92, false),
            (2, 7, 2, 35, true),
        ] {
            let left = Sample::new(1, [heads, rows, columns], interleaved);
            let right = Sample::new(2, [heads, count, columns], !interleaved);
            let (weights, inputs) = ((left.matrices(true), &*left.halves), (right.matrices(false), &*right.singles));
            let expected = product(&left, &right);
            let mut out = vec![f32::NAN; expected.len()];
            let results = on_each_isa!(Dots { weights, inputs, out: &mut out }, |()| {
                std::mem::replace(&mut out, vec![f32::NAN; expected.len()])
            });
            results.iter().for_each(|ours| assert_close(ours, &expected, 1e-4, case));
        }
    }
}
