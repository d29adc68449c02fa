//! Kokoro's generator, from the decoder's features to the spectrum of the speech.
//!
//! It is nine tenths of the model's arithmetic, so it is run here and not by the general ONNX
//! runtime. The weights, and the names that they are found by, are the ONNX file's.

mod direct;
mod fourier;
mod kernels;
mod signal;

use direct::Direct;
use fourier::{Fourier, Scratch};
use kernels::Activation;
use signal::Moments;
pub use signal::Signal;

pub const FEATURES: usize = 512;
/// The magnitudes and phases of 11 frequencies.
pub const SPECTRUM: usize = 22;
/// The first half of a style vector.
const STYLE: usize = 128;

pub const PARAMETERS: &str = "decoder.decoder.generator.";
pub const FOLDED: &str = "/decoder/decoder/generator/";

/// Gives the constant of this name, which must have this many values.
pub type Weights<'a> = &'a dyn Fn(&str, usize) -> Result<Vec<f32>, String>;

pub struct Vocoder {
    stages: [Stage; 2],
    post: Direct,
}

/// Raises the frame rate, adds the harmonics, and averages three blocks.
struct Stage {
    upsampler: Direct,
    harmonics: Direct,
    harmonics_block: Block,
    blocks: Vec<Block>,
}

/// Three pairs of layers, each pair added to its input.
struct Block(Vec<[Layer; 2]>);

/// Normalisation steered by the style, a Snake activation, and a convolution.
struct Layer {
    style_weights: Vec<f32>,
    style_bias: Vec<f32>,
    alpha: Vec<f32>,
    conv: Fourier,
}

impl Vocoder {
    pub fn load(get: Weights) -> Result<Self, String> {
        let bias = |name: &str, count| get(&format!("{PARAMETERS}{name}.bias"), count);
        let stage = |index: usize, channels: usize, factor: usize, [taps, stride]: [usize; 2], block_taps: usize| {
            let up =
                get(&format!("{FOLDED}{}_output_0", ["Mul", "Mul_1"][index]), 2 * channels * channels * 2 * factor)?;
            let harmonics = get(&format!("{PARAMETERS}noise_convs.{index}.weight"), channels * SPECTRUM * taps)?;
            let block = |(number, taps)| Block::load(get, &format!("resblocks.{number}"), channels, taps);
            Ok::<_, String>(Stage {
                upsampler: Direct::upsampler(&up, bias(&format!("ups.{index}"), channels)?, 2 * channels, factor),
                harmonics: Direct::conv(
                    &harmonics,
                    bias(&format!("noise_convs.{index}"), channels)?,
                    [SPECTRUM, taps],
                    stride,
                ),
                harmonics_block: Block::load(get, &format!("noise_res.{index}"), channels, block_taps)?,
                blocks: (3 * index..).zip([3, 7, 11]).map(block).collect::<Result<_, _>>()?,
            })
        };
        let post = get(&format!("{FOLDED}Mul_2_output_0"), SPECTRUM * 128 * 7)?;
        Ok(Self {
            stages: [stage(0, 256, 10, [12, 6], 7)?, stage(1, 128, 6, [1, 1], 11)?],
            post: Direct::conv(&post, bias("conv_post", SPECTRUM)?, [128, 7], 1),
        })
    }

    /// `harmonics` has 60 frames for each of `features`, and one more. So has the result.
    pub fn run(&self, features: Signal, harmonics: &Signal, style: &[f32]) -> Signal {
        let leaky = |slope: f32, scale: f32| move |value: f32| (value * scale).max(value * (scale * slope));
        let (mut signal, mut scale, scratch) = (features, 1.0, &mut Scratch::default());
        for stage in &self.stages {
            let mut input = stage.harmonics.apply(harmonics, |value| value);
            let (channels, moments) = (input.channels, input.moments());
            let mut between = Signal { data: vec![0.0; input.data.len()], channels };
            stage.harmonics_block.apply(&mut input, moments, &mut between, style, scratch);

            let mut work = stage.upsampler.apply(&signal, leaky(0.1, scale));
            if work.frames() < input.frames() {
                work.data.splice(..0, work.data[channels..2 * channels].to_vec());
            }
            input.add(&work);
            let moments = input.moments();
            signal = Signal { data: vec![0.0; input.data.len()], channels };
            for block in &stage.blocks {
                work.data.copy_from_slice(&input.data);
                block.apply(&mut work, moments.clone(), &mut between, style, scratch);
                signal.add(&work);
            }
            scale = 1.0 / stage.blocks.len() as f32;
        }
        self.post.apply(&signal, leaky(0.01, scale))
    }
}

impl Block {
    fn load(get: Weights, name: &str, channels: usize, taps: usize) -> Result<Self, String> {
        let layer = |pair: usize, side: usize, dilation: usize| {
            let parameter =
                |kind: &str, field: &str, count| get(&format!("{PARAMETERS}{name}.{kind}{side}.{pair}{field}"), count);
            // The exporter folded each weight's normalisation into a numbered constant.
            let weights =
                get(&format!("{FOLDED}{name}/Mul_{}_output_0", 6 * pair + 3 * side - 1), channels * channels * taps)?;
            Ok::<_, String>(Layer {
                style_weights: parameter("adain", ".fc.weight", 2 * channels * STYLE)?,
                style_bias: parameter("adain", ".fc.bias", 2 * channels)?,
                alpha: parameter("alpha", "", channels)?,
                conv: Fourier::new(&weights, parameter("convs", ".bias", channels)?, taps, dilation),
            })
        };
        let pair = |(pair, dilation)| Ok([layer(pair, 1, dilation)?, layer(pair, 2, 1)?]);
        (0..).zip([1, 3, 5]).map(pair).collect::<Result<_, _>>().map(Self)
    }

    fn apply(
        &self,
        signal: &mut Signal,
        mut moments: Moments,
        between: &mut Signal,
        style: &[f32],
        scratch: &mut Scratch,
    ) {
        let frames = signal.frames();
        for [first, second] in &self.0 {
            moments = first.conv.apply(signal, &first.activation(&moments, frames, style), (between, false), scratch);
            moments = second.conv.apply(between, &second.activation(&moments, frames, style), (signal, true), scratch);
        }
    }
}

impl Layer {
    fn activation(&self, moments: &Moments, frames: usize, style: &[f32]) -> Activation {
        let channels = self.alpha.len();
        let steer = |row: usize| {
            let products = self.style_weights[row * STYLE..][..STYLE].iter().zip(style).map(|(a, b)| a * b);
            f64::from(products.sum::<f32>() + self.style_bias[row])
        };
        let affine = |channel: usize| {
            let (mean, variance) = moments.mean_and_variance(channel, frames);
            let scale = (1.0 + steer(channel)) / (variance + 1e-5).sqrt();
            (scale as f32, (steer(channels + channel) - scale * mean) as f32)
        };
        let (scale, shift) = (0..channels).map(affine).unzip();
        let alpha_over_pi = self.alpha.iter().map(|alpha| alpha / std::f32::consts::PI).collect();
        Activation {
            scale,
            shift,
            alpha_over_pi,
            one_over_alpha: self.alpha.iter().map(|alpha| alpha.recip()).collect(),
        }
    }
}
