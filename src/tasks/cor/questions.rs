//! A run's takes as the benchmark's questions.

use super::case::Case;
use crate::run::Scoring;
use crate::score::Norm;
use crate::store::{Database, Filter, Matcher, Run, TakeState};
use crate::util::error::{Error, Result};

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
    pub(super) run: String,
    pub(super) simulation_notice: Option<String>,
    pub(super) norm: Norm,
    pub(super) list: Vec<Case>,
    /// Takes that failed or are still to make.
    pub(super) missing: u64,
}

impl Questions {
    /// Reads the run of this name. Each of its rows needs coordinates and a `target_direction`.
    pub async fn read(database: &Database, run: &str, options: &QuestionOptions) -> Result<Self> {
        let run = database.run(Some(run)).await?;
        let (norm, thresholds) = (Run::norm_for([&run], options.scoring.norm), options.scoring.thresholds);
        let (matcher, mut list, mut missing) = (Matcher::new(&options.filter, &run, true)?, Vec::new(), 0);
        let visit = |state: TakeState| {
            match &state {
                _ if !matcher.covers(state.pair()) => {}
                TakeState::Done(pair) => {
                    let score = pair.score_under(norm)?;
                    if matcher.accepts(pair, score, thresholds) {
                        list.push(Case::new(pair, &run.corpus.layout, score, thresholds)?);
                    }
                }
                _ => missing += 1,
            }
            Ok(())
        };
        database.each_take(&run, visit).await?;
        if list.is_empty() {
            return Err(Error::Input(format!("the run {:?} has no finished take", run.name)));
        }
        list.truncate(options.limit.unwrap_or(usize::MAX));
        Ok(Self { simulation_notice: run.simulation_notice(), run: run.name, norm, list, missing })
    }
}
