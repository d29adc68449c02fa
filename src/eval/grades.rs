//! The grades of all of a model's replies, and the figures that they make.

use mishear_base::error::Result;

use super::grading::Grade;
use super::metrics::{pseudo_values, slots};
use super::options::Metric;
use super::questions::Labelled;
use super::reading::{ReplyKind, is_refusal, json_in, option_texts};
use super::replies::Replies;
use super::side::Side;
use crate::llm::Reply;

/// One way of grading each question.
#[derive(Clone, Copy, PartialEq)]
pub enum Grading {
    /// The reply on that side, against the clean labels.
    Of(Side),
    /// The reply on the transcripts, against the labels as they were heard.
    Carried,
}

pub const BOTH: [Grading; 2] = [Grading::Of(Side::Clean), Grading::Of(Side::Asr)];

pub struct Grades {
    metric: Metric,
    /// For each question, by [`Side`].
    each: Vec<[Option<Grade>; 3]>,
    /// Empty unless the labels are spans.
    carried: Vec<Option<Grade>>,
    /// The questions that count: those with a reply on each side that was asked.
    pub answered: Vec<usize>,
}

impl Grades {
    pub fn of(set: &Labelled, replies: &Replies) -> Result<Self> {
        let each = replies.judge(|index, side, reply| grade(set, index, [side, Side::Clean], reply))?;
        let (metric, mut carried) = (set.grader.metric, Vec::new());
        // Under exact match, the label may as well be a class.
        let differs = |index: usize| set.carried_labels(index).is_ok_and(|labels| labels != set.labels[index]);
        if set.may_carry() && (metric != Metric::Exact || (0..each.len()).any(differs)) {
            let again = |index, side, reply: &Reply| {
                (side == Side::Asr).then(|| grade(set, index, [side; 2], reply)).transpose()
            };
            carried.extend(replies.judge(again)?.into_iter().map(|[_, asr, _]| asr.flatten()));
        }
        let answered = (0..each.len()).filter(|&index| each[index].iter().any(Option::is_some)).collect();
        Ok(Self { metric, each, carried, answered })
    }

    pub fn get(&self, index: usize, grading: Grading) -> Option<&Grade> {
        match grading {
            Grading::Of(side) => self.each[index][side as usize].as_ref(),
            Grading::Carried => self.carried.get(index)?.as_ref(),
        }
    }

    /// One for each of these questions, whose mean is their figure. `None` if they are not graded so.
    pub fn values(&self, questions: &[usize], grading: Grading) -> Option<Vec<f64>> {
        let grades = self.all(questions, grading)?;
        Some(match self.metric {
            Metric::MacroF1 | Metric::SlotF1 | Metric::Cer => {
                pseudo_values(&Vec::from_iter(grades.iter().map(|grade| &grade.counts)))
            }
            _ => grades.iter().map(|grade| grade.score).collect(),
        })
    }

    /// The share of answers that equal a label.
    pub fn exact_match(&self, grading: Grading) -> Option<f64> {
        let grades = self.all(&self.answered, grading)?;
        Some(grades.iter().filter(|grade| grade.is_exact).count() as f64 / grades.len() as f64)
    }

    pub fn all(&self, questions: &[usize], grading: Grading) -> Option<Vec<&Grade>> {
        questions
            .iter()
            .map(|&index| self.get(index, grading))
            .collect::<Option<Vec<_>>>()
            .filter(|all| !all.is_empty())
    }
}

/// `sides` are the text that was answered, and the one whose labels it is held against.
fn grade(set: &Labelled, index: usize, sides: [Side; 2], reply: &Reply) -> Result<Grade> {
    let (question, layout, grader) = (&set.selection.questions[index], set.layout(), &set.grader);
    if grader.metric == Metric::SlotF1 {
        let matched = match grader.text_of(reply) {
            Ok(text) if is_refusal(text) => Err(ReplyKind::Refusal),
            Ok(text) => {
                let answer =
                    json_in(text).and_then(|json| serde_json::from_str(json).ok()).unwrap_or_else(|| text.into());
                slots::judge(&answer, question, layout, &set.options.label_column, sides)?.ok_or(ReplyKind::Unparsable)
            }
            Err(kind) => Err(kind),
        };
        return Ok(Grade::of_slots(matched, set.labels[index].len()));
    }
    if grader.metric == Metric::Cer {
        return Grade::of_text(grader.text_of(reply), &set.labels[index][0], set.selection.norm);
    }
    // A model may copy an option as it read it, or put it right.
    let options = || {
        let of = |side| {
            Some(option_texts(
                grader.choices.names(),
                &question.cells(layout, side).ok()?,
                &question.texts(layout, side).ok()?,
            ))
        };
        [sides[0], Side::Clean].into_iter().filter_map(of).flatten().collect()
    };
    let carried = (sides[1] != Side::Clean).then(|| set.carried_labels(index)).transpose()?;
    Ok(grader.grade(reply, carried.as_ref().unwrap_or(&set.labels[index]), options))
}
