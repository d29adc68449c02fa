//! How a model did, on clean text and on transcripts.

use std::fmt;
use std::sync::Arc;

use mishear_base::Message;
use mishear_base::error::Result;
use mishear_text::score::stats::Statistic;

use super::breakdown::{Breakdown, Scored};
use super::grading::{Grade, ReplyKind};
use super::paired::{Means, Paired};
use super::questions::Labelled;
use super::replies::Replies;
use super::side::Side;

/// How a model did, on clean text and on transcripts.
///
/// A question that lacks a reply on either side is in no accuracy, so that both are of the same questions. A clone is cheap.
#[derive(Clone)]
pub struct Evaluation {
    pub(super) set: Arc<Labelled>,
    pub(super) replies: Arc<Replies>,
    /// For each question, by [`Side`].
    pub(super) grades: Arc<[[Option<Grade>; 2]]>,
    pub(super) total: Means,
    pub(super) p_value: Option<f64>,
    pub(super) breakdown: Arc<Breakdown>,
}

/// The replies on one side that are no plain answer.
pub struct Mishaps {
    pub unparsable: usize,
    pub refusals: usize,
    pub truncated: usize,
    pub failed: usize,
}

impl Evaluation {
    pub(super) fn new(set: Arc<Labelled>, replies: Replies) -> Result<Self> {
        let grades = replies.judge(|index, reply| Ok(set.grader.grade(reply, &set.labels[index])))?;
        let answered = complete(&grades, &replies.sides);
        let scored =
            Vec::<Scored>::from_iter(answered.map(|(index, scores)| (&set.selection.questions[index], scores)));
        let (mut paired, seed) = (Paired::new(set.selection.run.settings.reuses_clauses()), set.options.seed);
        scored.iter().for_each(|(question, scores)| paired.add(&question.spoken(), *scores));
        let (total, p_value, breakdown) = (paired.means(seed), paired.p_value(seed), Breakdown::new(&set, &scored)?);
        Ok(Self { set, replies: replies.into(), grades: grades.into(), total, p_value, breakdown: breakdown.into() })
    }

    /// The mean score, from 0 to 1. It has no value if no question was answered on that side.
    pub fn accuracy(&self, side: Side) -> Statistic {
        self.total.each[side as usize]
    }

    /// The accuracy on clean text less that on transcripts, with a paired interval.
    pub fn accuracy_drop(&self) -> Statistic {
        self.total.difference
    }

    /// How many replies were wanted and did not come: the server failed, or the file has no such row.
    pub fn failed(&self) -> u64 {
        self.replies.failed()
    }

    /// Why the asking stopped early, if it did. The same call again goes on from there.
    pub fn stopped(&self) -> Option<&Message> {
        self.replies.stopped.as_ref()
    }

    /// The name of the run whose questions were answered.
    pub fn run(&self) -> &str {
        &self.set.selection.run.name
    }

    /// The index and scores of each question that counts.
    pub(super) fn answered(&self) -> impl Iterator<Item = (usize, [Option<f64>; 2])> {
        complete(&self.grades, &self.replies.sides)
    }

    /// The questions whose two scores differ, from the greatest loss to the greatest gain. Of equal ones, the first has
    /// the fewest errors, where the cause is easiest to see.
    pub(super) fn flipped(&self) -> Vec<(usize, [&Grade; 2])> {
        let both =
            self.grades.iter().enumerate().filter_map(|(index, [a, b])| Some((index, [a.as_ref()?, b.as_ref()?])));
        let mut flipped = Vec::from_iter(both.filter(|(_, [clean, asr])| clean.score != asr.score));
        let key = |&(index, [clean, asr]): &(usize, [&Grade; 2])| {
            (asr.score - clean.score, self.set.selection.questions[index].score.errors.wrapping_sub(1))
        };
        flipped.sort_by(|a, b| key(a).0.total_cmp(&key(b).0).then(key(a).1.cmp(&key(b).1)));
        flipped
    }

    /// The share of answers that equal a label.
    pub(super) fn exact_match(&self, side: Side) -> Option<f64> {
        let is_exact =
            |(index, _): &(usize, _)| self.grades[*index][side as usize].as_ref().is_some_and(|grade| grade.is_exact);
        self.accuracy(side).value.map(|_| self.answered().filter(is_exact).count() as f64 / self.total.questions as f64)
    }

    /// `None` for a side that was not put to the model.
    pub(super) fn mishaps(&self, side: Side) -> Option<Mishaps> {
        let grades = || self.grades.iter().filter_map(|both| both[side as usize].as_ref());
        let replies = self.replies.each.iter().filter_map(|both| both[side as usize].as_ref());
        self.replies.sides.contains(&side).then(|| Mishaps {
            unparsable: grades().filter(|grade| grade.kind == ReplyKind::Unparsable).count(),
            refusals: grades().filter(|grade| grade.kind == ReplyKind::Refusal).count(),
            truncated: replies.filter(|reply| reply.truncated).count(),
            failed: self.grades.len() - grades().count(),
        })
    }
}

fn complete(grades: &[[Option<Grade>; 2]], sides: &[Side]) -> impl Iterator<Item = (usize, [Option<f64>; 2])> {
    let scores = grades.iter().map(|both| both.each_ref().map(|grade| grade.as_ref().map(|grade| grade.score)));
    scores.enumerate().filter(move |(_, scores)| sides.iter().all(|&side| scores[side as usize].is_some()))
}

impl fmt::Debug for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Evaluation")
            .field("run", &self.run())
            .field("method", &self.replies.method)
            .finish_non_exhaustive()
    }
}
