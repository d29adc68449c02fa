//! From the decoder's features and the pitch to samples. It does what [`crate::vocoder`] does on the CPU.

use mishear_base::error::{Error, Result};

use super::convolution::{Convolution, Precision, Shape, Steps};
use super::layers::AdaIn;
use super::pass::{Pass, each_value, launch};
use super::spectra::{MARGIN, Spectra};
use super::tensor::{Tensor, View};
use super::weights::Weights;
use crate::vocoder::{FOLDED as NODES, PARAMETERS, SPECTRUM};

/// The harmonics' frames to one frame of the first stage.
const STRIDE: usize = 6;

pub struct Generator {
    spectra: Spectra,
    stages: [Stage; 2],
    post: Convolution,
}

/// Raises the frame rate, adds the harmonics, and averages three blocks.
struct Stage {
    factor: usize,
    upsampler: Convolution,
    harmonics: (Convolution, Block),
    blocks: Vec<Block>,
}

/// Three pairs of layers, each pair added to its input.
struct Block(Vec<[Layer; 2]>);

struct Layer {
    norm: AdaIn,
    alpha: Tensor,
    convolution: Convolution,
}

impl Generator {
    pub fn load(file: &Weights) -> Result<Self> {
        // A stride is a plain convolution over frames that stand side by side.
        let node = format!("{NODES}noise_convs.0/Conv");
        let (weights, bias) = (file.of(&node, 0, &[256, SPECTRUM, 2 * STRIDE])?, file.of(&node, 1, &[256])?);
        let weight = |output, input, tap| {
            weights[((output * SPECTRUM + input % SPECTRUM) * 2 + tap) * STRIDE + input / SPECTRUM]
        };
        let strided =
            Convolution::new(file, Shape { padding: 0, ..Shape::same(STRIDE * SPECTRUM, 256, 2) }, weight, &bias)?;
        let plain = Convolution::load(file, &format!("{NODES}noise_convs.1/Conv"), Shape::same(SPECTRUM, 128, 1))?;
        Ok(Self {
            spectra: Spectra::load(file)?,
            stages: [Stage::load(file, 0, 256, 10, (strided, 7))?, Stage::load(file, 1, 128, STRIDE, (plain, 11))?],
            post: Convolution::load(file, &format!("{NODES}conv_post/Conv"), Shape::same(128, SPECTRUM, 7))?,
        })
    }

    pub fn apply(&self, pass: Pass, features: View, pitch: View) -> Result<Tensor> {
        let (harmonics, [first, second]) = (self.spectra.of_harmonics(pass, pitch)?, &self.stages);
        let signal = first.apply(pass, features, harmonics.in_rows_of(STRIDE * SPECTRUM))?;
        let signal = second.apply(pass, signal.view(), harmonics.view().only_rows(MARGIN..harmonics.rows - MARGIN))?;
        let spectrum = self.post.apply_with(pass, signal.view(), Steps { slope: 0.01, ..Steps::default() })?;
        self.spectra.samples(pass, spectrum.view())
    }
}

impl Stage {
    fn load(
        file: &Weights,
        index: usize,
        channels: usize,
        factor: usize,
        (harmonics, taps): (Convolution, usize),
    ) -> Result<Self> {
        // Each pair of frames gives `factor` frames side by side. The earlier meets the second half of the kernel.
        let node = format!("{NODES}ups.{index}/ConvTranspose");
        let (weights, bias) =
            (file.of(&node, 0, &[2 * channels, channels, 2 * factor])?, file.of(&node, 1, &[channels])?);
        let weight = |output: usize, input: usize, tap: usize| {
            weights[((input * channels + output % channels) * 2 + 1 - tap) * factor + output / channels]
        };
        let block = |(number, taps)| Block::load(file, &format!("resblocks.{number}"), channels, taps);
        Ok(Self {
            factor,
            upsampler: Convolution::new(
                file,
                Shape::same(2 * channels, factor * channels, 2),
                weight,
                &bias.repeat(factor),
            )?,
            harmonics: (harmonics, Block::load(file, &format!("noise_res.{index}"), channels, taps)?),
            blocks: (3 * index..).zip([3, 7, 11]).map(block).collect::<Result<_>>()?,
        })
    }

    fn apply(&self, pass: Pass, signal: View, harmonics: View) -> Result<Tensor> {
        let (convolution, block) = &self.harmonics;
        let input = block.apply(pass, convolution.apply(pass, harmonics)?.view(), Steps::default())?;
        let raised = self.upsampler.apply_with(pass, signal, Steps { slope: 0.1, ..Steps::default() })?;
        let kept = self.factor / 2..self.factor / 2 + self.factor * signal.rows();
        launch!(
            pass,
            c"add_mirrored",
            each_value(input.view()),
            input.view(),
            raised.in_rows_of(input.columns).only_rows(kept)
        )?;
        drop(raised);

        let share = Steps { scale: 1.0 / self.blocks.len() as f32, ..Steps::default() };
        let first = self.blocks[0].apply(pass, input.view(), share)?;
        self.blocks[1..]
            .iter()
            .try_fold(first, |total, block| block.apply(pass, input.view(), Steps { total: total.view(), ..share }))
    }
}

impl Block {
    fn load(file: &Weights, name: &str, channels: usize, taps: usize) -> Result<Self> {
        let layer = |pair: usize, side: usize, dilation: usize| {
            let alpha = file.named(&format!("{PARAMETERS}{name}.alpha{side}.{pair}"), &[1, channels, 1])?;
            // These are nine tenths of the model's arithmetic, and each one's input is normalised.
            let shape = Shape {
                dilation,
                padding: taps / 2 * dilation,
                precision: Precision::Half,
                ..Shape::same(channels, channels, taps)
            };
            Ok::<_, Error>(Layer {
                norm: AdaIn::load(file, &format!("{NODES}{name}/adain{side}.{pair}"), channels)?,
                alpha: Tensor::of(file.stream, &alpha, channels)?,
                convolution: Convolution::load(file, &format!("{NODES}{name}/convs{side}.{pair}/Conv"), shape)?,
            })
        };
        let pair = |(pair, dilation)| Ok([layer(pair, 1, dilation)?, layer(pair, 2, 1)?]);
        (0..).zip([1, 3, 5]).map(pair).collect::<Result<_>>().map(Self)
    }

    /// `last` is what is done to the block's result.
    fn apply(&self, pass: Pass, input: View, last: Steps) -> Result<Tensor> {
        let pair = |index: usize, input: View, after: Steps| {
            let [first, second] = &self.0[index];
            second.apply(pass, first.apply(pass, input, Steps::default())?.view(), Steps { residual: input, ..after })
        };
        let signal = pair(1, pair(0, input, Steps::default())?.view(), Steps::default())?;
        pair(2, signal.view(), last)
    }
}

impl Layer {
    fn apply(&self, pass: Pass, input: View, after: Steps) -> Result<Tensor> {
        let affine = self.norm.affine(pass, input)?;
        self.convolution.apply_with(pass, input, Steps { affine: affine.view(), alpha: self.alpha.view(), ..after })
    }
}
