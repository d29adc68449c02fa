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
                    let mut done = 0;
                    macro_rules! in_groups_of {
                        ($count:literal: $($index:literal)*) => {
                            for _ in 0..(inputs.rows - done) / $count {
                                let group = [$(&singles[inputs.start(head, done + $index)..][..columns]),*];
                                for sums in dots(isa, rows, group) {
                                    let out = &mut out[(head * inputs.rows + done) * weights.rows..];
                                    [out[at[0]], out[at[1]], out[at[2]], out[at[3]]] = sums;
                                    done += 1;
                                }
                            }
                        };
                    }
                    // A beam's inputs share the widening of each weight, where the registers hold all their sums.
                    if isa.f32().len() == 16 {
                        in_groups_of!(3: 0 1 2);
                        in_groups_of!(2: 0 1);
                    }
                    in_groups_of!(1: 0);
                }
            }
        }
    }
}

/// An input's sums do not depend on the others in its group.
#[inline(always)]
fn dots<I: Isa, const N: usize>(isa: I, rows: [&[f16]; PARTS], inputs: [&[f32]; N]) -> [[f32; PARTS]; N] {
    let (ops, halves, length) = (isa.f32(), isa.f16(), inputs[0].len());
    let mut sums = [[[ops.zero(); 2]; PARTS]; N];
    macro_rules! add {
        (|$input:ident| $values:expr, |$row:ident| $load:expr) => {
            let mut values = [[ops.zero(); 2]; N];
            for (values, $input) in values.iter_mut().zip(inputs) {
                *values = $values;
            }
            add!(values, $row, $load, 0 1 2 3)
        };
        ($values:ident, $row:ident, $load:expr, $($index:literal)*) => {$(
            let $row = rows[$index];
            let weights = $load;
            let (low, high) = (halves.extend_low(weights), halves.extend_high(weights));
            for input in 0..N {
                let [first, second] = sums[input][$index];
                sums[input][$index] =
                    [ops.mul_add(low, $values[input][0], first), ops.mul_add(high, $values[input][1], second)];
            }
        )*};
    }
    assert!(rows[0].len().min(rows[1].len()).min(rows[2].len()).min(rows[3].len()) >= length);
    assert!(inputs.iter().all(|input| input.len() == length));
    let (whole, mut at) = (length / halves.len() * halves.len(), 0);
    while at < whole {
        // SAFETY: each input and each row has two vectors of singles, or a whole one of halves, from `at` on.
        unsafe {
            add!(
                |input| [ops.load_ptr(input.as_ptr().add(at)), ops.load_ptr(input.as_ptr().add(at + ops.len()))],
                |row| {
                    halves.prefetch(row.as_ptr().add(at).wrapping_add(AHEAD));
                    halves.load_ptr(row.as_ptr().add(at))
                }
            );
        }
        at += halves.len();
    }
    if at < length {
        let middle = length.min(at + ops.len());
        add!(|input| [ops.load_pad(&input[at..]).0, ops.load_pad(&input[middle..]).0], |row| {
            halves.load_pad(&row[at..length]).0
        });
    }
    let mut totals = [[0.0; PARTS]; N];
    for input in 0..N {
        macro_rules! totals {
            ($($index:literal)*) => { [$(ops.sum(ops.add(sums[input][$index][0], sums[input][$index][1]))),*] };
        }
        totals[input] = totals!(0 1 2 3);
    }
    totals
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
            (2, 9, 8, 70, false),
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
