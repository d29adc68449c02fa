//! All that is learnt from pairs, and how a transcript is drawn from it.

use mishear_base::error::Result;
use mishear_base::random::Random;
use mishear_text::score::Score;
use serde::{Deserialize, Serialize};

use super::difficulty::{Amount, Difficulty};
use super::edits::{Edits, SHORTEST_LOOP};
use super::example::{Example, Fate};
use super::placement::Placement;
use super::risk::Risk;
use super::substitution::{Place, Substitution};
use super::zh::style::{HeardChar, Style};
use super::zh::text::Text;

/// Its parts, in the order in which a draw uses them.
#[derive(Serialize, Deserialize)]
pub struct Noise {
    risk: Risk,
    difficulty: Difficulty,
    placement: Placement,
    edits: Edits,
    substitution: Substitution,
    style: Style,
}

impl Noise {
    /// Each example must have a token, and those of one text must be neighbours.
    pub fn learn(examples: &[&Example]) -> Self {
        let ((risk, log_odds), substitution) = rayon::join(|| Risk::learn(examples), || Substitution::learn(examples));
        let (difficulty, placement) = (Difficulty::learn(examples, &log_odds), Placement::learn(examples, &log_odds));
        Self { risk, difficulty, placement, edits: Edits::learn(examples), substitution, style: Style::learn(examples) }
    }

    pub fn amount_for(&self, cer: f64) -> Amount {
        self.difficulty.amount_for(cer)
    }

    /// A function that draws a transcript of this text. One with nothing to say stays as it is.
    pub fn for_text(&self, written: &str, amount: Amount) -> Result<impl Fn(Random) -> String> {
        let text = Text::new(written)?;
        let log_odds = self.risk.log_odds(&text);
        Ok(move |mut random| match text.tokens.is_empty() {
            true => written.to_owned(),
            false => self.style.write(&text, &self.hear(&text, &log_odds, amount, &mut random), &mut random),
        })
    }

    fn hear(&self, text: &Text, log_odds: &[f32], amount: Amount, random: &mut Random) -> Vec<HeardChar> {
        let errors = self.difficulty.draw(log_odds, amount, random);
        let wrong = self.placement.draw(text, log_odds, errors, random);
        let fates = self.edits.draw_fates(text, &wrong, &self.risk.fates, random);
        // A surplus would take the noise past an amount that was asked for.
        let score = Score::new(errors as u64, wrong.len() as u64);
        let surplus = if let Amount::AsLearnt = amount { self.edits.draw_surplus(score, random) } else { 0 };
        let hosts = || (0..fates.len()).filter(|&at| matches!(fates[at], Fate::Substituted | Fate::Followed));
        let host = hosts().nth(random.below(hosts().count())).filter(|_| surplus > 0);

        let mut heard = Vec::<HeardChar>::with_capacity(fates.len() + surplus + 1);
        for (at, (token, fate)) in text.tokens.iter().zip(&fates).enumerate() {
            let (previous, wrong) = (heard.last().map(|last| last.c), |c| HeardChar { c, at, is_kept: false });
            match fate {
                Fate::Kept | Fate::Followed => heard.push(HeardChar { c: token.c, at, is_kept: true }),
                Fate::Substituted => {
                    heard.push(wrong(self.substitution.draw(&Place { text, fates: &fates, at, previous }, random)))
                }
                Fate::Deleted => {}
            }
            let inserted = usize::from(*fate == Fate::Followed) + if host == Some(at) { surplus } else { 0 };
            let period = (inserted >= SHORTEST_LOOP).then(|| 1 + random.below(heard.len().min(inserted / 4)));
            for _ in 0..inserted {
                heard.push(wrong(match period {
                    Some(period) => heard[heard.len() - period].c,
                    None => self.edits.draw_inserted(heard.last().map(|last| last.c), random),
                }));
            }
        }
        heard
    }
}
