//! A text made ready for a voice, with what may go wrong in saying it.

use std::time::Duration;

use mishear_text::score;

use super::pace;

/// A text as a voice will say it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spoken {
    /// What [`Tts::speak`](crate::Tts::speak) is given: text, phonemes or markup.
    pub form: String,
    /// Characters of the text that will not be heard. Any flags the take `unspoken`, and one that is scored also
    /// flags it `unspoken_word`.
    pub unspoken: Vec<char>,
    /// Words that will be said letter by letter. Any flags the take `spelled_out`.
    pub spelled_out: Vec<String>,
    /// Words whose sound is guessed from their spelling.
    pub(super) guessed: Vec<String>,
    /// Whether the lexicon gives pinyin for a word, and the voice takes only text.
    pub(super) pinyin_ignored: bool,
    /// The least that the speech should last, where another program may silently leave some out.
    pub(super) shortest: Duration,
}

impl Spoken {
    /// A form that leaves nothing out.
    pub fn new(form: impl Into<String>) -> Self {
        Self { form: form.into(), ..Self::default() }
    }

    pub(super) fn by_another_program(text: &str) -> Self {
        Self { shortest: pace::shortest(text, 1.0), ..Self::new(text) }
    }

    /// What a user should know about how the text will sound, if anything.
    pub(crate) fn caveat(&self) -> Option<String> {
        let unspoken =
            (!self.unspoken.is_empty()).then(|| format!("{:?} cannot be spoken", String::from_iter(&self.unspoken)));
        let spelled = (!self.spelled_out.is_empty())
            .then(|| format!("{:?} is said letter by letter", self.spelled_out.join(" ")));
        let guessed =
            (!self.guessed.is_empty()).then(|| format!("the sound of {:?} is a guess", self.guessed.join(" ")));
        let ignored = self.pinyin_ignored.then(|| "this voice cannot be given the lexicon's pinyin".into());
        [unspoken, spelled, guessed, ignored]
            .into_iter()
            .flatten()
            .reduce(|first, second| format!("{first}, and {second}"))
    }

    pub(crate) fn warnings(&self) -> TtsWarnings {
        let flags = [
            ("unspoken", !self.unspoken.is_empty()),
            ("unspoken_word", self.unspoken.iter().any(|&c| score::is_counted(c))),
            ("spelled_out", !self.spelled_out.is_empty()),
            ("guessed", !self.guessed.is_empty()),
            ("pinyin_ignored", self.pinyin_ignored),
        ];
        let raised = flags.into_iter().filter(|(_, raised)| *raised).map(|(name, _)| name.into()).collect();
        TtsWarnings { raised, shortest: self.shortest }
    }
}

/// What a take's flags need to know of its [`Spoken`].
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct TtsWarnings {
    raised: Vec<String>,
    shortest: Duration,
}

impl TtsWarnings {
    /// For a take whose speech lasts `seconds`.
    pub fn flags(&self, seconds: f64) -> Vec<String> {
        let short = seconds < self.shortest.as_secs_f64();
        short.then(|| "short_audio".into()).into_iter().chain(self.raised.iter().cloned()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unspoken_character_that_is_scored_is_flagged_as_a_word() {
        let flags =
            |unspoken: &str| Spoken { unspoken: unspoken.chars().collect(), ..Spoken::new("好") }.warnings().flags(1.0);
        assert_eq!(flags("😀-$\0★"), ["unspoken"]);
        assert_eq!(["😀の", "ω", "𠮷"].map(flags), [["unspoken", "unspoken_word"]; 3]);
    }
}
