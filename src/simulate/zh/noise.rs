//! All that is learnt from Mandarin pairs, and how a transcript is drawn from it.

use mishear_base::error::Result;
use mishear_base::random::Random;
use mishear_text::score::diff::Alignment;
use mishear_text::score::{Norm, Score};
use serde::{Deserialize, Serialize};

use super::risk::features;
use super::style::Style;
use super::substitution::Substitution;
use super::text::{Example, Text};
use super::vocabulary::Vocabulary;
use crate::simulate::difficulty::Amount;
use crate::simulate::errors::Errors;
use crate::simulate::imitator::Imitator;

#[derive(Serialize, Deserialize)]
pub struct Noise {
    #[serde(flatten)]
    pub errors: Errors<char>,
    substitution: Substitution,
    style: Style,
}

impl Imitator for Noise {
    type Token = char;
    type Text<'a> = Text<'a>;

    fn example<'a>(text: &'a str, transcript: &'a str) -> Result<Example<'a>> {
        let alignment = Alignment::new(text, transcript, Norm::Standard2)?;
        let sides = [Text::of_units(text, &alignment.said), Text::of_units(transcript, &alignment.heard)];
        Ok(Example::aligned(&alignment, sides, Score::of(text, transcript, Norm::Standard2)?))
    }

    fn learn(examples: &[&Example]) -> Result<Self> {
        let (errors, substitution) =
            rayon::join(|| Errors::learn(examples, features), || Substitution::learn(examples));
        Ok(Self { errors, substitution, style: Style::learn(examples) })
    }

    fn for_text(&self, written: &str, amount: Amount) -> Result<impl Fn(Random) -> String> {
        let text = Text::new(written)?;
        let log_odds = self.errors.risk.log_odds(&features(&self.errors.risk, &text));
        Ok(move |mut random| {
            if text.tokens.is_empty() {
                return written.to_owned();
            }
            let invent = |random: &mut Random| Vocabulary::shared().draw(random);
            let heard = self.errors.draw(
                (&text, &log_odds),
                amount,
                &mut random,
                |place, random| self.substitution.draw(place, random),
                invent,
            );
            self.style.write(&text, &heard, &mut random)
        })
    }
}
