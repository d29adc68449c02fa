//! The generator's residual convolutions, which are most of Kokoro's work, done on short Fourier transforms.
//!
//! A tile of N frames gives N − taps + 1. Its spectrum has two real values, and N/2 − 1 complex ones, each of which
//! Gauss multiplies with three real products. So 11 taps cost about 2 products a frame, not 11.

use mishear_simd::integer::{COLUMNS, Left, Product, Right};
use mishear_simd::{Aligned, with_isa};
use rten_simd::Isa;
use rten_simd::ops::{BitOps, NumOps};

use super::fft::{self, place, unrolled};
use super::steps::{After, Before};
use super::tensor::{Moments, Tensor};
use crate::model::device::{Shape, Steps};

/// Tiles that are transformed before the weights are read. A product's rows and each dilation divide it.
const TILES: usize = 30;
/// Strides are kept off powers of two by this, or rows would evict each other from the cache.
const LINE: usize = 16;

pub struct Fourier {
    shape: Shape,
    /// For each strip of [`COLUMNS`] outputs, the columns of each product.
    weights: Right,
    bias: Vec<f32>,
}

/// The frames of a tile. Longer ones need fewer products, but more memory.
fn is_short(shape: Shape) -> bool {
    shape.taps <= 3
}

const fn products(tile: usize) -> usize {
    3 * tile / 2 - 1
}

impl Fourier {
    /// It must have as many outputs as inputs, and a multiple of [`COLUMNS`].
    pub fn new(shape: Shape, weight: impl Fn(usize, usize, usize) -> f32, bias: Vec<f32>) -> Self {
        let (channels, mut weights) = (shape.inputs, Right::default());
        let tile = if is_short(shape) { 16 } else { 32 };
        weights.reshape(channels, products(tile) * channels);
        let (mut taps, mut factors) = (vec![0.0; tile * channels], vec![0.0; products(tile) * channels]);
        for output in 0..channels {
            for (tap, row) in taps.chunks_mut(channels).take(shape.taps).enumerate() {
                row.iter_mut().enumerate().for_each(|(input, value)| *value = weight(output, input, tap) / tile as f32);
            }
            let first = output / COLUMNS * COLUMNS * products(tile) + output % COLUMNS;
            with_isa!(|isa| {
                match is_short(shape) {
                    true => transform::<_, 16, true>(isa, (&taps, channels), &mut factors),
                    false => transform::<_, 32, true>(isa, (&taps, channels), &mut factors),
                }
                for (product, column) in factors.chunks(shape.inputs).enumerate() {
                    weights.set_column(isa, first + product * COLUMNS, column);
                }
            });
        }
        Self { shape, weights, bias }
    }

    pub fn apply(&self, input: &Tensor, steps: &Steps<Tensor>) -> Tensor {
        let mut out = Tensor::new(input.rows(), input.columns);
        with_isa!(|isa| {
            match is_short(self.shape) {
                true => self.fill::<_, 16>(isa, input, steps, &mut out),
                false => self.fill::<_, 32>(isa, input, steps, &mut out),
            }
        });
        out
    }

    #[inline(always)]
    fn fill<I: Isa, const N: usize>(&self, isa: I, input: &Tensor, steps: &Steps<Tensor>, out: &mut Tensor) {
        let (Shape { inputs: channels, taps, dilation, padding, .. }, frames) = (self.shape, input.rows());
        let (before, after) = (Before::of(steps, channels), After::of(steps, &self.bias, frames));
        let (gives, stride, slot) = (N + 1 - taps, channels + LINE, TILES * COLUMNS + LINE);
        let [mut window, mut factors, mut sums, mut tile] =
            [N * dilation * stride, products(N) * channels, products(N) * slot, N * COLUMNS].map(Aligned::zeros);
        let (mut left, mut moments) = (Left::default(), Moments::new(channels));
        left.reshape(products(N) * TILES, channels);

        // A dilated convolution is `dilation` plain ones, interleaved: a span of frames has a tile for each.
        let span = gives * dilation;
        for first in (0..frames).step_by(TILES * gives) {
            let starts = (first..frames).step_by(span).take(TILES / dilation);
            for (index, start) in starts.clone().enumerate() {
                let kept = if start == 0 { 0 } else { 2 * padding };
                window.copy_within(span * stride..(span + kept) * stride, 0);
                for (at, slot) in (start..).zip(window.chunks_exact_mut(stride)).skip(kept) {
                    match at.checked_sub(padding).filter(|at| *at < frames) {
                        Some(at) => before.apply(isa, input.row(at), slot),
                        None => slot.fill(0.0),
                    }
                }
                for phase in 0..dilation {
                    transform::<I, N, false>(isa, (&window[phase * stride..], dilation * stride), &mut factors);
                    let rows = (0..products(N)).map(|product| product * TILES + index * dilation + phase);
                    left.set_rows(isa, rows, (&factors, channels));
                }
            }

            for column in (0..channels).step_by(COLUMNS) {
                for (product, sums) in sums.chunks_exact_mut(slot).enumerate() {
                    let (row, at) = (product * TILES, column * products(N) + product * COLUMNS);
                    let (left, right) =
                        ((&left, row..row + starts.len() * dilation), (&self.weights, at..at + COLUMNS));
                    Product { left, right, out: (sums, COLUMNS), add: false }.run();
                }
                for (index, start) in starts.clone().flat_map(|start| start..start + dilation).enumerate() {
                    let own = (start..frames.min(start + span)).step_by(dilation);
                    // They come from memory while the tile is transformed.
                    for frame in own.clone() {
                        for row in after.rows_read(frame).into_iter().chain([out.row(frame)]) {
                            (0..COLUMNS)
                                .step_by(LINE)
                                .for_each(|at| isa.f32().prefetch(row[column..].as_ptr().wrapping_add(at)));
                        }
                    }
                    transform_back::<I, N>(isa, (&sums[index * COLUMNS..], slot), &mut tile);
                    for (frame, values) in own.zip(tile.as_chunks::<COLUMNS>().0) {
                        let out = &mut out.values[frame * channels + column..][..COLUMNS];
                        after.apply(frame, column, values, out);
                        moments.count(column, out);
                    }
                }
            }
            moments.settle();
        }
        out.moments = moments.into();
    }
}

