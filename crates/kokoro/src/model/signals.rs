//! The signals at the two ends of the generator: the spectrum of the pitch's harmonics, and the samples of its own.
//!
//! The ONNX file leaves two kinds of the harmonics' phases to rounding, so that each runtime would speak otherwise. All
//! our engines settle them in the same way.
//!
//! - The first and last frequencies have no imaginary part. Where such a value is negative its phase is π, as in
//!   PyTorch, where Kokoro was trained. With −π the speech is distorted, and a fifth quieter.
//! - Between voiced sounds most frequencies hold nothing but rounding errors. Their phase is 0.

use std::array;
use std::f32::consts::PI;
use std::f64::consts::TAU;

use mishear_base::error::{Error, Result};
use mishear_simd::with_isa;
use rten_simd::SimdUnaryOp;
use rten_vecmath::{Cos, Exp, Sin, Tanh};

use super::weights::File;

/// What the names of the generator's nodes and of its own constants start with.
pub const NODES: &str = "/decoder/decoder/generator/";
pub const PARAMETERS: &str = "decoder.decoder.generator.";

pub const WINDOW: usize = 20;
pub const HOP: usize = 5;
pub const FREQUENCIES: usize = WINDOW / 2 + 1;
/// The magnitudes, and then the phases.
pub const SPECTRUM: usize = 2 * FREQUENCIES;
/// A magnitude below this is a rounding error.
pub const EMPTY: f32 = 1e-6;
pub const HARMONICS: usize = 9;
/// The samples to a row of the pitch.
pub const FRAME: usize = 300;
/// The harmonics' frames to one frame of the generator's first stage, and the silent ones that it has at each end.
pub const STRIDE: usize = 6;
pub const MARGIN: usize = STRIDE / 2;

pub struct Signals {
    /// For the pitch and the energy: the three taps and the bias that halve its rate.
    pub halvers: [[Vec<f32>; 2]; 2],
    /// The weight of each harmonic, and their bias.
    pub mix: [Vec<f32>; 2],
    /// A window of samples for each value of a spectrum.
    pub inverse_basis: Vec<f32>,
    pub window_sum: Vec<f32>,
}

impl Signals {
    pub fn load(file: &File) -> Result<Self> {
        let halver = |name| {
            let node = format!("/decoder/decoder/{name}_conv/Conv");
            Ok::<_, Error>([file.of(&node, 0, &[1, 1, 3])?, file.of(&node, 1, &[1])?])
        };
        let mix = |node, shape| file.of(&format!("{NODES}m_source/l_linear/{node}"), 0, shape);
        let inverse = |name, shape| file.named(&format!("{PARAMETERS}stft.istft.stft.{name}"), shape);
        Ok(Self {
            halvers: [halver("F0")?, halver("N")?],
            mix: [mix("MatMul", &[HARMONICS, 1])?, mix("Add", &[1])?],
            inverse_basis: inverse("inverse_basis", &[SPECTRUM, 1, WINDOW])?,
            window_sum: inverse("window_sum", &[WINDOW])?,
        })
    }

    /// The pitch and the energy side by side, at one row to a frame.
    pub fn halved(&self, curves: [&[f32]; 2]) -> Vec<f32> {
        let value = |at: usize| {
            let (row, curve, [taps, bias]) = (at / 2 * 2, curves[at % 2], &self.halvers[at % 2]);
            let before = row.checked_sub(1).map_or(0.0, |before| curve[before]);
            before * taps[0] + curve[row] * taps[1] + curve[row + 1] * taps[2] + bias[0]
        };
        (0..curves[0].len()).map(value).collect()
    }

    /// Their spectrum for each stage of the generator. The first has its margins, and [`STRIDE`] frames to a row.
    pub fn harmonics(&self, pitch: &[f32]) -> [Vec<f32>; 2] {
        let samples = self.excitation(pitch);
        let (start, end) = (&samples[1..=WINDOW / 2], &samples[samples.len() - 1 - WINDOW / 2..samples.len() - 1]);
        let mirrored = Vec::from_iter(start.iter().rev().chain(&samples).chain(end.iter().rev()).copied());
        let basis: [[f32; SPECTRUM]; WINDOW] =
            array::from_fn(|sample| array::from_fn(|at| windowed_basis(at % FREQUENCIES, sample)[at / FREQUENCIES]));
        let frame = |window: &[f32]| {
            let mut frame = combine(window, &basis);
            for at in 0..FREQUENCIES {
                let (real, imaginary) = (frame[at], frame[FREQUENCIES + at]);
                frame[at] = (real * real + imaginary * imaginary).sqrt();
                // Adding zero turns a negative one into a positive one.
                frame[FREQUENCIES + at] = if frame[at] < EMPTY { 0.0 } else { (imaginary + 0.0).atan2(real) };
            }
            frame
        };
        let spectrum = Vec::from_iter(mirrored.windows(WINDOW).step_by(HOP).map(frame)).into_flattened();
        let mut strided = [&[0.0; MARGIN * SPECTRUM], &*spectrum, &[0.0; MARGIN * SPECTRUM]].concat();
        strided.truncate(strided.len() / (STRIDE * SPECTRUM) * (STRIDE * SPECTRUM));
        [strided, spectrum]
    }

