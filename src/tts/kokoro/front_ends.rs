//! What turns the text of each language into Kokoro's phonemes.

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_kokoro::Source;

use super::phonemiser::Phonemiser;
use super::{en, zh};

/// Each with the letter that the names of its voices start with. The first of a language is its usual one.
const PHONEMISERS: [(char, &dyn Phonemiser); 3] = [('z', &zh::Pinyin), ('a', &en::AMERICAN), ('b', &en::BRITISH)];

/// The first of all serves a voice that is not in the catalogue.
pub fn of_voice(name: &str) -> &'static dyn Phonemiser {
    let is_published = Source::VOICES.iter().any(|voice| voice.name == name);
    PHONEMISERS.into_iter().find(|(letter, _)| is_published && name.starts_with(*letter)).unwrap_or(PHONEMISERS[0]).1
}

pub fn of_language(code: &str) -> Result<&'static dyn Phonemiser> {
    let found =
        PHONEMISERS.into_iter().map(|(_, phonemiser)| phonemiser).find(|phonemiser| phonemiser.language() == code);
    found.ok_or_else(|| Error::Input(message!("the built-in voices cannot read the language {code:?}")))
}
