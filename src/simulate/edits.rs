//! Whether an error is a substitution, a deletion or an insertion, and what is inserted.

use mishear_base::random::Random;
use mishear_corpus::LONGEST_TEXT;
use mishear_text::score::Score;
use serde::{Deserialize, Serialize};

use super::counts::{Context, Counts, choose};
use super::example::{Example, Fate};
use super::zh::text::Text;
use super::zh::vocabulary::Vocabulary;

const ERRORS: [Fate; 3] = [Fate::Substituted, Fate::Deleted, Fate::Followed];

/// This many insertions, or more, are the recogniser repeating itself.
pub const SHORTEST_LOOP: usize = 8;

#[derive(Default, Serialize, Deserialize)]
pub struct Edits {
    /// An error's kind, by the fate of the token before it and by whether all the tokens after it are wrong too.
    kinds: Counts<(Fate, bool), Fate>,
    /// By the character before. `None` repeats that character.
    inserted: Counts<Context, Option<char>>,
    /// Each example's surplus, by the index of the severity that it has without it.
    surpluses: Counts<usize, usize>,
}

/// Where the run of errors that ends the text begins.
fn wrong_from(wrong: impl DoubleEndedIterator<Item = bool> + ExactSizeIterator) -> usize {
    wrong.into_iter().rposition(|wrong| !wrong).map_or(0, |right| right + 1)
}

impl Edits {
    pub fn learn(examples: &[&Example]) -> Self {
        let mut edits = Self::default();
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
                let (c, before) = (example.heard.tokens[at].c, at.checked_sub(1).map(|at| example.heard.tokens[at].c));
                for context in before.map(Context::Character).into_iter().chain([Context::Any]) {
                    edits.inserted.add(context, Some(c).filter(|_| before != Some(c)), 1);
                }
            }
        }
        edits
    }

    /// `seen` has what became of each character, since some, such as 的, are often deleted.
    pub fn draw_fates(
        &self,
        text: &Text,
        wrong: &[bool],
        seen: &Counts<Context, Fate>,
        random: &mut Random,
    ) -> Vec<Fate> {
        let (tail, mut fate) = (wrong_from(wrong.iter().copied()), Fate::Kept);
        let next = |at: usize| {
            if !wrong[at] {
                fate = Fate::Kept;
                return fate;
            }
            let (kinds, own) = (self.kinds.of(&(fate, at >= tail)), seen.of(&Context::Character(text.tokens[at].c)));
            let weights = ERRORS.map(|kind| {
                let usual = (kinds.count(&kind) + f32::from(kind == Fate::Substituted)) / (kinds.total() + 1.0);
                f64::from(5.0 * usual + if fate == Fate::Kept { own.count(&kind) } else { 0.0 })
            });
            fate = ERRORS[choose(weights.into_iter(), random.fraction()).unwrap_or_default()];
            fate
        };
        (0..wrong.len()).map(next).collect()
    }

    pub fn draw_inserted(&self, before: Option<char>, random: &mut Random) -> char {
        let contexts = before.map(Context::Character).into_iter().chain([Context::Any]);
        let seen = contexts.into_iter().find_map(|context| self.inserted.of(&context).draw(5.0, random));
        seen.and_then(|c| c.or(before)).unwrap_or_else(|| Vocabulary::shared().draw(random))
    }

    pub fn draw_surplus(&self, score: Score, random: &mut Random) -> usize {
        let seen = self.surpluses.of(&(score.severity() as usize)).at(random.fraction());
        seen.map_or(0, |surplus| LONGEST_TEXT.min(*surplus))
    }
}