    /// The harmonics, mixed into one signal. Phases grow large, so each step is rounded as in the ONNX graph.
    fn excitation(&self, pitch: &[f32]) -> Vec<f32> {
        const VOICED_HERTZ: f32 = 10.0;
        let (mut samples, mut sines) = (vec![0.0; FRAME * pitch.len()], [0.0; FRAME]);
        for (harmonic, weight) in (1_u8..).zip(&self.mix[0]) {
            let advance = |turns: &mut f32, hertz: &f32| {
                let step = hertz * f32::from(harmonic) / crate::input::RATE as f32;
                *turns += step - step.floor();
                Some(*turns * 2.0 * PI * FRAME as f32)
            };
            let phases = Vec::from_iter(pitch.iter().scan(0.0, advance));
            for (row, out) in samples.chunks_mut(FRAME).enumerate().filter(|(row, _)| pitch[*row] > VOICED_HERTZ) {
                let (last, near) =
                    (phases.len() - 1, |step| phases[row.saturating_add_signed(step).min(phases.len() - 1)]);
                let ([before, own, after], first) = ([-1, 0, 1].map(near), (row * FRAME) as i32);
                with_isa!(|_| {
                    for (sample, sine) in (first..).zip(&mut sines) {
                        let at = ((sample as f32 + 0.5) / FRAME as f32 - 0.5).clamp(0.0, last as f32);
                        let (share, (from, to)) =
                            (at - at.floor(), if at < row as f32 { (before, own) } else { (own, after) });
                        let turns = f64::from(from * (1.0 - share) + to * share) * (1.0 / TAU);
                        *sine = ((turns - turns.round_ties_even()) * TAU) as f32;
                    }
                });
                Sin::new().map_mut(&mut sines);
                out.iter_mut().zip(sines).for_each(|(out, sine)| *out += sine * 0.1 * weight);
            }
        }
        samples.iter_mut().for_each(|sample| *sample += self.mix[1][0]);
        Tanh {}.map_mut(&mut samples);
        samples
    }

    /// The inverse transform. As in the ONNX graph, only the first window's samples are divided by `window_sum`.
    pub fn samples(&self, spectrum: &[f32]) -> Vec<f32> {
        let frames = spectrum.as_chunks::<FREQUENCIES>().0;
        let [mut magnitudes, mut sines] =
            [0, 1].map(|half| Vec::from_iter(frames[half..].iter().step_by(2).copied()).into_flattened());
        Exp {}.map_mut(&mut magnitudes);
        Sin::new().map_mut(&mut sines);
        let mut cosines = sines.clone();
        Cos::new().map_mut(&mut cosines);
        Sin::new().map_mut(&mut sines);

        let (count, basis) = (frames.len() / 2, self.inverse_basis.as_chunks::<WINDOW>().0);
        let mut samples = vec![0.0; (count - 1) * HOP + WINDOW];
        for frame in 0..count {
            let part =
                |parts: &[f32], at: usize| magnitudes[frame * FREQUENCIES + at] * parts[frame * FREQUENCIES + at];
            let parts: [_; 2] =
                [&cosines, &sines].map(|parts| array::from_fn::<_, FREQUENCIES, _>(|at| part(parts, at)));
            let window = combine(parts.as_flattened(), basis);
            samples[frame * HOP..].iter_mut().zip(window).for_each(|(sample, value)| *sample += value);
        }
        samples.iter_mut().zip(&self.window_sum).for_each(|(sample, sum)| *sample /= sum);
        samples[WINDOW / 2..samples.len() - WINDOW / 2].iter().map(|sample| sample * (WINDOW / HOP) as f32).collect()
    }
}

/// The sum of the rows, each times its factor.
fn combine<const N: usize>(factors: &[f32], rows: &[[f32; N]]) -> [f32; N] {
    factors.iter().zip(rows).fold([0.0; N], |sums, (factor, row)| array::from_fn(|at| sums[at] + factor * row[at]))
}

/// The real and the imaginary weight of a sample, under a Hann window.
pub fn windowed_basis(frequency: usize, sample: usize) -> [f32; 2] {
    let angle = TAU * sample as f64 / WINDOW as f64;
    let (window, (sin, cos)) = (0.5 - 0.5 * angle.cos(), (angle * frequency as f64).sin_cos());
    [cos, if frequency.is_multiple_of(WINDOW / 2) { 0.0 } else { -sin }].map(|weight| (window * weight) as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_negative_real_value_has_the_phase_pi_and_an_empty_one_has_none() {
        let mix = [vec![1.0; HARMONICS], vec![-0.01]];
        let signals = Signals { halvers: Default::default(), mix, inverse_basis: Vec::new(), window_sum: Vec::new() };
        let [_, unvoiced] = signals.harmonics(&[0.0, 0.0]);
        let phases = &unvoiced[FREQUENCIES..SPECTRUM];
        assert!(phases[0] == PI && phases[2..] == [0.0; FREQUENCIES - 2], "{phases:?}");
    }
}
