//! The layers that several parts of the model are built of.

use std::f32::consts::FRAC_1_SQRT_2;

use mishear_base::error::Result;
use mishear_cuda::Buffer;

use super::convolution::{Convolution, Shape, Steps};
use super::pass::{Pass, THREADS, each_value, launch, warps};
use super::tensor::{Tensor, View};
use super::weights::Weights;
use crate::input::STYLE_WIDTH;

/// The half of a style that steers a layer.
pub const STYLE: usize = STYLE_WIDTH / 2;
/// That of the leaky ReLUs before the generator.
pub const SLOPE: f32 = 0.2;

/// Normalises each frame, and then applies a leaky ReLU, which at a slope of 1 does nothing.
pub fn layer_norm(pass: Pass, input: View, [gain, shift]: [View; 2], epsilon: f32, slope: f32) -> Result<Tensor> {
    let out = pass.tensor(input.rows(), input.columns())?;
    launch!(pass, c"layer_norm", warps(out.rows), out.view(), input, gain, shift, epsilon, slope)?;
    Ok(out)
}

/// A layer norm's gains and shifts.
pub struct Gains([Tensor; 2]);

impl Gains {
    pub fn load(file: &Weights, layer: &str, channels: usize) -> Result<Self> {
        let tensor = |index| file.tensor(&format!("{layer}/LayerNormalization"), index, &[channels]);
        Ok(Self([tensor(0)?, tensor(1)?]))
    }

    pub fn views(&self) -> [View<'_>; 2] {
        self.0.each_ref().map(Tensor::view)
    }
}

/// Adaptive instance normalisation: each channel is normalised over time, and then steered by the style.
pub struct AdaIn {
    weights: Tensor,
    bias: Tensor,
}

impl AdaIn {
    pub fn load(file: &Weights, layer: &str, channels: usize) -> Result<Self> {
        let node = format!("{layer}/fc/Gemm");
        Ok(Self {
            weights: file.tensor(&node, 0, &[2 * channels, STYLE])?,
            bias: file.tensor(&node, 1, &[2 * channels])?,
        })
    }

    /// Each channel's scale and shift, which the next layer applies as it reads.
    pub fn affine(&self, pass: Pass, input: View) -> Result<Tensor> {
        const STRETCH: usize = 64;
        let (stretches, channels) = (input.rows().div_ceil(STRETCH), input.columns());
        let (moments, out) = (Buffer::new(pass.stream, 16 * stretches * channels)?, pass.tensor(2, channels)?);
        let blocks = ([stretches, channels.div_ceil(THREADS)], THREADS);
        launch!(pass, c"moments", blocks, moments.address(), input, STRETCH as i32)?;
        let ([stretches, frames], weights) = ([stretches, input.rows()].map(|n| n as i32), self.weights.view());
        launch!(
            pass,
            c"styled_affine",
            warps(channels),
            out.view(),
            moments.address(),
            stretches,
            frames,
            pass.style,
            weights,
            self.bias.view()
        )?;
        Ok(out)
    }
}

/// An LSTM that runs both ways.
pub struct Lstm {
    /// What the inputs give to the gates, for all frames at once.
    gates: Convolution,
    recurrent: Buffer,
}

impl Lstm {
    const HIDDEN: usize = 256;
    const GATES: usize = 4 * Self::HIDDEN;

    pub fn load(file: &Weights, layer: &str, inputs: usize) -> Result<Self> {
        let (node, hidden, gates) = (format!("{layer}/LSTM"), Self::HIDDEN, Self::GATES);
        let (weights, recurrent) = (file.of(&node, 0, &[2, gates, inputs])?, file.of(&node, 1, &[2, gates, hidden])?);
        // Each direction has a bias for its input and one for its state.
        let biases = file.of(&node, 2, &[2, 2 * gates])?;
        let bias =
            Vec::from_iter(biases.chunks(2 * gates).flat_map(|both| (0..gates).map(|at| both[at] + both[gates + at])));
        let by_state = recurrent.chunks(gates * hidden).flat_map(|direction| {
            (0..hidden / 4).flat_map(move |four| direction.chunks(hidden).flat_map(move |gate| &gate[4 * four..][..4]))
        });
        let weight = |gate, input, _| weights[gate * inputs + input];
        Ok(Self {
            gates: Convolution::new(file, Shape::same(inputs, 2 * gates, 1), weight, &bias)?,
            recurrent: Buffer::of(file.stream, &Vec::from_iter(by_state.copied()))?,
        })
    }

    pub fn apply(&self, pass: Pass, input: View) -> Result<Tensor> {
        let (gates, out) = (self.gates.apply(pass, input)?, pass.tensor(input.rows(), 2 * Self::HIDDEN)?);
        launch!(pass, c"recur", ([2, 1], Self::GATES), out.view(), gates.view(), self.recurrent.address())?;
        Ok(out)
    }
}

/// Two convolutions, each after an [`AdaIn`], added to their input. It may double the frame rate.
pub struct Residual {
    norms: [AdaIn; 2],
    convolutions: [Convolution; 2],
    /// Where the number of channels changes.
    shortcut: Option<Convolution>,
    /// The weights and the bias that double the rate.
    doubler: Option<[Tensor; 2]>,
}

impl Residual {
    pub fn load(file: &Weights, layer: &str, [inputs, outputs]: [usize; 2], doubles: bool) -> Result<Self> {
        let norm = |number, channels| AdaIn::load(file, &format!("{layer}/norm{number}"), channels);
        let convolution = |number, inputs| {
            Convolution::load(file, &format!("{layer}/conv{number}/Conv"), Shape::same(inputs, outputs, 3))
        };
        let shortcut =
            || Convolution::with_bias(file, &format!("{layer}/conv1x1/Conv"), Shape::same(inputs, outputs, 1), &[]);
        let pool = format!("{layer}/pool/ConvTranspose");
        let doubler = || {
            Ok::<_, mishear_base::error::Error>([
                file.tensor(&pool, 0, &[inputs, 1, 3])?,
                file.tensor(&pool, 1, &[inputs])?,
            ])
        };
        Ok(Self {
            norms: [norm(1, inputs)?, norm(2, outputs)?],
            convolutions: [convolution(1, inputs)?, convolution(2, outputs)?],
            shortcut: (inputs != outputs).then(shortcut).transpose()?,
            doubler: doubles.then(doubler).transpose()?,
        })
    }

    pub fn apply(&self, pass: Pass, input: View) -> Result<Tensor> {
        let ([first, second], activated) = (&self.convolutions, Steps { slope: SLOPE, ..Steps::default() });
        let affine = self.norms[0].affine(pass, input)?;
        let between = if let Some([weights, bias]) = &self.doubler {
            let out = pass.tensor(2 * input.rows(), input.columns())?;
            launch!(
                pass,
                c"double_rate",
                each_value(out.view()),
                out.view(),
                input,
                affine.view(),
                SLOPE,
                weights.view(),
                bias.view()
            )?;
            first.apply(pass, out.view())?
        } else {
            first.apply_with(pass, input, Steps { affine: affine.view(), ..activated })?
        };
        let affine = self.norms[1].affine(pass, between.view())?;
        let shortcut = self.shortcut.as_ref().map(|shortcut| shortcut.apply(pass, input)).transpose()?;
        let (residual, residual_shift) = (shortcut.as_ref().map_or(input, Tensor::view), self.doubler.is_some().into());
        let steps = Steps { affine: affine.view(), residual, residual_shift, scale: FRAC_1_SQRT_2, ..activated };
        second.apply_with(pass, between.view(), steps)
    }
}
