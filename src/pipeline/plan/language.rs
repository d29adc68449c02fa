//! Whether a corpus is in the language of its run. In another, every take would be rubbish, and none would fail.

use mishear_base::Remedy::JobLanguage;
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_corpus::Corpus;
use mishear_text::lang::{self, Language};

/// So many texts, evenly spaced, are looked at.
const SAMPLE: usize = 200;
const CHARACTERS_OF_EACH: usize = 500;

pub fn require(corpus: &Corpus, language: &dyn Language) -> Result<()> {
    let mut texts = Vec::new();
    for index in (0..corpus.len()).step_by(corpus.len().div_ceil(SAMPLE).max(1)) {
        let utterance = corpus.utterance(index)?;
        if !utterance.is_left && utterance.fault.is_none() {
            texts.push(String::from_iter(corpus.layout.to_say(&utterance).chars().take(CHARACTERS_OF_EACH)));
        }
    }
    if language.is_language_of(&texts) != Some(false) {
        return Ok(());
    }
    let likely = lang::all().into_iter().find(|other| other.is_language_of(&texts) == Some(true));
    Err(Error::Input(message!(
        "the texts of {} are not in the language {:?}; set {JobLanguage} to {}",
        corpus.path.display(),
        language.code(),
        likely.map_or("the code of theirs", |other| other.code())
    )))
}
