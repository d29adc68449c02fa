//! A product, cut into tiles.
#![allow(unsafe_code)]

use std::ops::Range;

use super::factors::{COLUMNS, Left, ROWS, Right, STRIP};
use super::tile::{Kernel, Tile};

/// So many rows stay in the cache while the columns pass by.
const BLOCK: usize = 16 * ROWS;

/// `out = left × right`, or `out += left × right`.
pub struct Product<'a> {
    /// With the rows to take.
    pub left: (&'a Left, Range<usize>),
    /// With the columns to take, from a multiple of [`COLUMNS`].
    pub right: (&'a Right, Range<usize>),
    /// With the distance between its rows.
    pub out: (&'a mut [f32], usize),
    pub add: bool,
}

impl Product<'_> {
    pub fn run(self) {
        self.run_with(Kernel::best());
    }

    pub(super) fn run_with(self, kernel: Kernel) {
        let Self { left: (left, rows), right: (right, columns), out: (out, out_stride), add } = self;
        assert!(left.depth == right.depth && rows.end <= left.rows && columns.end <= right.columns);
        assert!(columns.start.is_multiple_of(COLUMNS) && columns.len() <= out_stride);
        assert!(rows.is_empty() || (rows.len() - 1) * out_stride + columns.len() <= out.len());
        let (pairs, width, left_stride) = (left.depth.div_ceil(2), kernel.width, left.stride());
        let mut edge = [[0.0; COLUMNS]; ROWS];
        for first in rows.clone().step_by(BLOCK) {
            let last = rows.end.min(first + BLOCK);
            let values = left.values[first * left_stride..(last + ROWS) * left_stride].as_ptr();
            let scales = left.scales[first..last + ROWS].as_ptr();
            for column in columns.clone().step_by(width) {
                let (panel, count) =
                    (right.pairs[column * pairs..][..width * pairs].as_ptr(), width.min(columns.end - column));
                let right_scales = right.scales[column..][..width].as_ptr();
                for (index, row) in (0..last - first).step_by(ROWS).enumerate() {
                    let (at, height) = (
                        (first + row - rows.start) * out_stride + column - columns.start,
                        ROWS.min(last - first - row),
                    );
                    let tile = Tile {
                        left: values.wrapping_add(row * left_stride),
                        left_stride,
                        left_scales: scales.wrapping_add(row),
                        right: panel,
                        right_scales,
                        pairs,
                        // Each of the first tiles fetches a strip of the next panel. The width is a power of two.
                        ahead: panel.wrapping_add((width + ((index * STRIP) & (width - 1))) * pairs),
                        out: out.as_mut_ptr().wrapping_add(at),
                        out_stride,
                        add,
                    };
                    if (height, count) == (ROWS, width) {
                        // SAFETY: the factors' pointers are into slices that hold every tile, and `out` was checked above.
                        unsafe { kernel.run(&tile) };
                        continue;
                    }
                    let out = &mut out[at..];
                    (0..height).for_each(|at| edge[at][..count].copy_from_slice(&out[at * out_stride..][..count]));
                    // SAFETY: as above, and `edge` holds the widest tile.
                    unsafe {
                        kernel.run(&Tile { out: edge.as_flattened_mut().as_mut_ptr(), out_stride: COLUMNS, ..tile })
                    };
                    (0..height).for_each(|at| out[at * out_stride..][..count].copy_from_slice(&edge[at][..count]));
                }
            }
        }
    }
}
