//! The generator's two ends: the spectrum of the pitch's harmonics, and the samples of its own spectrum.

use mishear_base::error::Result;

use super::pass::{Pass, each_value, launch};
use super::tensor::{Tensor, View};
use super::weights::Weights;
use crate::harmonics::{EMPTY, FREQUENCIES, HOP, WINDOW, windowed_basis};
use crate::vocoder::{FOLDED as NODES, PARAMETERS, SPECTRUM};

/// The silent frames at each end of the harmonics' spectrum. They are the padding of the first stage's convolution.
pub const MARGIN: usize = 3;
const HARMONICS: usize = 9;
/// The samples to a row of the pitch.
const FRAME: usize = 300;

pub struct Spectra {
    /// The weight of each harmonic, and their bias.
    mix: [Tensor; 2],
    basis: Tensor,
    inverse_basis: Tensor,
    window_sum: Tensor,
}

impl Spectra {
    pub fn load(file: &Weights) -> Result<Self> {
        let mix = |node, shape| file.tensor(&format!("{NODES}m_source/l_linear/{node}"), 0, shape);
        let by_window = |values: &[f32]| Tensor::of(file.stream, values, WINDOW);
        let inverse = |name, shape| by_window(&file.named(&format!("{PARAMETERS}stft.istft.stft.{name}"), shape)?);
        let basis = Vec::from_iter((0..FREQUENCIES * WINDOW).flat_map(|at| windowed_basis(at / WINDOW, at % WINDOW)));
        Ok(Self {
            mix: [mix("MatMul", &[HARMONICS, 1])?, mix("Add", &[1])?],
            basis: Tensor::of(file.stream, &basis, 2 * WINDOW)?,
            inverse_basis: inverse("inverse_basis", &[SPECTRUM, 1, WINDOW])?,
            window_sum: inverse("window_sum", &[WINDOW])?,
        })
    }

    pub fn of_harmonics(&self, pass: Pass, pitch: View) -> Result<Tensor> {
        let (phases, samples) = (pass.tensor(pitch.rows(), HARMONICS)?, pass.tensor(FRAME * pitch.rows(), 1)?);
        launch!(pass, c"phases", ([1, 1], HARMONICS), phases.view(), pitch)?;
        let [weights, bias] = self.mix.each_ref().map(Tensor::view);
        launch!(pass, c"excite", each_value(samples.view()), samples.view(), pitch, phases.view(), weights, bias)?;
        let out = pass.tensor(samples.rows / HOP as usize + 1 + 2 * MARGIN, SPECTRUM)?;
        let threads = each_value(out.view().only_columns(0..FREQUENCIES));
        launch!(pass, c"analyse", threads, out.view(), samples.view(), self.basis.view(), EMPTY, MARGIN as i32)?;
        Ok(out)
    }

    pub fn samples(&self, pass: Pass, spectrum: View) -> Result<Tensor> {
        let out = pass.tensor((spectrum.rows() - 1) * HOP as usize, 1)?;
        let [basis, window_sum] = [&self.inverse_basis, &self.window_sum].map(Tensor::view);
        launch!(pass, c"synthesise", each_value(out.view()), out.view(), spectrum, basis, window_sum)?;
        Ok(out)
    }
}
