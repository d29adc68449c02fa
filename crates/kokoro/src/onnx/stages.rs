//! The graph of each of the model's three stages.

use mishear_base::error::Result;

use super::builder::{Builder, Rows, Tensor};
use crate::model::decoder::Decoder;
use crate::model::device::{Pass, STYLE};
use crate::model::encoder::{Encoder, PROSODY, SOUND};
use crate::model::generator::Generator;
use crate::model::prosody::Curves;
use crate::model::signals::{FRAME, HOP, SPECTRUM, STRIDE};
use crate::model::weights::{File, Weights};

/// The inputs after the style. A stage has as many as it needs.
const INPUTS: [&str; 4] = ["first", "second", "third", "fourth"];

/// As the methods of [`Stages`](crate::model::host::Stages).
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stage {
    Encode,
    Curves,
    Spectrum,
}

pub struct StageGraph {
    /// An ONNX file.
    pub bytes: Vec<u8>,
    pub inputs: Vec<Tensor>,
    pub outputs: Vec<Tensor>,
}

impl Stage {
    pub const ALL: [Self; 3] = [Self::Encode, Self::Curves, Self::Spectrum];

    fn shapes(self) -> Vec<(Rows, usize)> {
        let harmonics = |stride| (Rows { times: 2 * FRAME / HOP / stride, more: 1 }, stride * SPECTRUM);
        match self {
            Self::Encode => vec![(Rows::EACH, 1)],
            Self::Curves => vec![(Rows::EACH, PROSODY)],
            Self::Spectrum => vec![(Rows::EACH, SOUND), (Rows::EACH, 2), harmonics(STRIDE), harmonics(1)],
        }
    }

    /// The length of an utterance with these inputs.
    pub fn length(self, inputs: &[Vec<f32>]) -> usize {
        inputs[1].len() / self.shapes()[0].1
    }

    pub fn graph(self, file: &File) -> Result<StageGraph> {
        let builder = Builder::new(INPUTS[0]);
        let style = builder.input("style", Rows::ONE, STYLE);
        let inputs = INPUTS.iter().zip(self.shapes()).map(|(name, (rows, columns))| builder.input(name, rows, columns));
        let inputs = Vec::from_iter(inputs);
        let (weights, pass) = (&Weights { file, device: &builder }, &Pass { device: &builder, style: &style });
        let outputs = match self {
            Self::Encode => Encoder::load(weights)?.apply(pass, &inputs[0])?.into(),
            Self::Curves => Curves::load(weights)?.apply(pass, &inputs[0])?.into(),
            Self::Spectrum => {
                let features = Decoder::load(weights)?.apply(pass, &inputs[0], &inputs[1])?;
                vec![Generator::load(weights)?.apply(pass, &features, &[inputs[2].clone(), inputs[3].clone()])?]
            }
        };
        Ok(StageGraph { bytes: builder.finish(&outputs).into_file(), inputs: [vec![style], inputs].concat(), outputs })
    }
}
