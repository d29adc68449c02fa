//! misaki's dictionaries and its rules for whole sentences, which Kokoro was trained with.

use std::sync::LazyLock;

use misaki_rs::lexicon::PhonemeEntry;
use misaki_rs::{G2P, Language};

/// Whose dictionary a word is read from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// That of the United States.
    American,
    /// That of Britain.
    British,
}

impl Dialect {
    pub(super) fn rules(self) -> &'static G2P {
        static RULES: [LazyLock<G2P>; 2] = [
            LazyLock::new(|| G2P::with_fallback(Language::EnglishUS, None)),
            LazyLock::new(|| G2P::with_fallback(Language::EnglishGB, None)),
        ];
        &RULES[self as usize]
    }

    /// Its usual sounds, if the dictionary has it or its stem. Unknown capitals are spelt out.
    pub(super) fn look_up(self, word: &str) -> Option<String> {
        Some(self.rules().lexicon.get_word(word, "NN", None, None)?.0)
    }

    /// Those of each part of speech, for exactly this spelling.
    pub(super) fn readings(self, word: &str) -> Vec<&'static str> {
        let lexicon = &self.rules().lexicon;
        match lexicon.golds.get(word).or_else(|| lexicon.silvers.get(word)) {
            Some(PhonemeEntry::Simple(sounds)) => vec![sounds],
            Some(PhonemeEntry::Tagged(all)) => all.values().flatten().map(String::as_str).collect(),
            None => Vec::new(),
        }
    }

    /// Each word that has one reading, in no order.
    pub(super) fn entries(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let lexicon = &self.rules().lexicon;
        lexicon.golds.iter().chain(&lexicon.silvers).filter_map(|(word, entry)| match entry {
            PhonemeEntry::Simple(sounds) => Some((word.as_str(), sounds.as_str())),
            PhonemeEntry::Tagged(_) => None,
        })
    }
}
