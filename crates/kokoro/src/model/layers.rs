//! The layers that several parts of the model are built of.

use std::f32::consts::FRAC_1_SQRT_2;

use mishear_base::error::{Error, Result};

use super::device::{Device, Pass, STYLE, Shape, Steps};
use super::weights::Weights;

/// That of the leaky ReLUs before the generator.
pub const SLOPE: f32 = 0.2;

/// Adaptive instance normalisation: each channel is normalised over time, and then steered by the style.
pub struct AdaIn<D: Device>([D::Tensor; 2]);

impl<D: Device> AdaIn<D> {
    pub fn load(weights: &Weights<D>, layer: &str, channels: usize) -> Result<Self> {
        let node = format!("{layer}/fc/Gemm");
        Ok(Self([weights.tensor(&node, 0, &[2 * channels, STYLE])?, weights.tensor(&node, 1, &[2 * channels])?]))
    }

    /// Each channel's scale and shift, which the next layer applies as it reads.
    pub fn affine(&self, pass: &Pass<D>, input: &D::Tensor) -> Result<D::Tensor> {
        pass.device.affine(input, pass.style, &self.0)
    }
}

/// Two convolutions, each after an [`AdaIn`], added to their input. It may double the frame rate.
pub struct Residual<D: Device> {
    norms: [AdaIn<D>; 2],
    convolutions: [D::Convolution; 2],
    /// Where the number of channels changes.
    shortcut: Option<D::Convolution>,
    /// The weights and the bias that double the rate.
    doubler: Option<[D::Tensor; 2]>,
}

impl<D: Device> Residual<D> {
    pub fn load(weights: &Weights<D>, layer: &str, [inputs, outputs]: [usize; 2], doubles: bool) -> Result<Self> {
        let norm = |number, channels| AdaIn::load(weights, &format!("{layer}/norm{number}"), channels);
        let convolution = |number, inputs| {
            weights.convolution(&format!("{layer}/conv{number}/Conv"), Shape::same(inputs, outputs, 3))
        };
        let shortcut = || weights.with_bias(&format!("{layer}/conv1x1/Conv"), Shape::same(inputs, outputs, 1), &[]);
        let pool = format!("{layer}/pool/ConvTranspose");
        let doubler =
            || Ok::<_, Error>([weights.tensor(&pool, 0, &[inputs, 1, 3])?, weights.tensor(&pool, 1, &[inputs])?]);
        Ok(Self {
            norms: [norm(1, inputs)?, norm(2, outputs)?],
            convolutions: [convolution(1, inputs)?, convolution(2, outputs)?],
            shortcut: (inputs != outputs).then(shortcut).transpose()?,
            doubler: doubles.then(doubler).transpose()?,
        })
    }

    pub fn apply(&self, pass: &Pass<D>, input: &D::Tensor) -> Result<D::Tensor> {
        let ([first, second], device) = (&self.convolutions, pass.device);
        let activated = |affine| Steps { affine: Some(affine), slope: SLOPE, ..Steps::default() };
        let affine = self.norms[0].affine(pass, input)?;
        let between = match &self.doubler {
            Some(doubler) => pass.convolve(first, &device.double_rate(input, &affine, SLOPE, doubler)?)?,
            None => device.convolve(first, input, activated(&affine))?,
        };
        let affine = self.norms[1].affine(pass, &between)?;
        let shortcut = self.shortcut.as_ref().map(|shortcut| pass.convolve(shortcut, input)).transpose()?;
        let residual = Some(shortcut.as_ref().unwrap_or(input));
        device.convolve(second, &between, Steps { residual, scale: FRAC_1_SQRT_2, ..activated(&affine) })
    }
}
