//! The normalisers. What one does is fixed once released: a change is a new version beside it.

use std::fmt;
use std::str::FromStr;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use unicode_normalization::UnicodeNormalization;

use super::spellings::{self, Version};
use super::unit::{Normalised, Unit, by_cluster, is_content};
use crate::lang::zh::{Script, numerals};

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
}

impl Norm {
    /// Of two with one name, the newer comes first.
    const ALL: [Self; 5] = [Self::Strict, Self::Surface, Self::Standard, Self::Standard2, Self::Standard1];

    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        match self {
            Self::Strict => "strict",
            Self::Surface => "surface",
            Self::Standard | Self::Standard2 | Self::Standard1 => "standard",
        }
    }

    #[doc(hidden)]
    pub fn is_standard(self) -> bool {
        matches!(self, Self::Standard | Self::Standard2 | Self::Standard1)
    }

    /// Whether it counts a text as it is said, with its numbers in Han numerals.
    #[doc(hidden)]
    pub fn is_spoken(self) -> bool {
        matches!(self, Self::Standard | Self::Standard2)
    }

    /// One text alone, in its usual spelling.
    #[doc(hidden)]
    pub fn apply(self, text: &str) -> Result<Vec<Unit>> {
        Ok(match self {
            Self::Strict => strict(text),
            Self::Surface => surface(text),
            Self::Standard => spellings::usual(text, Version::Three),
            Self::Standard2 => spellings::usual(text, Version::Two),
            Self::Standard1 => fold_numerals(&fold_script(surface(text))?),
        })
    }

    #[doc(hidden)]
    pub fn apply_to_both(self, reference: &str, transcript: &str) -> Result<Normalised> {
        let (said, heard) = match self {
            Self::Standard => return Ok(spellings::closest(reference, transcript, Version::Three)),
            Self::Standard2 => return Ok(spellings::closest(reference, transcript, Version::Two)),
            _ if reference == transcript => self.apply(reference).map(|said| (said.clone(), said))?,
            _ => (self.apply(reference)?, self.apply(transcript)?),
        };
        Ok(Normalised { ref_chars: said.len(), said, heard, ..Normalised::default() })
    }

    #[doc(hidden)]
    pub fn text(self, text: &str) -> Result<String> {
        Ok(Unit::join(&self.apply(text)?))
    }
}

/// The name with its version, such as `standard@3`.
impl fmt::Display for Norm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let version = match self {
            Self::Standard => 3,
            Self::Standard2 => 2,
            Self::Strict | Self::Surface | Self::Standard1 => 1,
        };
        write!(f, "{}@{version}", self.name())
    }
}

/// Takes a name with its version, or without for the newest.
impl FromStr for Norm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|norm| name == norm.name() || name == norm.to_string()).ok_or_else(|| {
            let known = Self::ALL.map(|norm| norm.to_string()).join(", ");
            Error::Input(message!("there is no normaliser {name:?}; use one of {known}"))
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

fn surface(text: &str) -> Vec<Unit> {
    by_cluster(text, |cluster, out| out.extend(cluster.nfkc().flat_map(char::to_lowercase).filter(|&c| is_content(c))))
}

fn fold_script(mut units: Vec<Unit>) -> Result<Vec<Unit>> {
    let folded = Script::shared().fold(&Unit::join(&units));
    units.iter_mut().zip(folded.chars()).for_each(|(unit, c)| unit.c = c);
    Ok(units)
}

fn fold_numerals(units: &[Unit]) -> Vec<Unit> {
    let chars: Vec<char> = units.iter().map(|unit| unit.c).collect();
    let (mut folded, mut at) = (Vec::with_capacity(units.len()), 0);
    while at < units.len() {
        let Some((digits, length)) = numerals::leading_number(&chars[at..]) else {
            folded.push(units[at].clone());
            at += 1;
            continue;
        };
        let source = units[at].source.start..units[at + length - 1].source.end;
        folded.extend(digits.chars().map(|c| Unit { c, source: source.clone() }));
        at += length;
    }
    folded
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
            for norm in Norm::ALL {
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
