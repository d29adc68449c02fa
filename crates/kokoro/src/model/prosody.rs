//! The pitch and the energy of each frame.

use mishear_base::error::Result;

use super::device::{Device, Pass, Shape};
use super::encoder::PROSODY;
use super::layers::Residual;
use super::weights::Weights;

pub struct Curves<D: Device> {
    shared: D::Lstm,
    curves: [Curve<D>; 2],
}

impl<D: Device> Curves<D> {
    pub fn load(weights: &Weights<D>) -> Result<Self> {
        Ok(Self {
            shared: weights.lstm("/encoder/shared", PROSODY)?,
            curves: [Curve::load(weights, "/encoder/F0")?, Curve::load(weights, "/encoder/N")?],
        })
    }

    /// From each frame's prosody to the pitch and the energy, at two rows to a frame.
    pub fn apply(&self, pass: &Pass<D>, prosody: &D::Tensor) -> Result<[D::Tensor; 2]> {
        let frames = pass.device.recur(&self.shared, prosody)?;
        Ok([self.curves[0].apply(pass, &frames)?, self.curves[1].apply(pass, &frames)?])
    }
}

struct Curve<D: Device> {
    blocks: [Residual<D>; 3],
    value: D::Convolution,
}

impl<D: Device> Curve<D> {
    fn load(weights: &Weights<D>, name: &str) -> Result<Self> {
        let block = |number, channels| Residual::load(weights, &format!("{name}.{number}"), channels, number == 1);
        Ok(Self {
            blocks: [block(0, [512, 512])?, block(1, [512, 256])?, block(2, [256, 256])?],
            value: weights.convolution(&format!("{name}_proj/Conv"), Shape::same(256, 1, 1))?,
        })
    }

    fn apply(&self, pass: &Pass<D>, frames: &D::Tensor) -> Result<D::Tensor> {
        let [first, rest @ ..] = &self.blocks;
        let state = rest.iter().try_fold(first.apply(pass, frames)?, |state, block| block.apply(pass, &state))?;
        pass.convolve(&self.value, &state)
    }
}
