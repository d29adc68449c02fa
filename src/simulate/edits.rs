//! Whether an error is a substitution, a deletion or an insertion, and what is inserted.

use mishear_base::random::Random;
use mishear_corpus::LONGEST_TEXT;
use mishear_text::score::Score;
use serde::{Deserialize, Serialize};

use super::counts::{Context, Counts, Key, choose};
use super::example::{Example, Fate, Tokens};

const ERRORS: [Fate; 3] = [Fate::Substituted, Fate::Deleted, Fate::Followed];

/// This many insertions, or more, are the recogniser repeating itself.
pub const SHORTEST_LOOP: usize = 8;

#[derive(Serialize, Deserialize)]
pub struct Edits<T: Key> {
    /// An error's kind, by the fate of the token before it and by whether all the tokens after it are wrong too.
    kinds: Counts<(Fate, bool), Fate>,
    /// By the token before. `None` repeats that token.
    inserted: Counts<Context<T>, Option<T>>,
    /// Each example's surplus, by the index of the severity that it has without it.
    surpluses: Counts<usize, usize>,
}

/// Where the run of errors that ends the text begins.
fn wrong_from(wrong: impl DoubleEndedIterator<Item = bool> + ExactSizeIterator) -> usize {
    wrong.into_iter().rposition(|wrong| !wrong).map_or(0, |right| right + 1)
}

impl<T: Key> Edits<T> {
    pub fn learn(examples: &[&Example<impl Tokens<Token = T>>]) -> Self {
        let mut edits = Self { kinds: Counts::default(), inserted: Counts::default(), surpluses: Counts::default() };
        for example in examples {
            let (tail, mut before) = (wrong_from(example.fates.iter().map(|fate| *fate != Fate::Kept)), Fate::Kept);
            for (at, &fate) in example.fates.iter().enumerate() {
                if fate != Fate::Kept {
                    edits.kinds.add((before, at >= tail), fate, 1);
                }
                before = fate;
            }
            edits.surpluses.add(example.score().severity() as usize, example.surplus, 1);
            for &at in example.inserted.iter().filter(|_| example.surplus < SHORTEST_LOOP) {
                let (token, before) = (example.heard.token(at), at.checked_sub(1).map(|at| example.heard.token(at)));
                let token = Some(token).filter(|token| before.as_ref() != Some(token));
                for context in before.map(Context::Token).into_iter().chain([Context::Any]) {
                    edits.inserted.add(context, token.clone(), 1);
                }
            }
        }
        edits
    }

    /// `seen` has what became of each token, since some are often deleted.
    pub fn draw_fates(
        &self,
        text: &impl Tokens<Token = T>,
        wrong: &[bool],
        seen: &Counts<Context<T>, Fate>,
        random: &mut Random,
    ) -> Vec<Fate> {
        let (tail, mut fate) = (wrong_from(wrong.iter().copied()), Fate::Kept);
        let next = |at: usize| {
            if !wrong[at] {
                fate = Fate::Kept;
                return fate;
            }
            let (kinds, own) = (self.kinds.of(&(fate, at >= tail)), seen.of(&Context::Token(text.token(at))));
            let weights = ERRORS.map(|kind| {
                let usual = (kinds.count(&kind) + f32::from(kind == Fate::Substituted)) / (kinds.total() + 1.0);
                f64::from(5.0 * usual + if fate == Fate::Kept { own.count(&kind) } else { 0.0 })
            });
            fate = ERRORS[choose(weights.into_iter(), random.fraction()).unwrap_or_default()];
            fate
        };
        (0..wrong.len()).map(next).collect()
    }

    /// `None` for one that was never seen.
    pub fn draw_inserted(&self, before: Option<T>, random: &mut Random) -> Option<T> {
        let contexts = before.clone().map(Context::Token).into_iter().chain([Context::Any]);
        let seen = contexts.into_iter().find_map(|context| self.inserted.of(&context).draw(5.0, random));
        seen?.clone().or(before)
    }

    pub fn draw_surplus(&self, score: Score, random: &mut Random) -> usize {
        let seen = self.surpluses.of(&(score.severity() as usize)).at(random.fraction());
        seen.map_or(0, |surplus| LONGEST_TEXT.min(*surplus))
    }
}
