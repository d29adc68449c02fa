//! The normalisers. What one does is fixed once released: a change is a new version beside it.

use std::fmt;
use std::str::FromStr;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use unicode_normalization::UnicodeNormalization;

use super::unit::{Normalised, Unit, by_cluster, is_content};
use crate::lang::{self, Language};

/// Which differences between two texts do not count as errors.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Norm {
    /// NFC and trimmed ends. Equals jiwer's `cer`.
    Strict,
    /// Also NFKC and lower case, without punctuation or spaces.
    Surface,
    /// `standard@3`: also takes any way of writing what was said as right, such as 麵 for 面 and
    /// NT$500 for 新台幣五百元.
    #[default]
    Standard,
    /// `standard@2`: as [`Standard`](Self::Standard), with less regard for the words around a sign.
    Standard2,
    /// `standard@1`: [`Surface`](Self::Surface), with script folded and numerals rewritten as digits.
    Standard1,
    /// That of another [language](Language) than the default. Parse its name to get one.
    Other(Normaliser),
}

/// One version of a language's normaliser.
#[derive(Clone, Copy)]
pub struct Normaliser {
    language: &'static dyn Language,
    version: u32,
}

impl PartialEq for Normaliser {
    fn eq(&self, other: &Self) -> bool {
        (self.language.code(), self.version) == (other.language.code(), other.version)
    }
}

impl Eq for Normaliser {}

impl fmt::Debug for Normaliser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", Norm::Other(*self))
    }
}

impl Norm {
    /// Of two with one name, the newer comes first.
    fn all() -> Vec<Self> {
        let versions = |language: &'static dyn Language| {
            (1..=language.normaliser().1).rev().map(move |version| Self::of(language, version))
        };
        [Self::Strict, Self::Surface].into_iter().chain(lang::all().into_iter().flat_map(versions)).collect()
    }

    fn of(language: &'static dyn Language, version: u32) -> Self {
        let named = [Self::Standard, Self::Standard2, Self::Standard1];
        let is_it = |norm: &Self| (norm.language().code(), norm.version()) == (language.code(), version);
        named.into_iter().find(is_it).unwrap_or(Self::Other(Normaliser { language, version }))
    }

    /// The newest version of a language's own normaliser.
    pub fn newest(language: &'static dyn Language) -> Self {
        Self::of(language, language.normaliser().1)
    }

    /// The language whose rules it follows. `strict` and `surface` have none, and give the default.
    pub fn language(self) -> &'static dyn Language {
        match self {
            Self::Other(normaliser) => normaliser.language,
            _ => lang::default(),
        }
    }

    pub(crate) fn version(self) -> u32 {
        match self {
            Self::Standard => 3,
            Self::Standard2 => 2,
            Self::Strict | Self::Surface | Self::Standard1 => 1,
            Self::Other(normaliser) => normaliser.version,
        }
    }

    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        match self {
            Self::Strict => "strict",
            Self::Surface => "surface",
            _ => self.language().normaliser().0,
        }
    }

    /// Whether it is a language's own.
    #[doc(hidden)]
    pub fn is_standard(self) -> bool {
        !matches!(self, Self::Strict | Self::Surface)
    }

    /// Whether it counts a text as it is said, with its numbers in Han numerals.
    #[doc(hidden)]
    pub fn is_spoken(self) -> bool {
        matches!(self, Self::Standard | Self::Standard2)
    }

    /// One text alone, in its usual spelling.
    #[doc(hidden)]
    pub fn apply(self, text: &str) -> Result<Vec<Unit>> {
        match self {
            Self::Strict => Ok(strict(text)),
            Self::Surface => Ok(surface(text)),
            _ => self.language().normalise(text, self.version()),
        }
    }

    #[doc(hidden)]
    pub fn apply_to_both(self, reference: &str, transcript: &str) -> Result<Normalised> {
        if self.is_standard() {
            return self.language().normalise_pair(reference, transcript, self.version());
        }
        let said = self.apply(reference)?;
        let heard = if reference == transcript { said.clone() } else { self.apply(transcript)? };
        Ok(Normalised::new(said, heard))
    }

    #[doc(hidden)]
    pub fn text(self, text: &str) -> Result<String> {
        Ok(Unit::join(&self.apply(text)?))
    }
}

