//! What Kokoro needs of each language that it speaks.

use mishear_base::error::Result;
use mishear_text::lang::FrontEnd;

use crate::tts::{Manner, Spoken};

/// Spells the sounds that a language's front end gives in Kokoro's alphabet.
pub trait Phonemiser: Sync {
    /// The language's code.
    fn language(&self) -> &'static str;

    /// Rises when any text would be spelt otherwise.
    fn version(&self) -> u32;

    fn spell(&self, text: &str, front_end: &dyn FrontEnd, manner: &Manner) -> Result<Spoken>;

    /// For people: each word of a line with its reading. What is guessed or left unsaid is logged.
    fn show_readings(&self, line: &str, front_end: &dyn FrontEnd, mergers: &[String]) -> Result<String>;

    /// For people: all that is said.
    fn show_sounds(&self, line: &str, front_end: &dyn FrontEnd, mergers: &[String]) -> Result<String>;
}
