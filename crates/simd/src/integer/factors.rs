//! The two factors of a product, rounded and laid out as the tiles read them.

use rten_simd::Isa;

use crate::aligned::Aligned;
use crate::sums::dot;

/// A product is quickest for multiples of these.
pub const ROWS: usize = 6;
pub const COLUMNS: usize = 64;
/// The columns whose pairs of values fill a cache line.
pub(super) const STRIP: usize = 16;

/// Their product is below 2³¹, even when rounding has made each longer.
const LEFT_LENGTH: f32 = 32_700.0;
const RIGHT_LENGTH: f32 = 65_000.0;
/// Rounding adds at most half its root to a length.
const DEEPEST: usize = 16_384;

#[derive(Default)]
pub struct Left {
    pub(super) depth: usize,
    pub(super) rows: usize,
    pub(super) values: Aligned<i16>,
    pub(super) scales: Vec<f32>,
}

impl Left {
    /// Each row holds anything until it is set.
    pub fn reshape(&mut self, rows: usize, depth: usize) {
        assert!((1..=DEEPEST).contains(&depth));
        (self.rows, self.depth) = (rows, depth);
        // A tile that starts at the last row reads beyond it.
        let stride = self.stride();
        self.values.at_least((rows + ROWS) * stride);
        self.scales.resize(rows + ROWS, 0.0);
    }

    pub(super) fn stride(&self) -> usize {
        self.depth.next_multiple_of(2 * STRIP)
    }

    /// Sets these rows from `values`, which come with the distance between theirs.
    #[inline(always)]
    pub fn set_rows<I: Isa>(&mut self, isa: I, rows: impl Iterator<Item = usize> + Clone, values: (&[f32], usize)) {
        let (depth, stride, (values, distance)) = (self.depth, self.stride(), values);
        // In a loop of their own, no root or quotient holds up the next row.
        for (at, row) in rows.clone().enumerate() {
            self.scales[..self.rows][row] = LEFT_LENGTH / length(isa, &values[at * distance..][..depth]);
        }
        for (at, row) in rows.enumerate() {
            round(&values[at * distance..][..depth], self.scales[row], &mut self.values[row * stride..][..depth]);
            self.scales[row] = 1.0 / self.scales[row];
        }
    }
}

/// Strips of `STRIP` columns. A strip has each column's first two values, then each one's next two, and so on.
#[derive(Default)]
pub struct Right {
    pub(super) depth: usize,
    pub(super) columns: usize,
    pub(super) pairs: Aligned<[i16; 2]>,
    pub(super) scales: Vec<f32>,
    column: Vec<[i16; 2]>,
}

impl Right {
    /// Each column holds anything until it is set.
    pub fn reshape(&mut self, depth: usize, columns: usize) {
        assert!((1..=DEEPEST).contains(&depth));
        (self.depth, self.columns) = (depth, columns);
        self.pairs.at_least(columns.next_multiple_of(COLUMNS) * depth.div_ceil(2));
        self.scales.resize(columns.next_multiple_of(COLUMNS), 0.0);
        // The zero that ends an odd column cancels whatever ends a row.
        self.column = vec![[0; 2]; depth.div_ceil(2)];
    }

    #[inline(always)]
    pub fn set_column<I: Isa>(&mut self, isa: I, column: usize, values: &[f32]) {
        assert!(column < self.columns && values.len() == self.depth);
        // The bits of positive floats rise as they do.
        let largest = f32::from_bits(values.iter().fold(0, |largest, value| value.abs().to_bits().max(largest)));
        let factor = RIGHT_LENGTH / length(isa, values).max(largest * (RIGHT_LENGTH / LEFT_LENGTH));
        round(values, factor, self.column.as_flattened_mut());
        let strip = &mut self.pairs[column / STRIP * STRIP * self.column.len()..];
        for (line, pair) in strip.as_chunks_mut::<STRIP>().0.iter_mut().zip(&self.column) {
            line[column % STRIP] = *pair;
        }
        self.scales[column] = 1.0 / factor;
    }
}

/// It is never 0, and is NaN if a value is.
#[inline(always)]
fn length<I: Isa>(isa: I, values: &[f32]) -> f32 {
    (dot(isa, values, values) + 1e-30).sqrt()
}

#[inline(always)]
fn round(values: &[f32], factor: f32, out: &mut [i16]) {
    /// Adding this rounds to a whole number, and leaves it in the lowest bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    for (out, value) in out.iter_mut().zip(values) {
        *out = (value * factor + ROUNDER).to_bits() as i16;
    }
}
