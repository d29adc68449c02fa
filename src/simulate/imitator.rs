//! What the error model of any language can do.

use mishear_base::error::Result;
use mishear_base::random::Random;

use super::counts::Key;
use super::difficulty::Amount;
use super::example::{Example, Tokens};

pub trait Imitator: Sized + Sync {
    type Token: Key + Send;
    type Text<'a>: Tokens<Token = Self::Token> + Send;

    fn example<'a>(text: &'a str, transcript: &'a str) -> Result<Example<Self::Text<'a>>>;

    /// Each example must have a token, and those of one text must be neighbours.
    fn learn(examples: &[&Example<Self::Text<'_>>]) -> Result<Self>;

    /// A function that draws a transcript of this text. One with nothing to say stays as it is.
    fn for_text(&self, written: &str, amount: Amount) -> Result<impl Fn(Random) -> String>;
}