/// The name with its version, such as `standard@3`.
impl fmt::Display for Norm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.name(), self.version())
    }
}

mishear_base::serde_as_text!(Norm);

/// Takes a name with its version, or without for the newest.
impl FromStr for Norm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::all()
            .into_iter()
            .find(|norm| name == norm.name() || name.starts_with(norm.name()) && name == norm.to_string())
            .ok_or_else(|| {
                let known = Self::all().into_iter().filter(|norm| !norm.name().starts_with(lang::BASIC));
                let known = Vec::from_iter(known.map(|norm| norm.to_string())).join(", ");
                Error::Input(message!(
                    "there is no normaliser {name:?}; use one of {known}, or basic-CODE@1 for another language"
                ))
            })
    }
}

fn strict(text: &str) -> Vec<Unit> {
    // Python's `strip`, which jiwer uses, also takes the four ASCII separators.
    let blank = |unit: &Unit| unit.c.is_whitespace() || ('\x1c'..='\x1f').contains(&unit.c);
    let mut units = by_cluster(text, |cluster, out| out.extend(cluster.nfc()));
    units.truncate(units.iter().rposition(|unit| !blank(unit)).map_or(0, |last| last + 1));
    units.drain(..units.iter().take_while(|unit| blank(unit)).count());
    units
}

pub(crate) fn surface(text: &str) -> Vec<Unit> {
    by_cluster(text, |cluster, out| out.extend(cluster.nfkc().flat_map(char::to_lowercase).filter(|&c| is_content(c))))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use mishear_base::testing::seeded;

    const ANY: &str = "(\\PC|[ ，。e\u{301}\u{323}ｶﾞ\u{1100}\u{1161}\u{11A8}\u{0}一十百麵臺Ａ]){0,24}";

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn strict_is_nfc_with_trimmed_ends(text in ANY) {
            let nfc: String = text.nfc().collect();
            prop_assert_eq!(Norm::Strict.text(&text).unwrap(), nfc.trim());
        }

        #[test]
        fn surface_is_the_same_as_normalising_the_whole_text(text in ANY) {
            let whole: String = text.nfkc().flat_map(char::to_lowercase).filter(|&c| is_content(c)).collect();
            prop_assert_eq!(Norm::Surface.text(&text).unwrap(), whole);
        }

        #[test]
        fn standard_1_ignores_punctuation_wherever_it_falls(text in "[頭髮乾麵著二十百萬5a]{0,12}", at in 0..13_usize) {
            let mut chars: Vec<char> = text.chars().collect();
            chars.insert(at.min(chars.len()), '，');
            prop_assert_eq!(Norm::Standard1.text(&String::from_iter(chars)).unwrap(), Norm::Standard1.text(&text).unwrap());
        }

        #[test]
        fn units_point_into_the_original_in_order(text in ANY) {
            for norm in Norm::all().into_iter().filter(|norm| ["zh", "fr", "ja"].contains(&norm.language().code())) {
                let units = norm.apply(&text).unwrap();
                prop_assert!(units.iter().all(|unit| text.get(unit.source.clone()).is_some_and(|s| !s.is_empty())));
                prop_assert!(units.is_sorted_by_key(|unit| unit.source.start));
            }
        }
    }

    #[test]
    fn a_normaliser_is_named_with_or_without_its_version() {
        assert_eq!(["surface", "surface@1"].map(|name| name.parse::<Norm>().unwrap()), [Norm::Surface; 2]);
        let standard = ["standard", "standard@3", "standard@2", "standard@1"].map(|name| name.parse::<Norm>().unwrap());
        assert_eq!(standard, [Norm::Standard, Norm::Standard, Norm::Standard2, Norm::Standard1]);
        assert!("surface@2".parse::<Norm>().is_err());
    }
}
