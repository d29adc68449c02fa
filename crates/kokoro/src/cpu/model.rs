//! The whole model, loaded for the CPU.

use std::path::Path;

use mishear_base::error::Result;
use mishear_base::threads::join;

use super::device::Cpu;
use super::tensor::Tensor;
use crate::input::Input;
use crate::model::decoder::Decoder;
use crate::model::device::{Pass, STYLE};
use crate::model::encoder::{Encoder, PROSODY, SOUND};
use crate::model::generator::Generator;
use crate::model::host::{self, Stages};
use crate::model::prosody::Curves;
use crate::model::signals::{SPECTRUM, STRIDE, Signals};
use crate::model::weights::{File, Weights};

/// Durations are rounded to whole frames, and the pitch is summed into phases, so small errors in either would grow.
const OF_PROSODY: &Cpu = &Cpu { rounds: false };
const OF_SOUND: &Cpu = &Cpu { rounds: true };

pub struct Model {
    encoder: Encoder<Cpu>,
    curves: Curves<Cpu>,
    decoder: Decoder<Cpu>,
    generator: Generator<Cpu>,
    signals: Signals,
}

impl Model {
    pub fn load(path: &Path) -> Result<Self> {
        let file = &File::read(path)?;
        let [of_prosody, of_sound] = &[OF_PROSODY, OF_SOUND].map(|device| Weights { file, device });
        let ((encoder, curves, decoder), generator) = join(
            || (Encoder::load(of_prosody), Curves::load(of_prosody), Decoder::load(of_sound)),
            || Generator::load(of_sound),
        );
        Ok(Self {
            encoder: encoder?,
            curves: curves?,
            decoder: decoder?,
            generator: generator?,
            signals: Signals::load(file)?,
        })
    }

    pub fn speak(&self, input: &Input) -> Result<Vec<f32>> {
        Tensor::recycling(|| host::speak(self, &self.signals, input))
    }
}

impl Stages for Model {
    fn encode(&self, style: &[f32], ids: &[i32]) -> Result<[Vec<f32>; 3]> {
        let pass = &Pass { device: OF_PROSODY, style: &Tensor::of(style, STYLE) };
        Ok(self.encoder.apply(pass, ids)?.map(|tensor| tensor.values.to_vec()))
    }

    fn curves(&self, style: &[f32], prosody: Vec<f32>) -> Result<[Vec<f32>; 2]> {
        let pass = &Pass { device: OF_PROSODY, style: &Tensor::of(style, STYLE) };
        Ok(self.curves.apply(pass, &Tensor::of(&prosody, PROSODY))?.map(|tensor| tensor.values.to_vec()))
    }

    fn spectrum(
        &self,
        style: &[f32],
        sounds: Vec<f32>,
        curves: Vec<f32>,
        harmonics: [Vec<f32>; 2],
    ) -> Result<Vec<f32>> {
        let pass = &Pass { device: OF_SOUND, style: &Tensor::of(style, STYLE) };
        let features = self.decoder.apply(pass, &Tensor::of(&sounds, SOUND), &Tensor::of(&curves, 2))?;
        let harmonics = [Tensor::of(&harmonics[0], STRIDE * SPECTRUM), Tensor::of(&harmonics[1], SPECTRUM)];
        Ok(self.generator.apply(pass, &features, &harmonics)?.values.to_vec())
    }
}
