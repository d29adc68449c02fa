//! How a model did, on clean text and on transcripts.

use std::fmt;
use std::sync::Arc;

use super::correction::Correction;
use super::options::Metric;
use mishear_base::Message;
use mishear_base::error::Result;
use mishear_text::score::stats::Statistic;

use super::breakdown::Breakdown;
use super::grades::{BOTH, Grades, Grading};
use super::grading::Grade;
use super::mishaps::Mishaps;
use super::paired::{Means, Paired};
use super::questions::Labelled;
use super::replies::Replies;
use super::side::Side;

/// How a model did, on clean text and on transcripts.
///
/// A question that lacks a reply on any side is in no accuracy, so that all are of the same questions. A clone is cheap.
#[derive(Clone)]
pub struct Evaluation {
    pub(super) set: Arc<Labelled>,
    pub(super) replies: Arc<Replies>,
    pub(super) grades: Arc<Grades>,
    pub(super) total: Means,
    pub(super) p_value: Option<f64>,
    /// Clean text against the transcripts with their carried spans.
    pub(super) carried: Means,
    /// Clean text against the control, and the control against the transcripts.
    pub(super) form: Means,
    pub(super) mishearing: Means,
    pub(super) breakdown: Arc<Breakdown>,
    /// Under [`Metric::Cer`].
    pub(super) correction: Option<Arc<Correction>>,
}

impl Evaluation {
    pub(super) fn new(set: Arc<Labelled>, replies: Replies) -> Result<Self> {
        let (grades, seed) = (Grades::of(&set, &replies)?, set.options.seed);
        let pair = |gradings: [Grading; 2]| {
            Paired::new(
                &set.selection,
                &grades.answered,
                gradings.map(|grading| grades.values(&grades.answered, grading)),
            )
        };
        let ([clean, asr, control], paired) = (Side::ALL.map(Grading::Of), pair(BOTH));
        let pairs =
            [([clean, Grading::Carried], Grading::Carried), ([clean, control], control), ([control, asr], control)];
        let [carried, form, mishearing] = pairs.map(|(gradings, needed)| match grades.all(&grades.answered, needed) {
            Some(_) => pair(gradings).means(seed),
            None => Means::default(),
        });
        let (total, p_value, breakdown) =
            (paired.means(seed), paired.p_value(seed), Breakdown::new(&set, &grades)?.into());
        let correction =
            (set.grader.metric == Metric::Cer).then(|| Correction::of(&set, &grades).map(Arc::new)).transpose()?;
        Ok(Self {
            correction,
            set,
            replies: replies.into(),
            grades: grades.into(),
            total,
            p_value,
            carried,
            form,
            mishearing,
            breakdown,
        })
    }

    /// The metric's figure, from 0 to 1. It has no value if no question was answered on that side.
    pub fn accuracy(&self, side: Side) -> Statistic {
        if side == Side::Control { self.form.each[1] } else { self.total.each[side as usize] }
    }

    /// The figure on transcripts, where each answer is held against its span as it was heard. It has a value only if the
    /// labels are spans.
    pub fn carried_accuracy(&self) -> Statistic {
        self.carried.each[1]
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

    /// The questions whose two scores differ, from the greatest loss to the greatest gain. Of equal ones, the first has
    /// the fewest errors, where the cause is easiest to see.
    pub(super) fn flipped(&self) -> Vec<(usize, [&Grade; 2])> {
        let both = self.grades.answered.iter().filter_map(|&index| {
            let [clean, asr] = BOTH.map(|grading| self.grades.get(index, grading));
            Some((index, [clean?, asr?]))
        });
        let mut flipped = Vec::from_iter(both.filter(|(_, [clean, asr])| clean.score != asr.score));
        let key = |&(index, [clean, asr]): &(usize, [&Grade; 2])| {
            (asr.score - clean.score, self.set.selection.questions[index].score.errors.wrapping_sub(1))
        };
        flipped.sort_by(|a, b| key(a).0.total_cmp(&key(b).0).then(key(a).1.cmp(&key(b).1)));
        flipped
    }

    /// `None` for a side that was not put to the model.
    pub(super) fn mishaps(&self, side: Side) -> Option<Mishaps> {
        let grades = self.grades.all(&self.grades.answered, Grading::Of(side)).into_iter().flatten();
        self.replies.mishaps(side, grades.map(|grade| grade.kind))
    }

    /// The clean text and the transcript, and the control if it was answered.
    pub(super) fn shown_sides(&self) -> &'static [Side] {
        if self.replies.sides.contains(&Side::Control) { &Side::ALL } else { &Side::BOTH }
    }
}

impl fmt::Debug for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Evaluation")
            .field("run", &self.run())
            .field("method", &self.replies.method)
            .finish_non_exhaustive()
    }
}
