//! The costly part of auditing a take, which is done on every core.

use mishear_base::error::Result;
use mishear_text::score::stats::ClauseErrors;
use mishear_text::score::{Metric, Norm, Score};

use super::confidence::Confidence;
use super::errors::{self, Finding};
use super::oracle::Oracle;
use super::selection::is_misspoken;
use super::spans::Spans;
use crate::store::{Run, TakeState};

pub struct Analysis {
    /// Under each of the audit's three normalisers. `None` where that one sets the take apart.
    pub scores: [Option<Score>; 3],
    /// Under the one that was asked for.
    pub score: Score,
    pub findings: Vec<Finding>,
    pub clauses: ClauseErrors,
    pub spans: Option<Spans>,
    pub oracle: Option<Oracle>,
    pub confidence: Option<Confidence>,
}

impl Analysis {
    /// `None` for a take that is not scored.
    pub fn of(state: &TakeState, run: &Run, metric: Metric, norms: [Norm; 3]) -> Result<Option<Self>> {
        let pair = match state {
            TakeState::Done(pair) if !is_misspoken(pair, metric) => pair,
            _ => return Ok(None),
        };
        let [strict, surface, standard] = norms.map(|norm| {
            let metric = Metric { norm, ..metric };
            (!is_misspoken(pair, metric)).then(|| pair.score_under(metric)).transpose()
        });
        let scores = [strict?, surface?, standard?];
        let score = scores[norms.iter().position(|each| *each == metric.norm).unwrap_or_default()].unwrap_or_default();
        let findings = if score.errors > 0 { errors::find(pair, metric)? } else { Vec::new() };
        let clauses = errors::by_clause(pair, &findings, run.settings.reuses_clauses());
        let spans = Spans::of(pair, &run.corpus.layout, metric.norm)?;
        let (oracle, confidence) =
            (Oracle::of(pair, score, run.settings.alternatives, metric)?, Confidence::of(pair, metric)?);
        Ok(Some(Self { scores, score, findings, clauses, spans, oracle, confidence }))
    }
}
