//! A run's takes as the benchmark's questions.

use mishear_base::error::Result;

use super::case::Case;
use crate::eval::{Question, Selection, Unit};
use crate::noisy::Script;
use crate::run::Scoring;
use crate::store::{Database, Filter};

/// Which of a run's takes are the questions. By default, all.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct QuestionOptions {
    /// Only the takes that pass.
    pub filter: Filter,
    /// Only this many of those, from the first.
    pub limit: Option<usize>,
    /// How the takes are scored, for the accuracy by severity.
    pub scoring: Scoring,
}

/// A run's questions, each in clean text and as it was heard.
pub struct Questions {
    pub(super) selection: Selection,
    /// One for each of its questions.
    pub(super) list: Vec<Case>,
}

impl Questions {
    /// Reads the run of this name. Each of its rows needs coordinates and a `target_direction`.
    pub async fn read(database: &Database, run: &str, options: &QuestionOptions) -> Result<Self> {
        // The paper's models read what Whisper wrote.
        let chosen = (&options.filter, options.limit, options.scoring, Script::Heard);
        let selection = Selection::read(database, database.run(Some(run)).await?, Unit::Take, chosen, |_| ()).await?;
        let (layout, thresholds) = (&selection.run.corpus.layout, options.scoring.thresholds);
        let case = |question: &Question| Case::new(&question.takes[0], layout, question.score, thresholds);
        Ok(Self { list: selection.questions.iter().map(case).collect::<Result<_>>()?, selection })
    }
}
