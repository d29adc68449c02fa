//! The innermost loop: as much of a product as the registers hold.
#![allow(unsafe_code)]

use std::slice;
use std::sync::LazyLock;

use super::factors::{ROWS, STRIP};

/// [`ROWS`] rows, by as many columns as its kernel is wide.
pub struct Tile {
    pub left: *const i16,
    pub left_stride: usize,
    pub left_scales: *const f32,
    pub right: *const [i16; 2],
    pub right_scales: *const f32,
    /// Half the depth.
    pub pairs: usize,
    /// A strip that will be needed soon. It is only prefetched.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    pub ahead: *const [i16; 2],
    pub out: *mut f32,
    pub out_stride: usize,
    pub add: bool,
}

/// One that this processor can run.
#[derive(Clone, Copy)]
pub struct Kernel {
    pub width: usize,
    function: unsafe fn(&Tile),
}

impl Kernel {
    /// From the slowest.
    pub fn all() -> Vec<Self> {
        let portable = Self { width: STRIP, function: portable };
        #[cfg(target_arch = "x86_64")]
        return [portable].into_iter().chain(x86::kernels()).collect();
        #[cfg(not(target_arch = "x86_64"))]
        vec![portable]
    }

    pub fn best() -> Self {
        static ALL: LazyLock<Vec<Kernel>> = LazyLock::new(Kernel::all);
        ALL[ALL.len() - 1]
    }

    /// # Safety
    /// The tile's pointers reach all its rows and columns.
    pub unsafe fn run(self, tile: &Tile) {
        // SAFETY: the caller's promise, and the processor has the kernel's instructions.
        unsafe { (self.function)(tile) }
    }
}

