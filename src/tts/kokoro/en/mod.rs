//! Kokoro's front end for English.

mod slips;

use std::any::Any;

use mishear_base::error::{Error, Result};
use mishear_text::lang::FrontEnd;
use mishear_text::lang::en::sound::VOWELS;
use mishear_text::lang::en::{self, Dialect, English, Reader, Reading, Word, mergers};

use super::phonemiser::Phonemiser;
use super::{lines, timing};
use crate::tts::{Manner, Spoken};

pub struct Misaki(Dialect);

pub const AMERICAN: Misaki = Misaki(Dialect::American);
pub const BRITISH: Misaki = Misaki(Dialect::British);

const STRESSES: [char; 2] = ['ˈ', 'ˌ'];

impl Misaki {
    /// Its words, and all that is known of it but its form.
    fn read(&self, text: &str, front_end: &dyn FrontEnd, mergers: &[String]) -> Result<(Vec<Word>, Spoken)> {
        let reader: &Reader =
            (front_end as &dyn Any).downcast_ref().ok_or_else(|| Error::input("this voice speaks only English"))?;
        let Reading { mut words, unspoken, spelled_out, guessed } = reader.read(text, self.0)?;
        words.iter_mut().for_each(|word| word.sounds = mergers::apply(&word.sounds, mergers));
        Ok((words, Spoken { unspoken, spelled_out, guessed, ..Spoken::default() }))
    }

    fn show(&self, line: &str, front_end: &dyn FrontEnd, mergers: &[String], has_marks: bool) -> Result<String> {
        let (words, spoken) = self.read(line, front_end, mergers)?;
        spoken.caveat().into_iter().for_each(|caveat| tracing::warn!("{caveat}"));
        let shown = |Word { written, sounds, marks }| {
            [format!("{written}/{sounds}")]
                .into_iter()
                .chain(Some(marks).filter(|marks| has_marks && !marks.is_empty()))
        };
        Ok(Vec::from_iter(words.into_iter().flat_map(shown)).join(" "))
    }
}

impl Phonemiser for Misaki {
    fn language(&self) -> &'static str {
        English::CODE
    }

    fn version(&self) -> u32 {
        en::VERSION
    }

    fn spell(&self, text: &str, front_end: &dyn FrontEnd, manner: &Manner) -> Result<Spoken> {
        let (words, spoken) = self.read(text, front_end, &manner.mergers)?;
        if words.is_empty() {
            return Err(Error::Take("the text has nothing that can be spoken".into()));
        }
        let timed = |Word { sounds, marks, .. }| {
            let syllables =
                syllables(&sounds).into_iter().map(|syllable| (syllable.into(), !syllable.contains(STRESSES)));
            timing::Word { syllables: syllables.collect(), marks }
        };
        let words = Vec::from_iter(slips::make(words, manner).into_iter().map(timed));
        Ok(Spoken { form: lines::form(&timing::of(&words, manner), manner.pitch_range), ..spoken })
    }

    fn show_readings(&self, line: &str, front_end: &dyn FrontEnd, mergers: &[String]) -> Result<String> {
        self.show(line, front_end, mergers, false)
    }

    fn show_sounds(&self, line: &str, front_end: &dyn FrontEnd, mergers: &[String]) -> Result<String> {
        self.show(line, front_end, mergers, true)
    }
}

/// Each after the first starts with the consonant before its vowel, if there is one.
fn syllables(sounds: &str) -> Vec<&str> {
    let is_vowel = |c: char| VOWELS.contains(c);
    let start = |(vowel, _): (usize, &str)| {
        let before = sounds[..vowel].trim_end_matches(STRESSES);
        before.strip_suffix(|c| !is_vowel(c) && c != 'ː').unwrap_or(before).len()
    };
    let ends =
        Vec::from_iter([0].into_iter().chain(sounds.match_indices(is_vowel).skip(1).map(start)).chain([sounds.len()]));
    ends.windows(2).map(|ends| &sounds[ends[0]..ends[1]]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn form(text: &str, manner: Manner) -> String {
        let form = AMERICAN.spell(text, &Reader::default(), &manner).unwrap().form;
        form.split('\t').next().unwrap().into()
    }

    #[test]
    fn a_word_is_cut_before_the_consonant_that_starts_each_syllable() {
        assert_eq!(["təmˈɑːtQ", "kɹiˈAt", "ʃ"].map(|word| syllables(word).join("-")), ["tə-mˈɑː-tQ", "kɹi-ˈAt", "ʃ"]);
    }

    #[test]
    fn a_speaker_merges_sounds_and_slips_only_in_light_words() {
        let (text, plain) = ("think of the booking number", Manner::default);
        assert_eq!(form(text, plain()), "θˈɪŋk ʌv ðə bˈʊkɪŋ nˈʌmbəɹ.");
        assert_eq!(form(text, plain().with_mergers(&["th-t".into(), "ng-n".into()])), "tˈɪŋk ʌv də bˈʊkɪn nˈʌmbəɹ.");
        assert_eq!(form(text, Manner { swallowing: 1.0, ..plain() }), "θˈɪŋk bˈʊkɪŋ nˈʌmbəɹ.");
        assert_eq!(form("booking number", Manner { added_particles: 1.0, ..plain() }), "bˈʊkɪŋ ðə nˈʌmbəɹ.");
        assert_eq!(form("the number", Manner { restarts: 1.0, ..plain() }), "ðə nˈʌmbəɹ, nˈʌmbəɹ.");
    }
}
