//! The whole model on one card. Only the durations and the samples come back to the host.

use mishear_base::error::Result;

use super::card::Card;
use super::signals::CardSignals;
use crate::input::Input;
use crate::model::decoder::Decoder;
use crate::model::device::{Device, Pass, STYLE};
use crate::model::encoder::{Durations, Encoder};
use crate::model::generator::Generator;
use crate::model::prosody::Curves;
use crate::model::signals::Signals;
use crate::model::weights::{File, Weights};

pub struct Model {
    encoder: Encoder<Card>,
    curves: Curves<Card>,
    decoder: Decoder<Card>,
    generator: Generator<Card>,
    signals: CardSignals,
}

impl Model {
    pub fn load(file: &File, card: &Card) -> Result<Self> {
        let weights = &Weights { file, device: card };
        let model = Self {
            encoder: Encoder::load(weights)?,
            curves: Curves::load(weights)?,
            decoder: Decoder::load(weights)?,
            generator: Generator::load(weights)?,
            signals: CardSignals::new(card, &Signals::load(file)?)?,
        };
        // Other streams will read the weights.
        card.stream.finish().map(|()| model)
    }

    pub fn speak(&self, card: &Card, input: &Input) -> Result<Vec<f32>> {
        let style = card.tensor(input.style, STYLE)?;
        let halves = [0..1, 1..2].map(|half| style.only_rows(half));
        let [of_sound, of_prosody] = &halves.each_ref().map(|style| Pass { device: card, style });
        let [prosody, bins, sounds] = self.encoder.apply(of_prosody, &input.ids)?;
        let durations = Durations::of(&bins.values()?, input);
        let of_each_frame = |rows| card.gather(rows, &durations.phonemes, None);
        let [mut pitch, energy] = self.curves.apply(of_prosody, &of_each_frame(&prosody)?)?;
        if let Some(delivery) = &input.delivery {
            let mut values = pitch.values()?;
            delivery.change_pitch(&mut values, pitch.columns());
            pitch = card.tensor(&values, pitch.columns())?;
        }
        let curves = self.signals.halved(card, [&pitch, &energy])?;
        let features = self.decoder.apply(of_sound, &of_each_frame(&sounds)?, &curves)?;
        let spectrum = self.generator.apply(of_sound, &features, &self.signals.harmonics(card, &pitch)?)?;
        Ok(durations.with_pauses(self.signals.samples(card, &spectrum)?, input))
    }
}
