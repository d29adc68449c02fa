//! The residual convolutions, which are most of Kokoro's work, done on short Fourier transforms.
//!
//! A tile of N frames gives N − taps + 1. Its spectrum has N/2 − 1 complex values, each multiplied
//! with three real products, and two real ones. So 11 taps cost about 2 products a frame, not 11.
//! The transforms are small enough to be matrix products too.

use std::f64::consts::TAU;

use rten_simd::SimdOp;

use super::kernels::{Activate, Activation, Finish, PANEL, Product, ROWS, Right, pack};
use super::signal::{Moments, Signal};

/// Tiles that are transformed before the weights are read. [`ROWS`] and each dilation divide it.
const TILES: usize = 30;

pub struct Fourier {
    channels: usize,
    dilation: usize,
    /// The frames that a tile reads, the frames that it gives, and the products between.
    reads: usize,
    gives: usize,
    products: usize,
    forward: Vec<f32>,
    inverse: Vec<f32>,
    /// One packed matrix for each product.
    weights: Vec<f32>,
    bias: Vec<f32>,
}

/// Buffers that one convolution leaves for the next.
#[derive(Default)]
pub struct Scratch {
    window: Vec<f32>,
    spectra: Vec<f32>,
    tile: Vec<f32>,
}

/// The multiples of the cosine and the sine with which a product weighs its input, the kernel and its output.
type Term = [[f64; 2]; 3];

const REAL: Term = [[1.0, 0.0], [1.0, 0.0], [0.5, 0.0]];
/// Gauss's three products for one complex multiplication.
const COMPLEX: [Term; 3] = [
    [[1.0, 0.0], [1.0, 0.0], [1.0, 1.0]],
    [[0.0, -1.0], [0.0, 1.0], [-1.0, 1.0]],
    [[1.0, -1.0], [1.0, 1.0], [0.0, -1.0]],
];

impl Fourier {
    /// `weights` is outputs × inputs × taps, with as many outputs as inputs.
    pub fn new(weights: &[f32], bias: Vec<f32>, taps: usize, dilation: usize) -> Self {
        // Longer tiles need fewer products, but dearer transforms and more memory.
        let reads = match taps {
            ..=3 => 12,
            4..=7 => 24,
            _ => 32,
        };
        let (channels, gives) = (bias.len(), reads + 1 - taps);
        let complex = (1..reads / 2).flat_map(|frequency| COMPLEX.map(|term| (frequency, term)));
        let terms: Vec<_> = complex.chain([(0, REAL), (reads / 2, REAL)]).collect();
        let (products, padded) = (terms.len(), terms.len().next_multiple_of(ROWS));
        let factor = |product: usize, role: usize, at: usize| {
            let Some((frequency, term)) = terms.get(product) else { return 0.0 };
            let (sin, cos) = (TAU * (frequency * at) as f64 / reads as f64).sin_cos();
            ((term[role][0] * cos + term[role][1] * sin) * if role == 2 { 2.0 / reads as f64 } else { 1.0 }) as f32
        };
        let matrix = |rows: usize, columns: usize, value: &dyn Fn(usize, usize) -> f32| -> Vec<f32> {
            (0..rows * columns).map(|at| value(at / columns, at % columns)).collect()
        };

        let size = channels * channels;
        let tap =
            |tap: usize| pack(channels, channels, |input, output| weights[(output * channels + input) * taps + tap]);
        let (by_tap, mut weights) = ((0..taps).map(tap).collect::<Vec<_>>().concat(), vec![0.0; padded * size]);
        let left = (&matrix(padded, taps, &|product, at| factor(product, 1, at))[..], taps);
        Product { left, right: Right::rows(&by_tap, size), out: (&mut weights, size), shape: [padded, taps, size] }
            .dispatch();

        let forward = matrix(padded, reads, &|product, at| factor(product, 0, at));
        let inverse = matrix(gives.next_multiple_of(ROWS), products, &|at, product| factor(product, 2, at));
        Self { channels, dilation, reads, gives, products, forward, inverse, weights, bias }
    }

