//! A real pair, as what became of each token of its text.

use mishear_base::error::Result;
use mishear_text::score::align::Edit;
use mishear_text::score::diff::Alignment;
use mishear_text::score::{Norm, Score};
use serde::{Deserialize, Serialize};

use super::zh::text::Text;

/// All but the first are one error.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    Kept,
    Substituted,
    Deleted,
    /// It is kept, and a character is inserted after it.
    Followed,
}

pub struct Example<'a> {
    pub said: Text<'a>,
    pub heard: Text<'a>,
    pub fates: Vec<Fate>,
    /// For each token that was said, the index of the one that it was heard as.
    pub partners: Vec<Option<usize>>,
    /// Each inserted token's index in `heard`.
    pub inserted: Vec<usize>,
    /// The insertions that no fate accounts for, such as all but one of a loop.
    pub surplus: usize,
    /// As a run would store it.
    pub whole_score: Score,
}

impl<'a> Example<'a> {
    pub fn new(text: &'a str, transcript: &'a str) -> Result<Self> {
        let alignment = Alignment::new(text, transcript, Norm::Standard2)?;
        let (mut fates, mut partners, mut inserted, mut hosts) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for step in alignment.steps() {
            fates.push(match step.edit {
                Edit::Keep => Fate::Kept,
                Edit::Substitute => Fate::Substituted,
                Edit::Delete => Fate::Deleted,
                Edit::Insert => {
                    inserted.push(step.heard.start);
                    hosts.push(step.said.start.saturating_sub(1));
                    continue;
                }
            });
            partners.push(step.heard.clone().next());
        }
        let mut surplus = 0;
        for host in hosts {
            match fates.get_mut(host) {
                Some(fate @ Fate::Kept) => *fate = Fate::Followed,
                _ => surplus += 1,
            }
        }
        let (said, heard) = (Text::of_units(text, &alignment.said), Text::of_units(transcript, &alignment.heard));
        let whole_score = Score::of(text, transcript, Norm::Standard2)?;
        Ok(Self { said, heard, fates, partners, inserted, surplus, whole_score })
    }

    pub fn is_wrong(&self, at: usize) -> bool {
        self.fates.get(at).is_some_and(|fate| *fate != Fate::Kept)
    }

    /// Without the surplus.
    pub fn score(&self) -> Score {
        let errors = self.fates.iter().filter(|fate| **fate != Fate::Kept).count();
        Score::new(errors as u64, self.fates.len() as u64)
    }

    /// Each substituted token's index, with the character that it was heard as.
    pub fn substitutions(&self) -> impl Iterator<Item = (usize, char)> {
        let substituted = (0..self.fates.len()).filter(|&at| self.fates[at] == Fate::Substituted);
        substituted.filter_map(|at| Some((at, self.heard.tokens[self.partners[at]?].c)))
    }
}

/// The examples of each text, which must be neighbours.
pub fn by_text<'a, 'b>(examples: &'a [&'b Example<'b>]) -> impl Iterator<Item = &'a [&'b Example<'b>]> {
    examples.chunk_by(|a, b| a.said.written == b.said.written)
}

/// Calls `visit` with each example, and with `model` as it would be without any example of that text.
///
/// The weights of counts are learnt from these, so they say how far counts can be trusted on a new text.
pub fn leave_one_out<M>(
    model: &mut M,
    examples: &[&Example],
    count: impl Fn(&mut M, &Example, i32),
    mut visit: impl FnMut(&M, &Example),
) {
    examples.iter().for_each(|example| count(model, example, 1));
    for same_text in by_text(examples) {
        same_text.iter().for_each(|example| count(model, example, -1));
        same_text.iter().for_each(|example| visit(model, example));
        same_text.iter().for_each(|example| count(model, example, 1));
    }
}
