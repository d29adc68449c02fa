//! Filtering and convolution, each by one Fourier transform of the whole clip.

use mishear_base::error::{Error, Result};
use realfft::num_complex::Complex;

use crate::{RATE, fft};

/// Scales each frequency by `gain`, and delays none. `padding` keeps the clip's end from ringing into its start.
pub fn filter(samples: &[f32], padding: usize, gain: impl Fn(f64) -> f64) -> Result<Vec<f32>> {
    let size = (samples.len() + padding).next_power_of_two().max(2);
    let mut spectrum = forward(samples, size)?;
    (0..)
        .zip(&mut spectrum)
        .for_each(|(bin, value)| *value *= gain(f64::from(bin) * f64::from(RATE) / size as f64) as f32);
    inverse(spectrum, size, samples.len())
}

pub fn convolve(a: &[f32], b: &[f32]) -> Result<Vec<f32>> {
    let length = a.len() + b.len() - 1;
    let size = length.next_power_of_two().max(2);
    inverse(forward(a, size)?.into_iter().zip(forward(b, size)?).map(|(a, b)| a * b).collect(), size, length)
}

pub fn forward(samples: &[f32], size: usize) -> Result<Vec<Complex<f32>>> {
    let transform = fft::forward(size);
    let (mut input, mut spectrum) = (transform.make_input_vec(), transform.make_output_vec());
    input[..samples.len()].copy_from_slice(samples);
    transform.process(&mut input, &mut spectrum).map_err(|cause| Error::Take(cause.to_string()))?;
    Ok(spectrum)
}

fn inverse(mut spectrum: Vec<Complex<f32>>, size: usize, length: usize) -> Result<Vec<f32>> {
    let mut samples = vec![0.0; size];
    let transform = fft::inverse(size);
    transform.process(&mut spectrum, &mut samples).map_err(|cause| Error::Take(cause.to_string()))?;
    Ok(samples[..length].iter().map(|sample| sample / size as f32).collect())
}
