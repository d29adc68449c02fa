//! The choice between two standards of pronunciation.

use mishear_base::error::{Error, Result};
use mishear_base::message;

/// Whose readings the built-in voices use, where Taiwan and the mainland differ.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Accent {
    /// Taiwan's: 垃圾 is lèsè.
    #[default]
    Tw,
    /// The mainland's: 垃圾 is lājī.
    Cn,
}

impl Accent {
    /// Refuses a choice that would change nothing in this language.
    pub(super) fn require_default(self, language: &str) -> Result<()> {
        match self == Self::default() {
            true => Ok(()),
            false => Err(Error::Input(message!("the accents are Mandarin's, and {language:?} has none to choose"))),
        }
    }
}
