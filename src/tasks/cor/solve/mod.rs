//! Solvers that need no language model.

mod exact;
mod phonetic;

use super::case::{Case, Cases, Side};
use super::compass::{Direction, Place, Relation};
use super::results::{Answer, Results};
use super::{published, trace};
use crate::util::error::Result;

#[derive(Debug, Clone, Copy)]
pub enum Solver {
    /// The paper's rule-based baseline.
    Exact,
    Phonetic,
}

/// What a solver took an utterance to say.
#[derive(Debug, PartialEq)]
pub(crate) struct Reading {
    pub clauses: Vec<(Relation, Place)>,
    pub facing: Direction,
}

impl Solver {
    /// `None` is a failure to extract anything.
    pub(crate) fn read(self, text: &str, speaker: &Place, landmarks: &[Place]) -> Result<Option<Reading>> {
        match self {
            Self::Exact => Ok(exact::read(text, speaker, landmarks)),
            Self::Phonetic => phonetic::read(text, speaker, landmarks),
        }
    }

    pub fn solve(self, cases: &Cases) -> Result<Results<'_>> {
        let answer = |case: &Case, side| -> Result<Option<Answer>> {
            let reading = self.read(case.text(side), &case.speaker, &case.landmarks)?;
            Ok(Some(Answer { directions: reading.map(|reading| reading.facing).into_iter().collect(), review: None }))
        };
        let answers = cases.list.iter().map(|case| Ok([answer(case, Side::Clean)?, answer(case, Side::Asr)?]));
        let name = format!("{self:?}").to_lowercase();
        Results::new(cases, name, answers.collect::<Result<_>>()?, vec![published::RULES, published::FINE_TUNED])
    }

    /// The solver's reasoning about the transcript, as the three-step trace.
    pub fn explain(self, case: &Case) -> Result<String> {
        let reading = self.read(case.text(Side::Asr), &case.speaker, &case.landmarks)?;
        let verdict =
            if reading.as_ref().is_some_and(|reading| case.accepts(&[reading.facing])) { "right" } else { "wrong" };
        let trace = reading.map_or("Nothing could be extracted.".into(), |reading| {
            trace::write(&case.speaker, &reading.clauses, &[reading.facing])
        });
        Ok(format!("{} ({verdict})\n{}\n{trace}", case.id, case.model_input(Side::Asr)))
    }
}
