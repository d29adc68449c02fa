//! A real pair, as what became of each token of its text.

use mishear_text::score::Score;
use mishear_text::score::align::Edit;
use mishear_text::score::diff::Alignment;
use serde::{Deserialize, Serialize};

use super::counts::{Context, Key};

/// A text as its tokens: the characters or the words that are counted.
pub trait Tokens: Sync {
    type Token: Key;

    fn written(&self) -> &str;

    fn token(&self, at: usize) -> Self::Token;

    /// The byte at which it is written.
    fn start(&self, at: usize) -> usize;

    /// How it is tied to the one before: 0 in a word, 1 across words, and not at all over a pause.
    fn link(&self, at: usize) -> Option<usize>;

    /// Its class, itself, and itself with each neighbour.
    fn contexts(&self, at: usize) -> [Context<Self::Token>; 4];
}

/// All but the first are one error.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    Kept,
    Substituted,
    Deleted,
    /// It is kept, and a token is inserted after it.
    Followed,
}

pub struct Example<T> {
    pub said: T,
    pub heard: T,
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

impl<T: Tokens> Example<T> {
    /// `said` and `heard` have a token for each unit of the alignment.
    pub fn aligned(alignment: &Alignment, [said, heard]: [T; 2], whole_score: Score) -> Self {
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
        Self { said, heard, fates, partners, inserted, surplus, whole_score }
    }

    pub fn is_wrong(&self, at: usize) -> bool {
        self.fates.get(at).is_some_and(|fate| *fate != Fate::Kept)
    }

    /// Without the surplus.
    pub fn score(&self) -> Score {
        let errors = self.fates.iter().filter(|fate| **fate != Fate::Kept).count();
        Score::new(errors as u64, self.fates.len() as u64)
    }

    /// Each substituted token's index, with what it was heard as.
    pub fn substitutions(&self) -> impl Iterator<Item = (usize, T::Token)> {
        let substituted = (0..self.fates.len()).filter(|&at| self.fates[at] == Fate::Substituted);
        substituted.filter_map(|at| Some((at, self.heard.token(self.partners[at]?))))
    }
}

/// The examples of each text, which must be neighbours.
pub fn by_text<'a, 'b, T: Tokens>(examples: &'a [&'b Example<T>]) -> impl Iterator<Item = &'a [&'b Example<T>]> {
    examples.chunk_by(|a, b| a.said.written() == b.said.written())
}

/// Calls `visit` with each example, and with `model` as it would be without any example of that text.
///
/// The weights of counts are learnt from these, so they say how far counts can be trusted on a new text.
pub fn leave_one_out<M, T: Tokens>(
    model: &mut M,
    examples: &[&Example<T>],
    count: impl Fn(&mut M, &Example<T>, i32),
    mut visit: impl FnMut(&M, &Example<T>),
) {
    examples.iter().for_each(|example| count(model, example, 1));
    for same_text in by_text(examples) {
        same_text.iter().for_each(|example| count(model, example, -1));
        same_text.iter().for_each(|example| visit(model, example));
        same_text.iter().for_each(|example| count(model, example, 1));
    }
}
