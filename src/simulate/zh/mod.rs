//! What the error model knows of Mandarin: its characters, their sounds, and how a recogniser writes them.

pub mod style;
pub mod text;
pub mod vocabulary;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_text::lang::{self, zh::Mandarin};

/// Refuses a language whose errors the model cannot learn or draw.
pub fn require_simulated(language: &str) -> Result<()> {
    match lang::find(language)?.code() {
        Mandarin::CODE => Ok(()),
        other => {
            Err(Error::Input(message!("errors can be simulated only in {:?}, and not in {other:?}", Mandarin::CODE)))
        }
    }
}
