//! The languages whose errors can be learnt and drawn.

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::random::Random;
use mishear_text::lang::{self, Language};
use mishear_text::score::Score;
use serde::{Deserialize, Serialize};

use super::difficulty::Amount;
use super::held_out::HeldOut;
use super::imitator::Imitator;
use super::sample::Sample;
use super::{en, zh};

#[derive(Serialize, Deserialize)]
pub enum Noise {
    #[serde(rename = "noise")]
    Mandarin(Box<zh::Noise>),
    #[serde(rename = "en")]
    English(Box<en::Noise>),
}

pub struct Learnt {
    pub noise: Noise,
    pub held_out: Option<HeldOut>,
    /// The pairs that it learnt from, and their score.
    pub pairs: u64,
    pub score: Score,
}

type Learn = fn(&Sample) -> Result<Option<Learnt>>;

const LEARNERS: [(&str, Learn); 2] = [
    (zh::Mandarin::CODE, |sample| learn(sample, Noise::Mandarin)),
    (en::English::CODE, |sample| learn(sample, Noise::English)),
];

fn learn<Own: Imitator>(sample: &Sample, wrap: fn(Box<Own>) -> Noise) -> Result<Option<Learnt>> {
    let (examples, mut score) = (sample.examples::<Own>()?, Score::default());
    examples.iter().for_each(|example| score += example.whole_score);
    if score.errors == 0 {
        return Ok(None);
    }
    let examples = Vec::from_iter(&examples);
    let (held_out, noise) = (HeldOut::of::<Own>(&examples)?, wrap(Own::learn(&examples)?.into()));
    Ok(Some(Learnt { noise, held_out, pairs: examples.len() as u64, score }))
}

fn learner(language: &str) -> Result<Learn> {
    let code = lang::find(language)?.code();
    LEARNERS.iter().find(|(own, _)| *own == code).map(|(_, learn)| *learn).ok_or_else(|| {
        let known = LEARNERS.map(|(code, _)| format!("{code:?}")).join(" and ");
        Error::Input(message!("errors can be simulated only in {known}, and not in {code:?}"))
    })
}

/// Refuses a language whose errors the model cannot learn or draw.
pub fn require_simulated(language: &str) -> Result<()> {
    learner(language).map(drop)
}

impl Noise {
    /// `None` if the sample has no error.
    pub fn learn(sample: &Sample, language: &str) -> Result<Option<Learnt>> {
        learner(language)?(sample)
    }

    pub fn language(&self) -> &'static dyn Language {
        match self {
            Self::Mandarin(_) => &zh::Mandarin,
            Self::English(_) => &en::English,
        }
    }

    /// The earliest version of the model's file that can hold it.
    pub fn file_version(&self) -> u64 {
        if let Self::Mandarin(_) = self { 1 } else { 2 }
    }

    pub fn amount_for(&self, rate: f64) -> Amount {
        match self {
            Self::Mandarin(noise) => noise.errors.difficulty.amount_for(rate),
            Self::English(noise) => noise.errors.difficulty.amount_for(rate),
        }
    }

    /// A transcript of the text for each source of draws.
    pub fn draw(&self, text: &str, amount: Amount, each: impl Iterator<Item = Random>) -> Result<Vec<String>> {
        Ok(match self {
            Self::Mandarin(noise) => each.map(noise.for_text(text, amount)?).collect(),
            Self::English(noise) => each.map(noise.for_text(text, amount)?).collect(),
        })
    }
}
