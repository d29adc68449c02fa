//! Attention as one operation, so that the scores of all queries against all keys are never in memory together.

use std::f32::consts::LOG2_E;

use mishear_simd::integer::{Product, ROWS};
use rten_simd::{Isa, SimdOp};

use super::matrices::{Matrices, Scratch};
use super::softmax::{STEP, exponentiate, total};

/// The width of a head, in every size of Whisper.
pub const HEAD: usize = 64;
/// Queries at a time.
const QUERIES: usize = 4 * ROWS;
/// The weights of so many keys share a scale. One that is 65,000 times lighter than the heaviest rounds to nothing.
const KEYS: usize = 256;
/// Keys that are this light together, for all of the queries, would be lost in the rounding of the others.
const NEGLIGIBLE: f32 = 1.0 / 65_536.0;

/// `softmax(scale × queries × keysᵀ) × valuesᵀ` for each head. The result is left in `scratch`.
pub struct Attention<'a, 'out> {
    /// Rows of [`HEAD`] columns.
    pub queries: Matrices<'a>,
    pub keys: Matrices<'a>,
    /// [`HEAD`] rows, with a column for each key.
    pub values: Matrices<'a>,
    pub scale: f32,
    pub scratch: &'out mut Scratch,
}

impl<'out> SimdOp for Attention<'_, 'out> {
    type Output = &'out [f32];

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> &'out [f32] {
        let Self { queries, keys, values, scale, scratch: Scratch { singles, left, rights } } = self;
        let (width, blocks) = (keys.rows.next_multiple_of(STEP), keys.rows.div_ceil(KEYS));
        let [out, scores, read] =
            Scratch::cut(singles, [queries.heads * queries.rows * HEAD, QUERIES * width, QUERIES * HEAD]);
        rights.resize_with(rights.len().max(1 + blocks), Default::default);
        let (all_keys, all_values) = rights.split_at_mut(1);
        let (all_keys, all_values) = (&mut all_keys[0], &mut all_values[..blocks]);
        let depth_of = |block: usize| KEYS.min(keys.rows - block * KEYS);

        for (head, out) in out.chunks_exact_mut(queries.rows * HEAD).enumerate() {
            all_keys.reshape(HEAD, keys.rows);
            for key in 0..keys.rows {
                keys.read(isa, [head, key, 0], &mut read[..HEAD]);
                all_keys.set_column(isa, key, &read[..HEAD]);
            }
            for (block, right) in all_values.iter_mut().enumerate() {
                right.reshape(depth_of(block), HEAD);
                for row in 0..HEAD {
                    values.read(isa, [head, row, block * KEYS], &mut read[..depth_of(block)]);
                    right.set_column(isa, row, &read[..depth_of(block)]);
                }
            }

            for (group, out) in out.chunks_mut(QUERIES * HEAD).enumerate() {
                let (count, mut totals) = (out.len() / HEAD, [0.0; QUERIES]);
                for (query, to) in read.chunks_exact_mut(HEAD).take(count).enumerate() {
                    queries.read(isa, [head, group * QUERIES + query, 0], to);
                    to.iter_mut().for_each(|value| *value *= scale * LOG2_E);
                }
                left.reshape(count, HEAD);
                left.set_rows(isa, 0..count, (read, HEAD));
                Product { left: (left, 0..count), right: (all_keys, 0..keys.rows), out: (scores, width), add: false }
                    .run();
                let mut heaviest = vec![0.0_f32; blocks];
                for (row, all) in scores.chunks_exact_mut(width).take(count).zip(&mut totals) {
                    row[keys.rows..].fill(f32::MIN);
                    exponentiate(isa, row);
                    for (weights, heaviest) in row.chunks(KEYS).zip(&mut heaviest) {
                        let weight = total(isa, weights);
                        (*all, *heaviest) = (*all + weight, heaviest.max(weight));
                    }
                }
                out.fill(0.0);
                for (block, right) in all_values.iter().enumerate().filter(|(block, _)| heaviest[*block] > NEGLIGIBLE) {
                    left.reshape(count, depth_of(block));
                    left.set_rows(isa, 0..count, (&scores[block * KEYS..], width));
                    Product { left: (left, 0..count), right: (right, 0..HEAD), out: (out, HEAD), add: true }.run();
                }
                for (row, total) in out.chunks_exact_mut(HEAD).zip(totals) {
                    row.iter_mut().for_each(|value| *value /= total);
                }
            }
        }
        out
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Sample, assert_close, dot, on_each_isa, product};
    use super::*;

    fn samples(heads: usize, queries: usize, keys: usize) -> [Sample; 3] {
        let [queries, all_keys] =
            [(1, queries), (2, keys)].map(|(seed, rows)| Sample::new(seed, [heads, rows, HEAD], true));
        [queries, all_keys, Sample::new(3, [heads, HEAD, keys], false)]
    }

    fn attention<'a, 'out>(samples: &'a [Sample; 3], scale: f32, scratch: &'out mut Scratch) -> Attention<'a, 'out> {
        let [queries, keys, values] = samples;
        Attention {
            queries: queries.matrices(false),
            keys: keys.matrices(true),
            values: values.matrices(true),
            scale,
            scratch,
        }
    }

    #[test]
    fn it_equals_plain_attention_even_where_scores_would_overflow() {
        let scratch = &mut Scratch::default();
        for case @ (heads, queries, keys, scale) in [(1, 1, 1, 1.0), (2, 50, 550, 0.125), (1, 48, 128, 20.0)] {
            let samples = samples(heads, queries, keys);
            let mut expected = Vec::new();
            for (query, scores) in product(&samples[1], &samples[0]).chunks(keys).enumerate() {
                let weights = || scores.iter().map(|score| (score * f64::from(scale)).exp());
                let total: f64 = weights().sum();
                expected.extend((0..HEAD).map(|row| dot(weights(), samples[2].row(query / queries, row)) / total));
            }
            for ours in on_each_isa!(attention(&samples, scale, scratch), <[f32]>::to_vec) {
                assert_close(&ours, &expected, 5e-4 * f64::from(scale), case);
            }
        }
    }

    #[test]
    fn what_the_scratch_held_before_changes_no_bit() {
        let (samples, used) = (samples(2, 50, 70), &mut Scratch::default());
        used.singles.at_least(1 << 17).fill(f32::NAN);
        assert_eq!(
            attention(&samples, 0.125, used).dispatch(),
            attention(&samples, 0.125, &mut Scratch::default()).dispatch()
        );
    }
}
