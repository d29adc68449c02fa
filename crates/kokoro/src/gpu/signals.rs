//! The [`Signals`] around the generator, made on the card.

use mishear_base::error::{Error, Result};

use super::card::{Card, each_value, launch};
use super::tensor::Tensor;
use crate::model::device::Device;
use crate::model::signals::{
    EMPTY, FRAME, FREQUENCIES, HARMONICS, HOP, MARGIN, SPECTRUM, STRIDE, Signals, WINDOW, windowed_basis,
};

pub struct CardSignals {
    halvers: [[Tensor; 2]; 2],
    mix: [Tensor; 2],
    basis: Tensor,
    inverse_basis: Tensor,
    window_sum: Tensor,
}

impl CardSignals {
    pub fn new(card: &Card, signals: &Signals) -> Result<Self> {
        let pair = |[weights, bias]: &[Vec<f32>; 2], columns| {
            Ok::<_, Error>([card.tensor(weights, columns)?, card.tensor(bias, 1)?])
        };
        let basis = Vec::from_iter((0..FREQUENCIES * WINDOW).flat_map(|at| windowed_basis(at / WINDOW, at % WINDOW)));
        Ok(Self {
            halvers: [pair(&signals.halvers[0], 3)?, pair(&signals.halvers[1], 3)?],
            mix: pair(&signals.mix, 1)?,
            basis: card.tensor(&basis, 2 * WINDOW)?,
            inverse_basis: card.tensor(&signals.inverse_basis, WINDOW)?,
            window_sum: card.tensor(&signals.window_sum, WINDOW)?,
        })
    }

    /// As [`Signals::halved`]. Each curve is in its first column.
    pub fn halved(&self, card: &Card, curves: [&Tensor; 2]) -> Result<Tensor> {
        let both = card.blank(curves[0].rows() / 2, 2)?;
        for (column, (curve, [weights, bias])) in curves.iter().zip(&self.halvers).enumerate() {
            let out = both.only_columns(column..column + 1);
            launch!(card, c"halve_rate", each_value(&out), out.view, curve.view, weights.view, bias.view)?;
        }
        Ok(both)
    }

    /// As [`Signals::harmonics`].
    pub fn harmonics(&self, card: &Card, pitch: &Tensor) -> Result<[Tensor; 2]> {
        let (phases, samples) = (card.blank(pitch.rows(), HARMONICS)?, card.blank(FRAME * pitch.rows(), 1)?);
        launch!(card, c"phases", ([1, 1], HARMONICS), phases.view, pitch.view)?;
        let [weights, bias] = &self.mix;
        launch!(card, c"excite", each_value(&samples), samples.view, pitch.view, phases.view, weights.view, bias.view)?;
        let out = card.blank(samples.rows() / HOP + 1 + 2 * MARGIN, SPECTRUM)?;
        let threads = each_value(&out.only_columns(0..FREQUENCIES));
        launch!(card, c"analyse", threads, out.view, samples.view, self.basis.view, EMPTY, MARGIN as i32)?;
        Ok([out.in_rows_of(STRIDE * SPECTRUM), out.only_rows(MARGIN..out.rows() - MARGIN)])
    }

    /// As [`Signals::samples`].
    pub fn samples(&self, card: &Card, spectrum: &Tensor) -> Result<Vec<f32>> {
        let (out, basis) = (card.blank((spectrum.rows() - 1) * HOP, 1)?, self.inverse_basis.view);
        launch!(card, c"synthesise", each_value(&out), out.view, spectrum.view, basis, self.window_sum.view)?;
        out.values()
    }
}
