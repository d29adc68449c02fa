//! How well the model imitates pairs that it did not learn from, by cross-validation.

use mishear_base::error::Result;
use mishear_base::random::Random;
use mishear_report::{Report, Table, counted, percent, rate};
use mishear_text::score::{Score, Severity, stats};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::difficulty::Amount;
use super::example::{Example, Tokens, by_text};
use super::imitator::Imitator;

const FOLDS: usize = 5;
const DRAWS: usize = 20;

/// No further fold is tried once this many pairs have been held out, or this many characters.
const ENOUGH_PAIRS: u64 = 1000;
const ENOUGH_CHARACTERS: u64 = 50_000;

#[derive(Default, Serialize, Deserialize)]
pub struct HeldOut {
    real: Takes,
    simulated: Takes,
    /// The real substitutions, and those that some draw made in the same place.
    substitutions: u64,
    recalled: u64,
}

#[derive(Default, Serialize, Deserialize)]
struct Takes {
    errors: u64,
    ref_chars: u64,
    severity: [u64; 5],
}

impl Takes {
    fn add(&mut self, score: Score) {
        self.errors += score.errors;
        self.ref_chars += score.ref_chars;
        self.severity[score.severity() as usize] += 1;
    }

    fn count(&self) -> u64 {
        self.severity.iter().sum()
    }

    fn cer(&self) -> Option<f64> {
        Score::new(self.errors, self.ref_chars).cer()
    }

    fn to_json(&self) -> Value {
        let severity =
            Severity::ALL.into_iter().zip(self.severity).map(|(name, takes)| (name.to_string(), json!(takes)));
        json!({ "corpus_cer": self.cer(), "severity": Map::from_iter(severity) })
    }
}

/// Each by its place in the text's bytes, since a number may be spelt out in more than one way.
fn substitutions<T: Tokens>(example: &Example<T>) -> impl Iterator<Item = (usize, T::Token)> {
    example.substitutions().map(|(at, heard)| (example.said.start(at), heard))
}

/// The scores of an example's draws, and how many of its substitutions they make.
fn imitate<Noise: Imitator>(
    noise: &Noise,
    example: &Example<Noise::Text<'_>>,
    index: usize,
) -> Result<(Vec<Score>, usize)> {
    let (text, mut scores) = (example.said.written(), Vec::new());
    let (draw, mut missed) = (noise.for_text(text, Amount::AsLearnt)?, Vec::from_iter(substitutions(example)));
    for repeat in 0..DRAWS {
        let transcript = draw(Random::new(repeat as u64, &format!("held out {index} {text}")));
        let drawn = Noise::example(text, &transcript)?;
        substitutions(&drawn).for_each(|made| missed.retain(|real| *real != made));
        scores.push(drawn.whole_score);
    }
    Ok((scores, example.substitutions().count() - missed.len()))
}

impl HeldOut {
    /// `None` for too few texts to hold a fifth of them out.
    pub fn of<Noise: Imitator>(examples: &[&Example<Noise::Text<'_>>]) -> Result<Option<Self>> {
        let (texts, mut held_out) = (Vec::from_iter(by_text(examples)), Self::default());
        if texts.len() < FOLDS {
            return Ok(None);
        }
        for fold in 0..FOLDS {
            let (start, end) = (texts.len() * fold / FOLDS, texts.len() * (fold + 1) / FOLDS);
            let noise = Noise::learn(&[&texts[..start], &texts[end..]].concat().concat())?;
            let unseen = texts[start..end].concat();
            let draws = unseen.par_iter().enumerate().map(|(index, example)| imitate(&noise, example, index));
            for (example, (scores, recalled)) in unseen.iter().zip(draws.collect::<Result<Vec<_>>>()?) {
                held_out.real.add(example.whole_score);
                scores.into_iter().for_each(|score| held_out.simulated.add(score));
                held_out.substitutions += example.substitutions().count() as u64;
                held_out.recalled += recalled as u64;
            }
            if held_out.real.count() >= ENOUGH_PAIRS || held_out.real.ref_chars >= ENOUGH_CHARACTERS {
                break;
            }
        }
        Ok(Some(held_out))
    }

    fn distance(&self) -> f64 {
        stats::distance(self.real.severity, self.simulated.severity)
    }

    pub fn to_json(&self) -> Value {
        json!({
            "pairs": self.real.count(),
            "draws": DRAWS,
            "real": self.real.to_json(),
            "simulated": self.simulated.to_json(),
            "severity_distance": self.distance(),
            "substitutions": self.substitutions,
            "recall": (self.substitutions > 0).then(|| self.recalled as f64 / self.substitutions as f64),
        })
    }

    pub fn add_to(&self, report: &mut Report, rate_name: &str) {
        let (sides, mut table) = ([&self.real, &self.simulated], Table::new(["", ">real", ">simulated"]));
        table.row([format!("corpus {rate_name}")].into_iter().chain(sides.map(|side| rate(side.cer()))));
        for severity in Severity::ALL {
            let shares = sides.map(|side| percent(side.severity[severity as usize], side.count()));
            table.row([severity.to_string()].into_iter().chain(shares));
        }
        report.table(
            "held-out",
            format!("{} held out, each drawn {DRAWS} times", counted(self.real.count(), "pair")),
            table,
        );
        report.note(format!("Severity distance: {:.3} (total variation).", self.distance()));
        report.note(format!(
            "Recall: some draw made {} of the {}.",
            percent(self.recalled, self.substitutions),
            counted(self.substitutions, "real substitution")
        ));
    }
}
