//! Accuracy by severity, condition, cause of error and any column.

use std::collections::{BTreeSet, HashMap};

use mishear_base::error::Result;
use mishear_text::score::Severity;
use mishear_text::score::cause::Cause;
use rayon::prelude::*;

use super::grades::{BOTH, Grades};
use super::paired::{Means, Paired};
use super::question::Question;
use super::questions::Labelled;
use crate::audit::natural_order;

const NO_ERROR: &str = "none";

pub type Groups = Vec<(String, Means)>;

pub struct Breakdown {
    /// With each severity, even one that no question has.
    pub severity: Groups,
    pub condition: Groups,
    /// A question is under each cause that it has an error of.
    pub cause: Groups,
    pub by: Groups,
}

impl Breakdown {
    pub fn new(set: &Labelled, grades: &Grades) -> Result<Self> {
        let (selection, condition) = (&set.selection, &set.selection.variants[1].0);
        let means = |questions: &[usize]| {
            Paired::new(selection, questions, BOTH.map(|grading| grades.values(questions, grading)))
                .means(set.options.seed)
        };
        let grouped = |names: Vec<Vec<String>>| {
            let mut groups = HashMap::<_, Vec<_>>::new();
            for (&index, names) in grades.answered.iter().zip(names) {
                names.into_iter().for_each(|name| groups.entry(name).or_default().push(index));
            }
            HashMap::<_, _>::from_iter(groups.into_iter().map(|(name, questions)| (name, means(&questions))))
        };
        let in_order = |name: &dyn Fn(&Question) -> String| {
            let names = grades.answered.iter().map(|&index| vec![name(&selection.questions[index])]);
            let mut groups = Vec::from_iter(grouped(names.collect()));
            groups.sort_by_cached_key(|(name, _)| natural_order(name));
            groups
        };
        let by =
            |question: &Question| Vec::from_iter(set.by.iter().map(|(_, column)| question.value(column))).join(", ");
        let mut causes = grouped(
            grades.answered.par_iter().map(|&index| causes(&selection.questions[index])).collect::<Result<_>>()?,
        );
        let names = [NO_ERROR].into_iter().chain(Cause::ALL.map(Cause::name));
        let of_severity = |severity: Severity| {
            let questions =
                grades.answered.iter().copied().filter(|&index| selection.questions[index].severity == severity);
            (severity.to_string(), means(&Vec::from_iter(questions)))
        };
        Ok(Self {
            severity: Severity::ALL.map(of_severity).into(),
            condition: in_order(&|question| question.value(condition)),
            cause: names.filter_map(|name| causes.remove_entry(name)).collect(),
            by: if set.by.is_empty() { Vec::new() } else { in_order(&by) },
        })
    }
}

fn causes(question: &Question) -> Result<Vec<String>> {
    let mut names = BTreeSet::new();
    for take in question.takes.iter().filter(|take| take.score.errors > 0) {
        names.extend(take.causes()?.iter().map(|cause| cause.name()));
    }
    Ok(if names.is_empty() { vec![NO_ERROR.into()] } else { names.into_iter().map(Into::into).collect() })
}
