//! The whole model, loaded for the CPU.

use std::path::{Path, PathBuf};

use mishear_base::error::Result;
use mishear_base::threads::join;
use once_cell::sync::OnceCell;

use super::device::Cpu;
use super::tensor::Tensor;
use crate::input::Input;
use crate::model::decoder::Decoder;
use crate::model::device::{Pass, STYLE};
use crate::model::encoder::{Encoder, PROSODY, SOUND};
use crate::model::generator::Generator;
use crate::model::host::{self, Frames, Stages};
use crate::model::prosody::Curves;
use crate::model::signals::{SPECTRUM, STRIDE, Signals};
use crate::model::silence::Silence;
use crate::model::weights::{File, Weights};

const FLOATS: &Cpu = &Cpu { rounds: false, silence: Silence::NONE };
const INTEGERS: &Cpu = &Cpu { rounds: true, silence: Silence::NONE };

pub struct Model {
    path: PathBuf,
    /// Durations are rounded to whole frames and the pitch is summed into phases, so only floats give the published
    /// graph's samples.
    prosody: Prosody,
    /// In integers, for clauses: they need only sound the same.
    quick_prosody: OnceCell<Prosody>,
    decoder: Decoder<Cpu>,
    generator: Generator<Cpu>,
    signals: Signals,
}

struct Prosody {
    encoder: Encoder<Cpu>,
    curves: Curves<Cpu>,
}

impl Prosody {
    fn load(weights: &Weights<Cpu>) -> Result<Self> {
        Ok(Self { encoder: Encoder::load(weights)?, curves: Curves::load(weights)? })
    }
}

impl Model {
    pub fn load(path: &Path) -> Result<Self> {
        let file = &File::read(path)?;
        let [floats, integers] = &[FLOATS, INTEGERS].map(|device| Weights { file, device });
        let ((prosody, decoder), generator) =
            join(|| (Prosody::load(floats), Decoder::load(integers)), || Generator::load(integers));
        Ok(Self {
            path: path.into(),
            prosody: prosody?,
            quick_prosody: OnceCell::new(),
            decoder: decoder?,
            generator: generator?,
            signals: Signals::load(file)?,
        })
    }

    pub fn speak(&self, input: &Input) -> Result<Vec<f32>> {
        let load = || Prosody::load(&Weights { file: &File::read(&self.path)?, device: INTEGERS });
        let prosody = if input.is_clause { self.quick_prosody.get_or_try_init(load)? } else { &self.prosody };
        Tensor::recycling(|| host::speak(&Layers { model: self, prosody }, &self.signals, input))
    }
}

/// Those that one utterance passes.
struct Layers<'a> {
    model: &'a Model,
    prosody: &'a Prosody,
}

impl Stages for Layers<'_> {
    const SKIPS_SILENCE: bool = true;

    fn encode(&self, style: &[f32], ids: &[i32]) -> Result<[Vec<f32>; 3]> {
        let pass = &Pass { device: FLOATS, style: &Tensor::of(style, STYLE) };
        Ok(self.prosody.encoder.apply(pass, ids)?.map(|tensor| tensor.values.to_vec()))
    }

    fn curves(&self, style: &[f32], prosody: Vec<f32>) -> Result<[Vec<f32>; 2]> {
        let pass = &Pass { device: FLOATS, style: &Tensor::of(style, STYLE) };
        Ok(self.prosody.curves.apply(pass, &Tensor::of(&prosody, PROSODY))?.map(|tensor| tensor.values.to_vec()))
    }

    fn spectrum(&self, style: &[f32], Frames { sounds, curves, harmonics, silence }: Frames) -> Result<Vec<f32>> {
        let pass = &Pass { device: &Cpu { silence, ..*INTEGERS }, style: &Tensor::of(style, STYLE) };
        let features = self.model.decoder.apply(pass, &Tensor::of(&sounds, SOUND), &Tensor::of(&curves, 2))?;
        let harmonics = [Tensor::of(&harmonics[0], STRIDE * SPECTRUM), Tensor::of(&harmonics[1], SPECTRUM)];
        Ok(self.model.generator.apply(pass, &features, &harmonics)?.values.to_vec())
    }
}
