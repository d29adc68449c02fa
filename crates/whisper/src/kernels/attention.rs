//! Attention as one operation, so that the scores of all queries against all keys are never in memory together.

use std::f32::consts::LOG2_E;

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp};

use super::matrices::{Matrices, Scratch};
use super::softmax::{Softmax, VECTORS};
use super::tile::{Tile, has_few_registers, transpose};

/// The width of a head, in every size of Whisper.
pub const HEAD: usize = 64;
/// Keys at a time. Their values then make a square, as they do themselves.
const BLOCK: usize = HEAD;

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
        // Four rows would need all of AVX2's registers. The compiler then keeps a sum in memory, at half the speed.
        if has_few_registers(isa) { self.in_tiles::<I, 3>(isa) } else { self.in_tiles::<I, 8>(isa) }
    }
}

impl<'out> Attention<'_, 'out> {
    #[inline(always)]
    fn in_tiles<I: Isa, const ROWS: usize>(self, isa: I) -> &'out [f32] {
        let Self { queries, keys, values, scale, scratch } = self;
        let ops = isa.f32();
        let (lanes, width) = (ops.len(), VECTORS * ops.len());
        let (all, some) = (keys.rows.next_multiple_of(BLOCK) * HEAD, HEAD * width);
        let [out, all_keys, all_values, panel, scores, sums] =
            scratch.slices([queries.heads * queries.rows * HEAD, all, all, some, BLOCK * width, some]);

        for (head, out) in out.chunks_exact_mut(queries.rows * HEAD).enumerate() {
            for (key, to) in all_keys.chunks_exact_mut(HEAD).enumerate() {
                keys.read(isa, [head, key.min(keys.rows - 1), 0], to);
            }
            for (index, to) in all_values.chunks_exact_mut(BLOCK).enumerate() {
                let first = index / HEAD * BLOCK;
                values.read(isa, [head, index % HEAD, first], &mut to[..BLOCK.min(keys.rows - first)]);
            }

            for (group, out) in out.chunks_mut(some).enumerate() {
                for (query, to) in sums.chunks_exact_mut(HEAD).enumerate() {
                    queries.read(isa, [head, (group * width + query).min(queries.rows - 1), 0], to);
                }
                transpose((sums, HEAD), [width, HEAD], (panel, width));
                for vector in panel.chunks_exact_mut(lanes) {
                    ops.store(ops.mul(ops.load(vector), ops.splat(scale * LOG2_E)), vector);
                }
                sums.fill(0.0);
                let mut softmax = Softmax::new(isa);

                for first in (0..keys.rows).step_by(BLOCK) {
                    let count = BLOCK.min(keys.rows - first);
                    multiply::<I, ROWS>(isa, (&all_keys[first * HEAD..], count), panel, scores, false);
                    let scores = &mut scores[..count * width];
                    softmax.take_in(scores, sums);
                    multiply::<I, ROWS>(isa, (&all_values[first * HEAD..], HEAD), scores, sums, true);
                }

                softmax.finish(sums);
                let count = out.len() / HEAD;
                transpose((sums, width), [HEAD, count], (out, HEAD));
            }
        }
        out
    }
}

/// Multiplies at least `rows` rows of a square of [`HEAD`] with `panel`.
#[inline(always)]
fn multiply<I: Isa, const ROWS: usize>(
    isa: I,
    (square, rows): (&[f32], usize),
    panel: &[f32],
    out: &mut [f32],
    add: bool,
) {
    let (width, in_whole_tiles) = (VECTORS * isa.f32().len(), rows.min(HEAD - HEAD % (2 * ROWS)));
    for row in (0..in_whole_tiles).step_by(ROWS) {
        let (left, out) = (&square[row * HEAD..], (&mut out[row * width..], width));
        Tile { left, panel, out, add }.multiply::<I, ROWS, VECTORS, HEAD>(isa, None);
    }
    for row in (in_whole_tiles..rows).step_by(2) {
        let (left, out) = (&square[row * HEAD..], (&mut out[row * width..], width));
        Tile { left, panel, out, add }.multiply::<I, 2, VECTORS, HEAD>(isa, None);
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
        for case @ (heads, queries, keys, scale) in [(1, 1, 1, 1.0), (2, 50, 150, 0.125), (1, 48, 128, 20.0)] {
            let samples = samples(heads, queries, keys);
            let mut expected = Vec::new();
            for (query, scores) in product(&samples[1], &samples[0]).chunks(keys).enumerate() {
                let weights = || scores.iter().map(|score| (score * f64::from(scale)).exp());
                let total: f64 = weights().sum();
                expected.extend((0..HEAD).map(|row| dot(weights(), samples[2].row(query / queries, row)) / total));
            }
            for ours in on_each_isa!(attention(&samples, scale, scratch), <[f32]>::to_vec) {
                assert_close(&ours, &expected, 1e-5 * f64::from(scale), case);
            }
        }
    }

    #[test]
    fn what_the_scratch_held_before_changes_no_bit() {
        let (samples, used) = (samples(2, 50, 70), &mut Scratch::default());
        used.slices([1 << 17])[0].fill(f32::NAN);
        assert_eq!(
            attention(&samples, 0.125, used).dispatch(),
            attention(&samples, 0.125, &mut Scratch::default()).dispatch()
        );
    }
}
