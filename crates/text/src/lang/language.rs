//! All that a run, a score or an audit needs to know of a language.

use std::collections::BTreeMap;
use std::path::Path;

use mishear_base::error::Result;

use super::accent::Accent;
use super::front_end::FrontEnd;
use super::merger::Merger;
use crate::score::cause::Cause;
use crate::score::{ErrorUnit, Normalised, Unit};

/// A language. Five methods are required, and the others refine what a run in it can do.
pub trait Language: Send + Sync {
    /// What a run records and users call it, such as `zh`.
    fn code(&self) -> &'static str;

    /// What Whisper and transcription services call it.
    fn whisper_code(&self) -> &'static str {
        self.code()
    }

    /// How its text is read aloud, with the readings of a lexicon file over its own.
    fn front_end(&self, accent: Accent, lexicon: Option<&Path>) -> Result<Box<dyn FrontEnd>>;

    /// The name of its normaliser, and the newest version. Versions count from 1, and a released one never changes.
    fn normaliser(&self) -> (&'static str, u32);

    /// One text as that version of the normaliser counts it.
    fn normalise(&self, text: &str, version: u32) -> Result<Vec<Unit>>;

    /// A reference and its transcript, for a normaliser that spells each with regard to the other.
    fn normalise_pair(&self, reference: &str, transcript: &str, version: u32) -> Result<Normalised> {
        Ok(Normalised::new(self.normalise(reference, version)?, self.normalise(transcript, version)?))
    }

    /// Whether the normaliser leaves one space between two words. If not, words are cut where the text had spaces.
    fn keeps_spaces(&self) -> bool {
        false
    }

    /// Whether these texts of a corpus are plainly in it, or plainly not. A run refuses those that are not.
    fn is_language_of(&self, _texts: &[String]) -> Option<bool> {
        None
    }

    /// The causes that its audits count.
    fn causes(&self) -> &'static [Cause] {
        &Cause::ALL[..Cause::WordBoundary as usize]
    }

    /// What a run's stored scores count.
    fn unit(&self) -> ErrorUnit;

    /// How alike two units sound: [`Cause::Homophone`] at the closest, and [`Cause::Other`] for not at all.
    /// Characters come as this version of the normaliser left them, and words as they were written. A word is empty for a
    /// deletion or an insertion.
    fn sound_distance(&self, _said: &str, _heard: &str, _version: u32) -> Result<Cause> {
        Ok(Cause::Other)
    }

    /// Whether a few words were heard rightly but for where each ends, as ice cream is in I scream.
    fn is_same_but_for_boundaries(&self, _said: &[String], _heard: &[String]) -> bool {
        false
    }

    /// Whether two texts differ only in how they write numbers.
    fn is_same_but_for_numerals(&self, _said: &str, _heard: &str) -> Result<bool> {
        Ok(false)
    }

    /// Respells the numbers in a text's `units`, where that adds no error against `other` and aligns more plainly.
    fn respell_numbers(&self, _text: &str, _units: &mut Vec<Unit>, _other: &[Unit], _version: u32) -> Result<()> {
        Ok(())
    }

    /// The parts of a long text, which are spoken and heard one by one. Empty if it is to stay whole.
    fn split_passage<'a>(&self, _text: &'a str) -> Vec<&'a str> {
        Vec::new()
    }

    /// What the talkers say under the condition `babble`: a sentence for each of its built-in voices that is one.
    fn babble(&self) -> &'static [&'static str] {
        &[]
    }

    /// The mergers that its built-in voices can speak with.
    fn mergers(&self) -> &'static [Merger] {
        &[]
    }

    /// Phrases that Whisper writes when nobody said them, as the normaliser spells them. They flag `subtitle_credit`.
    fn hallucinations(&self) -> &'static [&'static str] {
        &[]
    }

    /// Those that people say too, and that count only as a whole transcript.
    fn lone_hallucinations(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether the text has a word that the built-in voices of an earlier release left out without a flag that says so.
    fn had_unread_word(&self, _text: &str) -> bool {
        false
    }

    /// The ISO 15924 code of the script in which it is shown, where it has several.
    fn script(&self) -> Option<&'static str> {
        None
    }

    /// The ISO 15924 code of the script that most of a text is in, if the text shows one.
    fn script_of(&self, _text: &str) -> Option<&'static str> {
        None
    }

    /// The text in the script with this ISO 15924 code. It stays as it is if the language has no such script.
    fn in_script(&self, text: &str, _script: &str) -> String {
        text.into()
    }

    /// One spelling for all its scripts, with a character for each that it is given. For comparing only.
    fn fold(&self, text: &str) -> String {
        text.into()
    }

    /// Its BCP 47 tag, for a page.
    fn tag(&self) -> &'static str {
        self.code()
    }

    /// The font families that a page prefers for it, as CSS lists them.
    fn fonts(&self) -> &'static str {
        "system-ui"
    }

    /// For each character that a page's search takes for others, the one that stands for them all.
    fn search_variants(&self) -> BTreeMap<char, char> {
        BTreeMap::new()
    }

    /// Whether the text opens with a word that measures a number before it, such as a unit.
    fn starts_with_a_measure(&self, _text: &str) -> bool {
        false
    }

    /// Loads the tables that scoring needs, ahead of the first score.
    fn warm_up(&self) {}
}
