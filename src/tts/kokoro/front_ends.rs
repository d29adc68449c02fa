//! What turns the text of each language into Kokoro's phonemes.

use mishear_base::error::{Error, Result};
use mishear_base::message;

use super::phonemiser::Phonemiser;
use super::zh;

/// The first also serves a voice that is not in the catalogue.
pub const PHONEMISERS: [&dyn Phonemiser; 1] = [&zh::Pinyin];

pub fn of_language(code: &str) -> Result<&'static dyn Phonemiser> {
    let found = PHONEMISERS.into_iter().find(|phonemiser| phonemiser.language() == code);
    found.ok_or_else(|| Error::Input(message!("the built-in voices cannot read the language {code:?}")))
}
