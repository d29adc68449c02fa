//! Plans of Fourier transforms. The planner is large, and is compiled again in each crate that names it.

use std::sync::Arc;

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

#[inline(never)]
pub fn forward(size: usize) -> Arc<dyn RealToComplex<f32>> {
    RealFftPlanner::new().plan_fft_forward(size)
}

#[inline(never)]
pub fn inverse(size: usize) -> Arc<dyn ComplexToReal<f32>> {
    RealFftPlanner::new().plan_fft_inverse(size)
}
