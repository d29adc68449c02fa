//! Accuracy by severity, condition, cause of error and any column.

use std::collections::{BTreeSet, HashMap};

use mishear_base::error::Result;
use mishear_text::score::Severity;
use mishear_text::score::cause::{self, Cause};
use mishear_text::score::diff::Alignment;
use rayon::prelude::*;

use super::paired::{Means, Paired};
use super::question::Question;
use super::questions::Labelled;
use crate::audit::natural_order;

const NO_ERROR: &str = "none";

/// A question with its two scores.
pub type Scored<'a> = (&'a Question, [Option<f64>; 2]);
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
    pub fn new(set: &Labelled, scored: &[Scored]) -> Result<Self> {
        let condition = &set.selection.variants[1].0;
        let in_order = |names: Vec<Vec<String>>| {
            let mut groups = Vec::from_iter(grouped(scored, names, set));
            groups.sort_by_cached_key(|(name, _)| natural_order(name));
            groups
        };
        let each =
            |name: &dyn Fn(&Question) -> String| scored.iter().map(|(question, _)| vec![name(question)]).collect();
        let by =
            |question: &Question| Vec::from_iter(set.by.iter().map(|(_, column)| question.value(column))).join(", ");
        let mut causes =
            grouped(scored, scored.par_iter().map(|(question, _)| causes(question)).collect::<Result<_>>()?, set);
        let names = [NO_ERROR].into_iter().chain(Cause::ALL.map(Cause::name));
        Ok(Self {
            severity: by_severity(scored, set),
            condition: in_order(each(&|question| question.value(condition))),
            cause: names.filter_map(|name| causes.remove_entry(name)).collect(),
            by: if set.by.is_empty() { Vec::new() } else { in_order(each(&by)) },
        })
    }
}

pub fn by_severity(scored: &[Scored], set: &Labelled) -> Groups {
    let groups = grouped(scored, scored.iter().map(|(question, _)| vec![question.severity.to_string()]).collect(), set);
    let group = |name: String| (name.clone(), groups.get(&name).copied().unwrap_or_default());
    Severity::ALL.map(|severity| group(severity.to_string())).into()
}

/// `names` has the groups that each question is in.
fn grouped(scored: &[Scored], names: Vec<Vec<String>>, set: &Labelled) -> HashMap<String, Means> {
    let (mut groups, shares_clauses) = (HashMap::new(), set.selection.run.settings.reuses_clauses());
    for ((question, scores), names) in scored.iter().zip(names) {
        let spoken = question.spoken();
        names
            .into_iter()
            .for_each(|name| groups.entry(name).or_insert_with(|| Paired::new(shares_clauses)).add(&spoken, *scores));
    }
    groups.into_iter().map(|(name, paired)| (name, paired.means(set.options.seed))).collect()
}

fn causes(question: &Question) -> Result<Vec<String>> {
    let mut names = BTreeSet::new();
    for take in question.takes.iter().filter(|take| take.score.errors > 0) {
        let errors = cause::of_errors(&Alignment::new(&take.text, &take.asr_text, take.norm)?)?;
        names.extend(errors.into_iter().map(|(_, cause)| cause.name()));
    }
    Ok(if names.is_empty() { vec![NO_ERROR.into()] } else { names.into_iter().map(Into::into).collect() })
}
