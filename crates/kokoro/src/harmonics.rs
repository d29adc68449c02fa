//! The spectrum of the pitch's harmonics, which steers the vocoder. The ONNX file leaves two kinds of its phases to
//! rounding, so that each runtime would speak otherwise. All our engines settle them in the same way.
//!
//! - The first and last frequencies have no imaginary part. Where such a value is negative its phase is π, as in
//!   PyTorch, where Kokoro was trained. With −π the speech is distorted, and a fifth quieter.
//! - Between voiced sounds most frequencies hold nothing but rounding errors. Their phase is 0.

use std::f32::consts::{FRAC_PI_2, PI};
use std::f64::consts::TAU;

use super::onnx_file::Graph;

pub const WINDOW: usize = 20;
pub const HOP: i64 = 5;
pub const FREQUENCIES: usize = WINDOW / 2 + 1;
/// A magnitude below this is a rounding error.
pub const EMPTY: f32 = 1e-6;

fn is_real(frequency: usize) -> bool {
    frequency.is_multiple_of(WINDOW / 2)
}

/// Corrects what the file's own nodes gave: each frequency's magnitudes, and then each one's phases.
pub fn correct_phases(spectrum: &mut [f32]) {
    let frames = spectrum.len() / (2 * FREQUENCIES);
    let (magnitudes, phases) = spectrum.split_at_mut(FREQUENCIES * frames);
    for (at, (&mut magnitude, phase)) in magnitudes.iter_mut().zip(phases).enumerate() {
        if magnitude < EMPTY {
            *phase = 0.0;
        } else if is_real(at / frames) && phase.abs() > FRAC_PI_2 {
            *phase = PI;
        }
    }
}

/// Changes the graph to give what [`correct_phases`] gives. Its STFT becomes two convolutions, which a GPU can run.
pub fn correct_graph(graph: &mut Graph) -> Result<(), String> {
    let value = |node: &str| format!("/decoder/decoder/generator/{node}_output_0");
    let [samples, real, imaginary, magnitude, upper_half, phase] =
        ["Pad", "Gather_4", "Gather_5", "Sqrt", "Greater", "Where_1"].map(value);
    graph.remove(&value("STFT"))?;
    graph.remove(&value("Transpose_3"))?;
    for (part, name) in [real, imaginary].iter().enumerate() {
        let basis = (0..FREQUENCIES * WINDOW).map(|at| windowed_basis(at / WINDOW, at % WINDOW)[part]);
        let weights = graph.floats(&[FREQUENCIES as i64, 1, WINDOW as i64], basis.collect());
        graph.remove(name)?;
        let convolution = graph.add("Conv", &[&samples, &weights]);
        convolution.with_list("kernel_shape", &[WINDOW as i64]).with_list("strides", &[HOP]).named(name);
    }

    let mut comparison = graph.remove(&upper_half)?;
    comparison.operator = "GreaterOrEqual".into();
    let mut any_phase = graph.remove(&phase)?;
    any_phase.named("any_phase");
    graph.nodes.extend([comparison, any_phase]);
    let [empty, no_phase] = [EMPTY, 0.0].map(|number| graph.floats(&[], vec![number]));
    let is_empty = graph.add("Less", &[&magnitude, &empty]).output();
    graph.add("Where", &[&is_empty, &no_phase, "any_phase"]).named(&phase);
    Ok(())
}

/// The real and the imaginary weight of a sample, under a Hann window.
pub fn windowed_basis(frequency: usize, sample: usize) -> [f32; 2] {
    let angle = TAU * sample as f64 / WINDOW as f64;
    let (window, (sin, cos)) = (0.5 - 0.5 * angle.cos(), (angle * frequency as f64).sin_cos());
    [cos, if is_real(frequency) { 0.0 } else { -sin }].map(|weight| (window * weight) as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_negative_real_value_has_the_phase_pi_and_an_empty_one_has_none() {
        let mut spectrum = [[0.3, 1e-8]; FREQUENCIES].concat();
        spectrum.extend([[-PI, f32::NAN]; FREQUENCIES].concat());
        correct_phases(&mut spectrum);
        let mut phases = [[-PI, 0.0]; FREQUENCIES];
        (phases[0][0], phases[10][0]) = (PI, PI);
        assert_eq!(spectrum[2 * FREQUENCIES..], phases.concat());
    }
}
