//! Singles to halves, as keys and values are stored. ggml converts them one at a time.

use half::f16;
use half::slice::HalfFloatSliceExt;

/// So many halves fill a cache line.
const ROWS: usize = 32;

/// Writes each column of `singles` as a row of `out`. With one column, that is all of them in their order.
pub fn transpose(singles: &[f32], columns: usize, out: &mut [f16]) {
    if columns == 1 {
        return out.convert_from_f32_slice(singles);
    }
    let (rows, mut halves) = (singles.len() / columns, vec![f16::ZERO; ROWS * columns]);
    for (block, singles) in singles.chunks(ROWS * columns).enumerate() {
        let (halves, count) = (&mut halves[..singles.len()], singles.len() / columns);
        halves.convert_from_f32_slice(singles);
        for (column, out) in out.chunks_exact_mut(rows).enumerate() {
            for (out, row) in out[block * ROWS..][..count].iter_mut().zip(halves.chunks_exact(columns)) {
                *out = row[column];
            }
        }
    }
}