/// From `N` rows, with the distance between them, to a row of factors for each product. For the input a + ib and the
/// weight c − id, they are (a + b)c, a(d − c) and b(c + d).
#[inline(always)]
fn transform<I: Isa, const N: usize, const IS_WEIGHT: bool>(isa: I, (rows, stride): (&[f32], usize), out: &mut [f32]) {
    let (ops, channels) = (isa.f32(), out.len() / products(N));
    for first in (0..channels).step_by(ops.len()) {
        let mut values = [ops.zero(); N];
        unrolled!(for time below N, { values[place::<N>(time)] = ops.load(&rows[time * stride + first..]) });
        fft::forward(isa, &mut values);
        ops.store(values[0], &mut out[first..]);
        ops.store(values[N / 2], &mut out[channels + first..]);
        unrolled!(for index below N / 2 - 1, {
            let (real, imaginary) = (values[index + 1], values[N - 1 - index]);
            let three = match IS_WEIGHT {
                true => [real, ops.sub(ops.zero(), ops.add(imaginary, real)), ops.sub(real, imaginary)],
                false => [ops.add(real, imaginary), real, imaginary],
            };
            for (product, factor) in (2 + 3 * index..).zip(three) {
                ops.store(factor, &mut out[product * channels + first..]);
            }
        });
    }
}

/// From a row of [`COLUMNS`] for each product, with the distance between them, to a row for each frame.
#[inline(always)]
fn transform_back<I: Isa, const N: usize>(isa: I, (sums, stride): (&[f32], usize), out: &mut [f32]) {
    let (ops, sums, out) = (isa.f32(), &sums[..(products(N) - 1) * stride + COLUMNS], &mut out[..N * COLUMNS]);
    for first in (0..COLUMNS).step_by(ops.len()) {
        let mut values = [ops.zero(); N];
        (values[0], values[N / 2]) = (ops.load(&sums[first..]), ops.load(&sums[stride + first..]));
        unrolled!(for index below N / 2 - 1, {
            let at = (2 + 3 * index) * stride + first;
            let shared = ops.load(&sums[at..]);
            values[index + 1] = ops.sub(shared, ops.load(&sums[at + 2 * stride..]));
            values[N - 1 - index] = ops.add(shared, ops.load(&sums[at + stride..]));
        });
        fft::inverse(isa, &mut values);
        unrolled!(for time below N, { ops.store(values[place::<N>(time)], &mut out[time * COLUMNS + first..]) });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_equals_the_plain_convolution_at_every_kernel_dilation_and_edge() {
        let (channels, mut random) = (COLUMNS, fastrand::Rng::with_seed(0));
        let mut draw = |count: usize| Vec::from_iter((0..count).map(|_| random.f32() * 2.0 - 1.0));
        for (taps, dilation, frames) in [(3, 1, 1), (3, 5, 601), (7, 3, 1080), (7, 1, 17), (11, 5, 1400), (11, 1, 23)] {
            let (weights, bias) = (draw(channels * channels * taps), draw(channels));
            let [input, residual] = [(); 2].map(|()| Tensor::of(&draw(frames * channels), channels));
            let shape = Shape { dilation, padding: taps / 2 * dilation, ..Shape::same(channels, channels, taps) };
            let weight = |output: usize, input: usize, tap: usize| weights[(output * channels + input) * taps + tap];
            let steps = Steps { residual: Some(&residual), ..Steps::default() };
            let out = Fourier::new(shape, weight, bias.clone()).apply(&input, &steps);

            for (at, ours) in out.values.iter().enumerate() {
                let (frame, output) = (at / channels, at % channels);
                let term = |index: usize| {
                    let frame = (frame + index % taps * dilation).checked_sub(shape.padding)?;
                    Some(
                        input.values.get(frame * channels + index / taps)? * weight(output, index / taps, index % taps),
                    )
                };
                let plain = residual.values[at] + bias[output] + (0..channels * taps).filter_map(term).sum::<f32>();
                // A result is about 9 in size.
                assert!(
                    (plain - ours).abs() < 0.01,
                    "{taps} taps, dilation {dilation}, frame {frame}: {plain}, {ours}"
                );
            }
            let [ours, plain] =
                [&out, &Tensor::of(&out.values, channels)].map(|out| out.moments().mean_and_variance(5, frames));
            assert!((ours.0 - plain.0).abs() < 1e-4 && (ours.1 - plain.1).abs() < 1e-3);
        }
    }
}
