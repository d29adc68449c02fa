//! Solvers that need no language model.

mod exact;
mod phonetic;
mod reading;

use mishear_base::error::{Error, Result};
use mishear_base::message;

use super::case::Case;
use super::compass::Place;
use super::questions::Questions;
use super::results::{Answer, Results};
use super::{published, trace};
use crate::eval::Side;
use reading::Reading;

/// A way to answer without a language model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solver {
    /// The paper's rule-based baseline, which looks names up to the letter.
    Exact,
    /// Matches names by their sound.
    Phonetic,
}

impl Questions {
    /// Answers each question, on clean text and on the transcript.
    pub fn solve(&self, solver: Solver) -> Result<Results> {
        let answer = |case: &Case, side| -> Result<Option<Answer>> {
            let reading = solver.read(case.text(side), &case.speaker, &case.landmarks)?;
            Ok(Some(Answer { directions: reading.map(|reading| reading.facing).into_iter().collect(), review: None }))
        };
        let answers = self.list.iter().map(|case| Ok([answer(case, Side::Clean)?, answer(case, Side::Asr)?]));
        let name = format!("{solver:?}").to_lowercase();
        Results::new(self, name, answers.collect::<Result<_>>()?, vec![published::RULES, published::FINE_TUNED])
    }

    /// The solver's three steps of reasoning about each transcript with one of these ids, or about all if none is given.
    pub fn explain(&self, solver: Solver, ids: &[String]) -> Result<Vec<String>> {
        if let Some(id) = ids.iter().find(|id| !self.list.iter().any(|case| case.id == **id)) {
            return Err(Error::Input(message!("the run has no take with the id {id:?}")));
        }
        let chosen = self.list.iter().filter(|case| ids.is_empty() || ids.contains(&case.id));
        chosen.map(|case| solver.explain(case)).collect()
    }
}

impl Solver {
    /// `None` is a failure to extract anything.
    pub(crate) fn read(self, text: &str, speaker: &Place, landmarks: &[Place]) -> Result<Option<Reading>> {
        match self {
            Self::Exact => Ok(exact::read(text, speaker, landmarks)),
            Self::Phonetic => phonetic::read(text, speaker, landmarks),
        }
    }

    fn explain(self, case: &Case) -> Result<String> {
        let reading = self.read(case.text(Side::Asr), &case.speaker, &case.landmarks)?;
        let verdict =
            if reading.as_ref().is_some_and(|reading| case.accepts(&[reading.facing])) { "right" } else { "wrong" };
        let trace = reading.map_or("Nothing could be extracted.".into(), |reading| {
            trace::write(&case.speaker, &reading.clauses, &[reading.facing])
        });
        Ok(format!("{} ({verdict})\n{}\n{trace}", case.id, case.model_input(Side::Asr)))
    }
}
