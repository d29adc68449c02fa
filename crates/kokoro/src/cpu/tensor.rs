//! Values over time, one frame after another, with each frame's channels side by side.

use std::cell::RefCell;
use std::sync::OnceLock;

use mishear_simd::{Aligned, with_isa};

/// Memory of this many values is used again, since the system would have to clear new memory page by page.
const LARGE: usize = 1 << 16;

thread_local!(static SPARE: RefCell<Option<Vec<Aligned<f32>>>> = const { RefCell::new(None) });

pub struct Tensor {
    pub values: Aligned<f32>,
    pub columns: usize,
    /// A convolution may leave them here as it writes.
    pub moments: OnceLock<Moments>,
}

impl Tensor {
    /// It holds anything until it is written.
    pub fn new(rows: usize, columns: usize) -> Self {
        let length = rows * columns;
        let spare = |all: &mut Option<Vec<Aligned<f32>>>| {
            let all = all.as_mut().filter(|_| length >= LARGE)?;
            let found = all.iter().rposition(|spare| spare.len() == length).map(|at| all.remove(at));
            // Another length means that the model has moved on.
            found.or_else(|| all.drain(..).find(|_| false))
        };
        let values = SPARE.with_borrow_mut(spare).unwrap_or_else(|| Aligned::zeros(length));
        Self { values, columns, moments: OnceLock::new() }
    }

    /// During `work`, this thread's tensors take over the memory of those that it has dropped.
    pub fn recycling<T>(work: impl FnOnce() -> T) -> T {
        SPARE.set(Some(Vec::new()));
        let result = work();
        SPARE.set(None);
        result
    }

    pub fn of(values: &[f32], columns: usize) -> Self {
        let mut tensor = Self::new(values.len() / columns, columns);
        tensor.values.copy_from_slice(values);
        tensor
    }

    /// `fill` takes each row's number, and must write all of it.
    #[inline(always)]
    pub fn by_row(rows: usize, columns: usize, mut fill: impl FnMut(usize, &mut [f32])) -> Self {
        let mut tensor = Self::new(rows, columns);
        for (row, values) in tensor.values.chunks_exact_mut(columns).enumerate() {
            fill(row, values);
        }
        tensor
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.columns..][..self.columns]
    }

    pub fn moments(&self) -> &Moments {
        self.moments.get_or_init(|| {
            let mut moments = Moments::new(self.columns);
            for frames in self.values.chunks(64 * self.columns) {
                with_isa!(|_| {
                    for frame in frames.chunks_exact(self.columns) {
                        moments.count(0, frame);
                    }
                });
                moments.settle();
            }
            moments
        })
    }
}

impl Drop for Tensor {
    fn drop(&mut self) {
        if self.values.len() >= LARGE {
            let _ =
                SPARE.try_with(|all| all.borrow_mut().as_mut().map(|all| all.push(std::mem::take(&mut self.values))));
        }
    }
}

/// Each channel's sum and sum of squares.
#[derive(Clone)]
pub struct Moments {
    /// Over a few frames only: single precision would lose a long sum.
    recent: [Vec<f32>; 2],
    totals: [Vec<f64>; 2],
}

impl Moments {
    pub fn new(channels: usize) -> Self {
        Self { recent: [0, 1].map(|_| vec![0.0; channels]), totals: [0, 1].map(|_| vec![0.0; channels]) }
    }

    /// Counts a frame's channels from the `first`.
    #[inline(always)]
    pub fn count(&mut self, first: usize, values: &[f32]) {
        let [sums, squares] = &mut self.recent;
        count(&mut sums[first..][..values.len()], &mut squares[first..][..values.len()], values);
    }

    /// Adds a frame to the totals so many times.
    pub fn repeat(&mut self, frame: &[f32], times: usize) {
        let [sums, squares] = &mut self.totals;
        for ((sum, square), &value) in sums.iter_mut().zip(squares).zip(frame) {
            *sum += times as f64 * f64::from(value);
            *square += times as f64 * f64::from(value * value);
        }
    }

    /// Moves the recent sums into the totals.
    pub fn settle(&mut self) {
        for (totals, recent) in self.totals.iter_mut().zip(&mut self.recent) {
            totals.iter_mut().zip(recent).for_each(|(total, sum)| *total += f64::from(std::mem::take(sum)));
        }
    }

    pub fn mean_and_variance(&self, channel: usize, frames: usize) -> (f64, f64) {
        let [mean, square] = [0, 1].map(|moment| self.totals[moment][channel] / frames as f64);
        (mean, (square - mean * mean).max(0.0))
    }
}

/// As parameters, the slices are known not to overlap.
#[inline(always)]
fn count(sums: &mut [f32], squares: &mut [f32], values: &[f32]) {
    for ((sum, square), value) in sums.iter_mut().zip(squares).zip(values) {
        *sum += value;
        *square += value * value;
    }
}
