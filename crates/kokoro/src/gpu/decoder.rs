//! From each frame's sound, pitch and energy to the features that the generator takes.

use mishear_base::error::{Error, Result};

use super::convolution::{Convolution, Shape};
use super::layers::Residual;
use super::pass::{Pass, each_value, launch};
use super::phonemes::ENCODED;
use super::tensor::{Tensor, View};
use super::weights::Weights;
use crate::vocoder::FEATURES;

const WIDTH: usize = 1024;
/// The channels of the sounds that every block is given again.
const REMINDER: usize = 64;

pub struct Decoder {
    /// For the pitch and the energy: the weights and the bias that halve its rate.
    halvers: [[Tensor; 2]; 2],
    reminder: Convolution,
    first: Residual,
    blocks: Vec<Residual>,
}

impl Decoder {
    pub fn load(file: &Weights) -> Result<Self> {
        let name = |layer: &str| format!("/decoder/decoder/{layer}");
        let halver =
            |node| Ok::<_, Error>([file.tensor(&name(node), 0, &[1, 1, 3])?, file.tensor(&name(node), 1, &[1])?]);
        let block = |number| {
            let (outputs, doubles) = if number == 3 { (FEATURES, true) } else { (WIDTH, false) };
            Residual::load(file, &name(&format!("decode.{number}")), [WIDTH + REMINDER + 2, outputs], doubles)
        };
        Ok(Self {
            halvers: [halver("F0_conv/Conv")?, halver("N_conv/Conv")?],
            reminder: Convolution::load(file, &name("asr_res/asr_res.0/Conv"), Shape::same(ENCODED, REMINDER, 1))?,
            first: Residual::load(file, &name("encode"), [ENCODED + 2, WIDTH], false)?,
            blocks: (0..4).map(block).collect::<Result<_>>()?,
        })
    }

    pub fn apply(&self, pass: Pass, sounds: View, curves: &[Tensor; 2]) -> Result<Tensor> {
        let both = pass.tensor(sounds.rows(), 2)?;
        for (column, (curve, [weights, bias])) in curves.iter().zip(&self.halvers).enumerate() {
            let out = both.view().only_columns(column..column + 1);
            launch!(pass, c"halve_rate", each_value(out), out, curve.view(), weights.view(), bias.view())?;
        }
        let reminder = pass.side_by_side(&[self.reminder.apply(pass, sounds)?.view(), both.view()])?;
        let first = self.first.apply(pass, pass.side_by_side(&[sounds, both.view()])?.view())?;
        self.blocks.iter().try_fold(first, |state, block| {
            block.apply(pass, pass.side_by_side(&[state.view(), reminder.view()])?.view())
        })
    }
}
