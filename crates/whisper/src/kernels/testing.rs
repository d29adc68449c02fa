//! Seeded inputs and plain arithmetic for the kernels' tests.

use rten_simd::f16;

use super::matrices::{Matrices, Values};

/// Evaluates the operation with each set of instructions that this processor has, and gives what `$keep` makes
/// of each result. The portable one is first.
macro_rules! on_each_isa {
    ($operation:expr, $keep:expr) => {{
        use rten_simd::{SimdOp, isa};
        let mut results = vec![{
            let result = $operation.eval(isa::GenericIsa::new());
            $keep(result)
        }];
        #[cfg(target_arch = "x86_64")]
        if let Some(isa) = isa::Avx2Isa::new() {
            let result = $operation.eval(isa);
            results.push($keep(result));
        }
        let result = $operation.dispatch();
        results.push($keep(result));
        results
    }};
}
pub(super) use on_each_isa;

/// Numbers between -1 and 1 that a half holds exactly.
pub fn noise(seed: u64, count: usize) -> Vec<f32> {
    let states =
        std::iter::successors(Some(seed), |state| Some(state.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1)));
    states.skip(1).take(count).map(|state| (state >> 53) as f32 / 1024.0 - 1.0).collect()
}

/// Matrices of noise with NaN between their rows, so that reading too far shows.
pub struct Sample {
    pub singles: Vec<f32>,
    pub halves: Vec<f16>,
    shape: [usize; 3],
    strides: [usize; 2],
}

impl Sample {
    /// `shape` is the heads, rows and columns. `interleaved` puts the heads of a row side by side.
    pub fn new(seed: u64, shape: [usize; 3], interleaved: bool) -> Self {
        let ([heads, rows, columns], padded) = (shape, shape[2] + 3);
        let mut singles = noise(seed, heads * rows * padded);
        singles.chunks_mut(padded).for_each(|row| row[columns..].fill(f32::NAN));
        let halves = singles.iter().map(|&value| f16::from_f32(value)).collect();
        let strides = if interleaved { [padded, heads * padded] } else { [rows * padded, padded] };
        Self { singles, halves, shape, strides }
    }

    pub fn matrices(&self, as_halves: bool) -> Matrices<'_> {
        let ([heads, rows, columns], [head_stride, row_stride]) = (self.shape, self.strides);
        let values = if as_halves { Values::Half(&self.halves) } else { Values::Single(&self.singles) };
        Matrices { values, heads, rows, columns, first: 0, head_stride, row_stride }
    }

    pub fn row(&self, head: usize, row: usize) -> impl Iterator<Item = f64> {
        self.singles[head * self.strides[0] + row * self.strides[1]..][..self.shape[2]]
            .iter()
            .map(|&value| value.into())
    }
}

pub fn dot(left: impl Iterator<Item = f64>, right: impl Iterator<Item = f64>) -> f64 {
    left.zip(right).map(|(left, right)| left * right).sum()
}

pub fn product(weights: &Sample, inputs: &Sample) -> Vec<f64> {
    let mut out = Vec::new();
    for head in 0..weights.shape[0] {
        for input in 0..inputs.shape[1] {
            out.extend((0..weights.shape[1]).map(|weight| dot(weights.row(head, weight), inputs.row(head, input))));
        }
    }
    out
}

#[track_caller]
pub fn assert_close(ours: &[f32], expected: &[f64], tolerance: f64, case: impl std::fmt::Debug) {
    assert_eq!(ours.len(), expected.len(), "{case:?}");
    for (at, (&ours, expected)) in ours.iter().zip(expected).enumerate() {
        assert!((f64::from(ours) - expected).abs() <= tolerance, "{case:?}: {ours} at {at}, not {expected}");
    }
}
