//! The whole model on one card.

use std::sync::Arc;

use mishear_base::error::{Error, Result};
use mishear_cuda::{Module, Stream};

use super::decoder::Decoder;
use super::generator::Generator;
use super::layers::STYLE;
use super::pass::Pass;
use super::phonemes::{Albert, PHONEMES, TextEncoder};
use super::prosody::{Predictor, Prosody};
use super::tensor::{Tensor, View};
use super::weights::Weights;
use crate::input::Input;

/// What `build.rs` compiled. It is empty in all but a `cuda` build.
pub const KERNELS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/kernels.fatbin"));

pub struct Model {
    kernels: Module,
    albert: Albert,
    predictor: Predictor,
    text: TextEncoder,
    decoder: Decoder,
    generator: Generator,
}

impl Model {
    #[allow(clippy::assertions_on_constants, reason = "every build compiles this, and only one calls it")]
    pub fn load(file: &Weights) -> Result<Self> {
        assert!(cfg!(feature = "cuda"));
        let model = Self {
            // SAFETY: in such a build, they are from nvcc.
            kernels: unsafe { Module::load(file.stream, KERNELS)? },
            albert: Albert::load(file)?,
            predictor: Predictor::load(file)?,
            text: TextEncoder::load(file)?,
            decoder: Decoder::load(file)?,
            generator: Generator::load(file)?,
        };
        // Other streams will read the weights.
        file.stream.finish().map(|()| model)
    }

    pub fn speak(&self, stream: &Arc<Stream>, Input { ids, style, speed, delivery }: &Input) -> Result<Vec<f32>> {
        if let Some(id) = ids.iter().find(|&&id| id as usize >= PHONEMES) {
            return Err(Error::Take(format!("Kokoro failed: it has no phoneme with the number {id}")));
        }
        let style = Tensor::of(stream, style, STYLE)?;
        let [of_sound, of_prosody] =
            [0..1, 1..2].map(|half| Pass { stream, kernels: &self.kernels, style: style.view().only_rows(half) });
        let encoded = self.albert.apply(of_prosody, ids)?;
        let Prosody { durations, phonemes, curves } =
            self.predictor.apply(of_prosody, encoded, *speed, delivery.as_ref())?;
        let sounds = of_sound.gather(self.text.apply(of_sound, ids)?.view(), &phonemes, View::default())?;
        let features = self.decoder.apply(of_sound, sounds.view(), &curves)?;
        let samples = self.generator.apply(of_sound, features.view(), curves[0].view())?.values()?;
        Ok(delivery.iter().fold(samples, |samples, delivery| delivery.add_pauses(samples, &durations)))
    }
}
