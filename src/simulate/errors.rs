//! Which tokens of a text are wrong, and in what way. It knows no language.

use mishear_base::random::Random;
use mishear_text::score::Score;
use serde::{Deserialize, Serialize};

use super::counts::Key;
use super::difficulty::{Amount, Difficulty};
use super::edits::{Edits, SHORTEST_LOOP};
use super::example::{Example, Fate, Tokens};
use super::placement::Placement;
use super::risk::Risk;

/// Its parts, in the order in which a draw uses them.
#[derive(Serialize, Deserialize)]
pub struct Errors<T: Key> {
    pub risk: Risk<T>,
    pub difficulty: Difficulty,
    placement: Placement,
    edits: Edits<T>,
}

/// A token that was heard.
#[derive(Clone, Copy)]
pub struct Heard<T> {
    pub token: T,
    /// The place of the token that it stands for or follows.
    pub at: usize,
    pub is_kept: bool,
}

/// A token among its neighbours. Tokens are heard from left to right.
pub struct Place<'a, Text: Tokens> {
    pub text: &'a Text,
    pub fates: &'a [Fate],
    pub at: usize,
    /// The last token that was heard before it.
    pub previous: Option<Text::Token>,
}

impl<'a, Text: Tokens> Place<'a, Text> {
    pub fn of(example: &'a Example<Text>, at: usize) -> Self {
        let previous = example.partners[at].and_then(|at| Some(example.heard.token(at.checked_sub(1)?)));
        Self { text: &example.said, fates: &example.fates, at, previous }
    }

    pub fn wrong_neighbours(&self) -> usize {
        let fates = [self.at.wrapping_sub(1), self.at + 1].map(|at| self.fates.get(at));
        fates.into_iter().flatten().filter(|fate| **fate != Fate::Kept).count()
    }
}

impl<T: Key> Errors<T> {
    pub fn learn<Text: Tokens<Token = T>, const N: usize>(
        examples: &[&Example<Text>],
        features: impl Fn(&Risk<T>, &Text) -> Vec<[f32; N]>,
    ) -> Self {
        let (risk, log_odds) = Risk::learn(examples, features);
        let (difficulty, placement) = (Difficulty::learn(examples, &log_odds), Placement::learn(examples, &log_odds));
        Self { risk, difficulty, placement, edits: Edits::learn(examples) }
    }

    /// `substitute` draws what a token is heard as, and `invent` a token to insert that was never seen.
    pub fn draw<Text: Tokens<Token = T>>(
        &self,
        (text, log_odds): (&Text, &[f32]),
        amount: Amount,
        random: &mut Random,
        substitute: impl Fn(&Place<Text>, &mut Random) -> T,
        invent: impl Fn(&mut Random) -> T,
    ) -> Vec<Heard<T>> {
        let errors = self.difficulty.draw(log_odds, amount, random);
        let wrong = self.placement.draw(text, log_odds, errors, random);
        let fates = self.edits.draw_fates(text, &wrong, &self.risk.fates, random);
        // A surplus would take the noise past an amount that was asked for.
        let score = Score::new(errors as u64, wrong.len() as u64);
        let surplus = if let Amount::AsLearnt = amount { self.edits.draw_surplus(score, random) } else { 0 };
        let hosts = || (0..fates.len()).filter(|&at| matches!(fates[at], Fate::Substituted | Fate::Followed));
        let host = hosts().nth(random.below(hosts().count())).filter(|_| surplus > 0);

        let mut heard = Vec::<Heard<T>>::with_capacity(fates.len() + surplus + 1);
        let last = |heard: &[Heard<T>]| heard.last().map(|last| last.token.clone());
        for (at, fate) in fates.iter().enumerate() {
            let wrong = |token| Heard { token, at, is_kept: false };
            match fate {
                Fate::Kept | Fate::Followed => heard.push(Heard { token: text.token(at), at, is_kept: true }),
                Fate::Substituted => {
                    heard.push(wrong(substitute(&Place { text, fates: &fates, at, previous: last(&heard) }, random)))
                }
                Fate::Deleted => {}
            }
            let inserted = usize::from(*fate == Fate::Followed) + if host == Some(at) { surplus } else { 0 };
            let period = (inserted >= SHORTEST_LOOP).then(|| 1 + random.below(heard.len().min(inserted / 4)));
            for _ in 0..inserted {
                heard.push(wrong(match period {
                    Some(period) => heard[heard.len() - period].token.clone(),
                    None => self.edits.draw_inserted(last(&heard), random).unwrap_or_else(|| invent(random)),
                }));
            }
        }
        heard
    }
}