    /// Activates and convolves `input`, writes the result to `out` or adds it, and measures what `out` then holds.
    pub fn apply(
        &self,
        input: &Signal,
        activation: &Activation,
        (out, add): (&mut Signal, bool),
        scratch: &mut Scratch,
    ) -> Moments {
        let &Self { channels, dilation, reads, gives, products, .. } = self;
        // Strides are kept off powers of two, at which rows would evict each other from the cache.
        let stride = channels + PANEL;
        let slot = TILES * stride + PANEL;
        let (padded, margin) = (products.next_multiple_of(ROWS), (reads - gives) / 2 * dilation);
        let window = aligned(&mut scratch.window, reads * dilation * stride);
        let spectra = aligned(&mut scratch.spectra, (padded + 1) * slot);
        let tile = aligned(&mut scratch.tile, gives.next_multiple_of(ROWS) * stride);
        let (mut moments, frames) = (Moments::new(channels), input.frames());

        // A dilated convolution is `dilation` plain ones, interleaved: a span of frames has a tile for each.
        let span = gives * dilation;
        for first in (0..frames).step_by(TILES * gives) {
            let starts = (first..frames).step_by(span).take(TILES / dilation);
            for (index, start) in starts.clone().enumerate() {
                let kept = if start == 0 { 0 } else { 2 * margin };
                window.copy_within(span * stride..(span + kept) * stride, 0);
                for (at, out) in (start..).zip(window.chunks_exact_mut(stride)).skip(kept) {
                    match at.checked_sub(margin).filter(|at| *at < frames) {
                        Some(at) => {
                            Activate { activation, frame: &input.data[at * channels..][..channels], out }.dispatch()
                        }
                        None => out.fill(0.0),
                    }
                }
                for phase in 0..dilation {
                    let right = Right::rows(&window[phase * stride..], dilation * stride);
                    let out = (&mut spectra[slot + (index * dilation + phase) * stride..], slot);
                    Product { left: (&self.forward, reads), right, out, shape: [padded, reads, channels] }.dispatch();
                }
            }

            // Each product is written over the input of the one before.
            let shape = [(starts.len() * dilation).next_multiple_of(ROWS), channels, channels];
            for (product, weights) in self.weights.chunks(channels * channels).take(products).enumerate() {
                let (out, left) = spectra[product * slot..].split_at_mut(slot);
                Product { left: (left, stride), right: Right::packed(weights, channels), out: (out, stride), shape }
                    .dispatch();
            }

            for (index, start) in starts.flat_map(|start| start..start + dilation).enumerate() {
                let (left, right) = ((&self.inverse[..], products), Right::rows(&spectra[index * stride..], slot));
                let shape = [gives.next_multiple_of(ROWS), products, channels];
                Product { left, right, out: (tile, stride), shape }.dispatch();
                for (at, frame) in (start..frames).step_by(dilation).zip(tile.chunks(stride)).take(gives) {
                    let out = &mut out.data[at * channels..][..channels];
                    Finish { frame, bias: &self.bias, add, out, sums: &mut moments.memory }.dispatch();
                }
                moments.settle();
            }
        }
        moments
    }
}

/// `length` values that start on a cache line.
fn aligned(buffer: &mut Vec<f32>, length: usize) -> &mut [f32] {
    buffer.resize(buffer.len().max(length + PANEL), 0.0);
    let offset = buffer.as_ptr().align_offset(PANEL * size_of::<f32>()).min(PANEL);
    &mut buffer[offset..offset + length]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_equals_the_plain_convolution_at_every_kernel_dilation_and_edge() {
        let (channels, mut random) = (32, fastrand::Rng::with_seed(0));
        let mut draw = |count: usize| -> Vec<f32> { (0..count).map(|_| random.f32() * 2.0 - 1.0).collect() };
        let [scale, shift, alpha_over_pi, one_over_alpha] = [1.0, 0.25, 0.0, 0.0].map(|value| vec![value; channels]);
        let (activation, mut scratch) =
            (Activation { scale, shift, alpha_over_pi, one_over_alpha }, Scratch::default());
        for (taps, dilation, frames) in [(3, 1, 1), (3, 5, 601), (7, 3, 1080), (7, 1, 17), (11, 5, 1400), (11, 1, 23)] {
            let (weights, bias) = (draw(channels * channels * taps), draw(channels));
            let (input, before) = (Signal { data: draw(frames * channels), channels }, draw(frames * channels));
            let mut out = Signal { data: before.clone(), channels };
            let moments = Fourier::new(&weights, bias.clone(), taps, dilation).apply(
                &input,
                &activation,
                (&mut out, true),
                &mut scratch,
            );

            for (at, ours) in out.data.iter().enumerate() {
                let (frame, output) = (at / channels, at % channels);
                let term = |index: usize| {
                    let frame = (frame + index % taps * dilation).checked_sub(taps / 2 * dilation)?;
                    Some(
                        (input.data.get(frame * channels + index / taps)? + 0.25)
                            * weights[output * channels * taps + index],
                    )
                };
                let plain = before[at] + bias[output] + (0..channels * taps).filter_map(term).sum::<f32>();
                assert!(
                    (plain - ours).abs() < 1e-4,
                    "{taps} taps, dilation {dilation}, frame {frame}: {plain} against {ours}"
                );
            }
            let [ours, plain] = [moments, out.moments()].map(|moments| moments.mean_and_variance(5, frames));
            assert!((ours.0 - plain.0).abs() < 1e-4 && (ours.1 - plain.1).abs() < 1e-3);
        }
    }
}
