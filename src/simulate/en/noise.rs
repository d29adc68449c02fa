//! All that is learnt from English pairs, and how a transcript is drawn from it.

use mishear_base::error::Result;
use mishear_base::random::Random;
use mishear_text::lang::en::sound;
use mishear_text::score::Score;
use mishear_text::score::diff::Alignment;
use serde::{Deserialize, Serialize};

use super::style::Style;
use super::substitution::{Substitution, split_words};
use super::text::{Example, Text, norm};
use super::vocabulary::Vocabulary;
use crate::simulate::difficulty::Amount;
use crate::simulate::errors::Errors;
use crate::simulate::example::Tokens;
use crate::simulate::imitator::Imitator;
use crate::simulate::risk::Risk;

#[derive(Serialize, Deserialize)]
pub struct Noise {
    #[serde(flatten)]
    pub errors: Errors<String>,
    substitution: Substitution,
    style: Style,
}

/// What makes each word likely to be misheard.
fn features(risk: &Risk<String>, text: &Text, vocabulary: &Vocabulary) -> Vec<[f32; 14]> {
    let (overall, length) = (risk.overall(), text.words.len());
    let entries = Vec::from_iter(text.words.iter().map(|word| vocabulary.entry(&word.counted)));
    let is_rare = |at: usize| entries.get(at).is_some_and(|entry| entry.commonness == 0.0);
    let of_word = |at: usize| {
        let ([by_class, by_word, with_left, with_right], entry) = (risk.rates(text, at, overall), &entries[at]);
        [
            1.0,
            (by_class / overall).ln(),
            (by_word / by_class).ln(),
            (with_left / by_word).ln(),
            (with_right / by_word).ln(),
            entry.commonness / 3.0,
            f32::from(is_rare(at)),
            f32::from(is_rare(at) && sound::of_known(&entry.word).is_none()),
            f32::from(is_rare(at.wrapping_sub(1)) || is_rare(at + 1)),
            f32::from(vocabulary.with_sounds(&entry.sounds).is_some_and(|commoner| commoner.word != entry.word)),
            (entry.sounds.len().clamp(1, 12) as f32 / 4.0).ln(),
            f32::from(at == 0),
            f32::from(at + 1 == length),
            (length.min(30) as f32 / 8.0).ln(),
        ]
    };
    (0..length).map(of_word).collect()
}

impl Imitator for Noise {
    type Token = String;
    type Text<'a> = Text<'a>;

    fn example<'a>(text: &'a str, transcript: &'a str) -> Result<Example<'a>> {
        let (alignment, sides) =
            (Alignment::new(text, transcript, norm())?, [Text::new(text)?, Text::new(transcript)?]);
        Ok(Example::aligned(&alignment, sides, Score::of(text, transcript, norm())?))
    }

    fn learn(examples: &[&Example]) -> Result<Self> {
        let vocabulary = Vocabulary::shared()?;
        let errors = || Errors::learn(examples, |risk, text| features(risk, text, vocabulary));
        let (errors, substitution) = rayon::join(errors, || Substitution::learn(examples, vocabulary));
        Ok(Self { errors, substitution, style: Style::learn(examples) })
    }

    fn for_text(&self, written: &str, amount: Amount) -> Result<impl Fn(Random) -> String> {
        let (text, vocabulary) = (Text::new(written)?, Vocabulary::shared()?);
        let log_odds = self.errors.risk.log_odds(&features(&self.errors.risk, &text, vocabulary));
        Ok(move |mut random| {
            if text.words.is_empty() {
                return text.written().to_owned();
            }
            let mut heard = self.errors.draw(
                (&text, &log_odds),
                amount,
                &mut random,
                |place, random| self.substitution.draw(place, vocabulary, random),
                |random| vocabulary.draw(random),
            );
            split_words(&text, &mut heard, vocabulary);
            self.style.write(&text, &heard, &mut random)
        })
    }
}
