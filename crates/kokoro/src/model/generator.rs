//! From the decoder's features and the pitch's harmonics to the spectrum of the speech.

use mishear_base::error::{Error, Result};

use super::device::{Device, Pass, Shape, Steps};
use super::layers::AdaIn;
use super::signals::{NODES, PARAMETERS, SPECTRUM, STRIDE};
use super::weights::Weights;

pub struct Generator<D: Device> {
    stages: [Stage<D>; 2],
    post: D::Convolution,
}

/// Raises the frame rate, adds the harmonics, and averages three blocks.
struct Stage<D: Device> {
    upsampler: D::Convolution,
    harmonics: (D::Convolution, Block<D>),
    blocks: Vec<Block<D>>,
}

/// Three pairs of layers, each pair added to its input.
struct Block<D: Device>(Vec<[Layer<D>; 2]>);

struct Layer<D: Device> {
    norm: AdaIn<D>,
    alpha: D::Tensor,
    convolution: D::Convolution,
}

impl<D: Device> Generator<D> {
    pub fn load(weights: &Weights<D>) -> Result<Self> {
        // A stride is a plain convolution over frames that stand side by side.
        let (node, file) = (format!("{NODES}noise_convs.0/Conv"), weights.file);
        let (all, bias) = (file.of(&node, 0, &[256, SPECTRUM, 2 * STRIDE])?, file.of(&node, 1, &[256])?);
        let weight =
            |output, input, tap| all[((output * SPECTRUM + input % SPECTRUM) * 2 + tap) * STRIDE + input / SPECTRUM];
        let shape = Shape { padding: 0, ..Shape::same(STRIDE * SPECTRUM, 256, 2) };
        let strided = weights.device.convolution(shape, weight, &bias)?;
        let plain = weights.convolution(&format!("{NODES}noise_convs.1/Conv"), Shape::same(SPECTRUM, 128, 1))?;
        Ok(Self {
            stages: [
                Stage::load(weights, 0, 256, 10, (strided, 7))?,
                Stage::load(weights, 1, 128, STRIDE, (plain, 11))?,
            ],
            post: weights.convolution(&format!("{NODES}conv_post/Conv"), Shape::same(128, SPECTRUM, 7))?,
        })
    }

    /// `harmonics` are as [`Signals::harmonics`](super::signals::Signals::harmonics) gives them.
    pub fn apply(&self, pass: &Pass<D>, features: &D::Tensor, harmonics: &[D::Tensor; 2]) -> Result<D::Tensor> {
        let [first, second] = &self.stages;
        let signal = second.apply(pass, &first.apply(pass, features, &harmonics[0])?, &harmonics[1])?;
        pass.device.convolve(&self.post, &signal, Steps { slope: 0.01, ..Steps::default() })
    }
}

impl<D: Device> Stage<D> {
    fn load(
        weights: &Weights<D>,
        index: usize,
        channels: usize,
        factor: usize,
        (harmonics, taps): (D::Convolution, usize),
    ) -> Result<Self> {
        // Each pair of frames gives `factor` frames side by side. The earlier meets the second half of the kernel.
        let (node, file) = (format!("{NODES}ups.{index}/ConvTranspose"), weights.file);
        let (all, bias) = (file.of(&node, 0, &[2 * channels, channels, 2 * factor])?, file.of(&node, 1, &[channels])?);
        let weight = |output: usize, input: usize, tap: usize| {
            all[((input * channels + output % channels) * 2 + 1 - tap) * factor + output / channels]
        };
        let shape = Shape::same(2 * channels, factor * channels, 2);
        let block = |(number, taps)| Block::load(weights, &format!("resblocks.{number}"), channels, taps);
        Ok(Self {
            upsampler: weights.device.convolution(shape, weight, &bias.repeat(factor))?,
            harmonics: (harmonics, Block::load(weights, &format!("noise_res.{index}"), channels, taps)?),
            blocks: (3 * index..).zip([3, 7, 11]).map(block).collect::<Result<_>>()?,
        })
    }

    fn apply(&self, pass: &Pass<D>, signal: &D::Tensor, harmonics: &D::Tensor) -> Result<D::Tensor> {
        let ((convolution, block), device) = (&self.harmonics, pass.device);
        let input = block.apply(pass, &pass.convolve(convolution, harmonics)?, Steps::default())?;
        let raised = device.convolve(&self.upsampler, signal, Steps { slope: 0.1, ..Steps::default() })?;
        let input = device.add_raised(input, &raised)?;
        drop(raised);

        let add = |total: Option<&D::Tensor>, block: &Block<D>| {
            block.apply(pass, &input, Steps { scale: 1.0 / self.blocks.len() as f32, total, ..Steps::default() })
        };
        self.blocks[1..].iter().try_fold(add(None, &self.blocks[0])?, |total, block| add(Some(&total), block))
    }
}

impl<D: Device> Block<D> {
    fn load(weights: &Weights<D>, name: &str, channels: usize, taps: usize) -> Result<Self> {
        let layer = |pair: usize, side: usize, dilation: usize| {
            let alpha = weights.file.named(&format!("{PARAMETERS}{name}.alpha{side}.{pair}"), &[1, channels, 1])?;
            let padding = taps / 2 * dilation;
            let shape = Shape { dilation, padding, is_heavy: true, ..Shape::same(channels, channels, taps) };
            Ok::<_, Error>(Layer {
                norm: AdaIn::load(weights, &format!("{NODES}{name}/adain{side}.{pair}"), channels)?,
                alpha: weights.device.tensor(&alpha, channels)?,
                convolution: weights.convolution(&format!("{NODES}{name}/convs{side}.{pair}/Conv"), shape)?,
            })
        };
        let pair = |(pair, dilation)| Ok([layer(pair, 1, dilation)?, layer(pair, 2, 1)?]);
        (0..).zip([1, 3, 5]).map(pair).collect::<Result<_>>().map(Self)
    }

    /// `last` is what is done to the block's result.
    fn apply(&self, pass: &Pass<D>, input: &D::Tensor, last: Steps<D::Tensor>) -> Result<D::Tensor> {
        let pair = |index: usize, input: &D::Tensor, after: Steps<D::Tensor>| {
            let [first, second] = &self.0[index];
            second.apply(pass, &first.apply(pass, input, Steps::default())?, Steps { residual: Some(input), ..after })
        };
        let signal = pair(1, &pair(0, input, Steps::default())?, Steps::default())?;
        pair(2, &signal, last)
    }
}

impl<D: Device> Layer<D> {
    fn apply(&self, pass: &Pass<D>, input: &D::Tensor, after: Steps<D::Tensor>) -> Result<D::Tensor> {
        let affine = self.norm.affine(pass, input)?;
        pass.device.convolve(
            &self.convolution,
            input,
            Steps { affine: Some(&affine), alpha: Some(&self.alpha), ..after },
        )
    }
}