/// Written for a compiler to vectorise, two rows at a time.
unsafe fn portable(tile: &Tile) {
    // SAFETY: as for `Kernel::run`.
    unsafe {
        let lines = slice::from_raw_parts(tile.right.cast::<[[i16; 2]; STRIP]>(), tile.pairs);
        let pairs_of = |row: usize| slice::from_raw_parts(tile.left.add(row * tile.left_stride).cast(), tile.pairs);
        for first in (0..ROWS).step_by(2) {
            let (rows, mut sums): ([&[[i16; 2]]; 2], _) = ([pairs_of(first), pairs_of(first + 1)], [[0_i32; STRIP]; 2]);
            for (line, (upper, lower)) in lines.iter().zip(rows[0].iter().zip(rows[1])) {
                for (sums, [a, b]) in sums.iter_mut().zip([*upper, *lower]) {
                    for (sum, &[c, d]) in sums.iter_mut().zip(line) {
                        *sum = sum.wrapping_add(i32::from(a) * i32::from(c)).wrapping_add(i32::from(b) * i32::from(d));
                    }
                }
            }
            for (row, sums) in (first..).zip(sums) {
                for (column, sum) in sums.into_iter().enumerate() {
                    let value = sum as f32 * (*tile.left_scales.add(row) * *tile.right_scales.add(column));
                    let out = tile.out.add(row * tile.out_stride + column);
                    *out = if tile.add { value + *out } else { value };
                }
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::asm;
    use std::arch::x86_64::*;

    use super::{Kernel, ROWS, STRIP, Tile};
    use crate::dispatch::is_held_to_avx2;

    /// `$step` adds the products of two vectors of pairs to a vector of sums.
    macro_rules! kernel {
        ($features:literal, $vectors:literal of $lanes:literal, $step:expr, $operations:tt) => {
            kernel!(@ $features, $vectors, $lanes, $step, $operations)
        };
        (@ $features:literal, $vectors:literal, $lanes:literal, $step:expr,
         [$splat:ident, $convert:ident, $splat_float:ident, $multiply:ident, $add:ident]) => {{
            #[target_feature(enable = $features)]
            unsafe fn function(tile: &Tile) {
                let &Tile { left, left_stride, right, pairs, ahead, out, out_stride, .. } = tile;
                let mut sums = [[$splat(0); $vectors]; ROWS];
                // SAFETY: as for `Kernel::run`.
                unsafe {
                    for pair in 0..pairs {
                        let mut columns = [$splat(0); $vectors];
                        for (vector, columns) in columns.iter_mut().enumerate() {
                            let (strip, first) = (vector * $lanes / STRIP, vector * $lanes % STRIP);
                            *columns = std::ptr::read_unaligned(right.add((strip * pairs + pair) * STRIP + first).cast());
                        }
                        _mm_prefetch::<_MM_HINT_T1>(ahead.wrapping_add(pair * STRIP).cast());
                        for (row, sums) in sums.iter_mut().enumerate() {
                            let both = $splat(left.add(row * left_stride + 2 * pair).cast::<i32>().read_unaligned());
                            for (sum, columns) in sums.iter_mut().zip(columns) {
                                *sum = $step(*sum, both, columns);
                            }
                        }
                    }
                    for (row, sums) in sums.into_iter().enumerate() {
                        let of_row = $splat_float(*tile.left_scales.add(row));
                        for (vector, sum) in sums.into_iter().enumerate() {
                            let scales = std::ptr::read_unaligned(tile.right_scales.add(vector * $lanes).cast());
                            let value = $multiply($convert(sum), $multiply(of_row, scales));
                            let out = out.add(row * out_stride + vector * $lanes).cast();
                            let value = if tile.add { $add(value, std::ptr::read_unaligned(out)) } else { value };
                            std::ptr::write_unaligned(out, value);
                        }
                    }
                }
            }
            Kernel { width: $vectors * $lanes, function }
        }};
    }

    macro_rules! narrow {
        ($features:literal, $step:expr) => {
            kernel!($features, 2 of 8, $step, [_mm256_set1_epi32, _mm256_cvtepi32_ps, _mm256_set1_ps, _mm256_mul_ps, _mm256_add_ps])
        };
    }

    macro_rules! wide {
        ($features:literal, $step:expr) => {
            kernel!($features, 4 of 16, $step, [_mm512_set1_epi32, _mm512_cvtepi32_ps, _mm512_set1_ps, _mm512_mul_ps, _mm512_add_ps])
        };
    }

    /// The compiler would split the one instruction into two, or reorder the two until the sums leave their registers.
    macro_rules! step {
        ($vector:ty: $class:ident, $fused:literal) => {
            |mut sum: $vector, a: $vector, b: $vector| {
                asm!($fused, inout($class) sum, in($class) a, in($class) b, options(pure, nomem, nostack));
                sum
            }
        };
        ($vector:ty: $class:ident) => {
            |mut sum: $vector, a: $vector, b: $vector| {
                asm!(
                    "vpmaddwd {3}, {1}, {2}", "vpaddd {0}, {0}, {3}",
                    inout($class) sum, in($class) a, in($class) b, out($class) _, options(pure, nomem, nostack)
                );
                sum
            }
        };
    }

    pub fn kernels() -> impl Iterator<Item = Kernel> {
        let (has_avx2, may_exceed) = (is_x86_feature_detected!("avx2"), !is_held_to_avx2());
        let has_avx512 = may_exceed && is_x86_feature_detected!("avx512bw");
        let all = [
            (has_avx2, narrow!("avx2", step!(__m256i: ymm_reg))),
            (
                may_exceed && is_x86_feature_detected!("avxvnni"),
                narrow!("avxvnni", step!(__m256i: ymm_reg, "{{vex}} vpdpwssd {}, {}, {}")),
            ),
            (has_avx512, wide!("avx512bw", step!(__m512i: zmm_reg))),
            (
                has_avx512 && is_x86_feature_detected!("avx512vnni"),
                wide!("avx512vnni", step!(__m512i: zmm_reg, "vpdpwssd {}, {}, {}")),
            ),
        ];
        all.into_iter().filter_map(|(is_usable, kernel)| is_usable.then_some(kernel))
    }
}
