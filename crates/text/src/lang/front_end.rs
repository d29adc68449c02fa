//! What a run needs of the part that turns a language's text into sounds.

use std::any::Any;

use mishear_base::error::Result;

/// How a language's text is read aloud, under a run's accent and lexicon.
///
/// The sounds themselves differ too much between languages to share a type. A voice that takes sounds casts the front
/// end, through [`Any`], to that of the language which it speaks.
pub trait FrontEnd: Any + Send + Sync {
    /// The hash of its lexicon, if it has one. A run records it.
    fn lexicon_sha256(&self) -> Option<String> {
        None
    }

    /// For a voice that takes text: the text with the lexicon's respellings, and whether it also holds a word that the
    /// lexicon gives as sounds, which such a voice cannot be told.
    fn respell(&self, text: &str) -> (String, bool) {
        (text.into(), false)
    }

    /// About how long the text takes to say, for an estimate.
    fn seconds(&self, text: &str) -> Result<f64>;

    /// Loads the dictionaries that reading this text needs. A run calls it while its models load.
    fn warm_up(&self, _text: &str) {}
}
