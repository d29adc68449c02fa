//! What the kernels read, and the memory that they work in.

use std::ops::Range;

use mishear_simd::Aligned;
use mishear_simd::integer::{Left, Right};
use rten_simd::ops::{BitOps, Extend};
use rten_simd::{Isa, f16};

/// Values that are stored in blocks.
pub trait Quantised: Sync {
    /// Fills `out` with whole blocks, from the one that starts with value number `first`.
    fn expand(&self, first: usize, out: &mut [f32]);
}

#[derive(Clone, Copy)]
pub enum Values<'a> {
    Single(&'a [f32]),
    Half(&'a [f16]),
    Quantised(&'a dyn Quantised),
}

/// Matrices of one shape: one for each attention head, or just one.
#[derive(Clone, Copy)]
pub struct Matrices<'a> {
    pub values: Values<'a>,
    pub heads: usize,
    pub rows: usize,
    pub columns: usize,
    /// These three are in values.
    pub first: usize,
    pub head_stride: usize,
    pub row_stride: usize,
}

impl Matrices<'_> {
    #[inline(always)]
    pub fn start(&self, head: usize, row: usize) -> usize {
        self.first + head * self.head_stride + row * self.row_stride
    }

    pub fn only_heads(self, heads: &Range<usize>) -> Self {
        Self { first: self.start(heads.start, 0), heads: heads.len(), ..self }
    }

    pub fn only_rows(self, rows: &Range<usize>) -> Self {
        Self { first: self.start(0, rows.start), rows: rows.len(), ..self }
    }

    /// Fills `out` from a row, beginning at `column`.
    #[inline(always)]
    pub fn read<I: Isa>(&self, isa: I, [head, row, column]: [usize; 3], out: &mut [f32]) {
        let first = self.start(head, row) + column;
        match self.values {
            Values::Single(values) => out.copy_from_slice(&values[first..][..out.len()]),
            Values::Half(values) => widen(isa, &values[first..][..out.len()], out),
            Values::Quantised(values) => values.expand(first, out),
        }
    }
}

#[inline(always)]
fn widen<I: Isa>(isa: I, values: &[f16], out: &mut [f32]) {
    let (ops, halves) = (isa.f32(), isa.f16());
    let mut at = 0;
    while at + halves.len() <= values.len() {
        let vector = halves.load(&values[at..]);
        ops.store(halves.extend_low(vector), &mut out[at..]);
        ops.store(halves.extend_high(vector), &mut out[at + ops.len()..]);
        at += halves.len();
    }
    for (out, value) in out[at..].iter_mut().zip(&values[at..]) {
        *out = value.to_f32();
    }
}

/// The values in a cache line.
const LINE: usize = 16;

/// Working memory that is kept from one operation to the next.
#[derive(Default)]
pub struct Scratch {
    pub singles: Aligned<f32>,
    pub left: Left,
    pub rights: Vec<Right>,
}

impl Scratch {
    /// Slices that each start on a cache line, and hold whatever was left there.
    pub fn cut<const N: usize>(singles: &mut Aligned<f32>, lengths: [usize; N]) -> [&mut [f32]; N] {
        let mut rest = singles.at_least(lengths.iter().map(|length| length.next_multiple_of(LINE)).sum());
        lengths.map(|length| {
            let (slice, after) = std::mem::take(&mut rest).split_at_mut(length.next_multiple_of(LINE));
            rest = after;
            &mut slice[..length]
        })
    }
}
