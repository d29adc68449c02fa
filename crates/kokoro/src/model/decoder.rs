//! From each frame's sound, pitch and energy to the features that the generator takes.

use mishear_base::error::Result;

use super::device::{Device, Pass, Shape};
use super::encoder::SOUND;
use super::layers::Residual;
use super::weights::Weights;

const FEATURES: usize = 512;
const WIDTH: usize = 1024;
/// The channels of the sounds that every block is given again.
const REMINDER: usize = 64;

pub struct Decoder<D: Device> {
    reminder: D::Convolution,
    first: Residual<D>,
    blocks: Vec<Residual<D>>,
}

impl<D: Device> Decoder<D> {
    pub fn load(weights: &Weights<D>) -> Result<Self> {
        let name = |layer: &str| format!("/decoder/decoder/{layer}");
        let block = |number| {
            let (outputs, doubles) = if number == 3 { (FEATURES, true) } else { (WIDTH, false) };
            Residual::load(weights, &name(&format!("decode.{number}")), [WIDTH + REMINDER + 2, outputs], doubles)
        };
        Ok(Self {
            reminder: weights.convolution(&name("asr_res/asr_res.0/Conv"), Shape::same(SOUND, REMINDER, 1))?,
            first: Residual::load(weights, &name("encode"), [SOUND + 2, WIDTH], false)?,
            blocks: (0..4).map(block).collect::<Result<_>>()?,
        })
    }

    /// `curves` has each frame's pitch and energy.
    pub fn apply(&self, pass: &Pass<D>, sounds: &D::Tensor, curves: &D::Tensor) -> Result<D::Tensor> {
        let reminder = pass.device.side_by_side(&pass.convolve(&self.reminder, sounds)?, curves)?;
        let first = self.first.apply(pass, &pass.device.side_by_side(sounds, curves)?)?;
        self.blocks
            .iter()
            .try_fold(first, |state, block| block.apply(pass, &pass.device.side_by_side(&state, &reminder)?))
    }
}
