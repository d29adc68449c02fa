//! The normalisers. What one does is fixed once released: a change is a new version beside it.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::error::{Error, Result};
use crate::mandarin::{Script, numerals};

/// Which differences between two texts do not count as errors.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Norm {
    /// NFC and trimmed ends. Equals jiwer's `cer`.
    Strict,
    /// Also NFKC and lower case, without punctuation or spaces.
    Surface,
    /// Also folds script (麵 and 面) and numerals (十二 and 12).
    #[default]
    Standard,
}

/// A normalised character, with the bytes of the original text that it came from.
/// Units are equal when their characters are.
#[derive(Debug, Clone)]
pub struct Unit {
    pub c: char,
    pub source: Range<usize>,
}

impl Unit {
    pub fn join(units: &[Self]) -> String {
        units.iter().map(|unit| unit.c).collect()
    }
}

impl PartialEq for Unit {
    fn eq(&self, other: &Self) -> bool {
        self.c == other.c
    }
}

impl Norm {
    pub(crate) const ALL: [Self; 3] = [Self::Strict, Self::Surface, Self::Standard];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Strict => "strict",
            Self::Surface => "surface",
            Self::Standard => "standard",
        }
    }

    pub(crate) fn apply(self, text: &str) -> Result<Vec<Unit>> {
        Ok(match self {
            Self::Strict => strict(text),
            Self::Surface => surface(text),
            Self::Standard => fold_numerals(&fold_script(surface(text))?),
        })
    }

    /// For comparing two texts. Where they are equal already, their script is left unfolded: that is
    /// the slow step, and it could change neither their length nor their equality.
    pub(crate) fn apply_to_both(self, a: &str, b: &str) -> Result<(Vec<Unit>, Vec<Unit>)> {
        if self != Self::Standard {
            return Ok((self.apply(a)?, self.apply(b)?));
        }
        let (a, b) = (surface(a), surface(b));
        let (a, b) = if a == b { (a, b) } else { (fold_script(a)?, fold_script(b)?) };
        Ok((fold_numerals(&a), fold_numerals(&b)))
    }

    pub(crate) fn text(self, text: &str) -> Result<String> {
        Ok(Unit::join(&self.apply(text)?))
    }
}

/// The name with its version, such as `standard@1`.
impl fmt::Display for Norm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@1", self.name())
    }
}

/// Takes `standard` or `standard@1`.
impl FromStr for Norm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL
            .into_iter()
            .find(|norm| name == norm.name() || name == norm.to_string())
            .ok_or_else(|| Error::Input(format!("there is no normaliser {name:?}; use strict, surface or standard")))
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

/// Tildes, rules and raised dots are symbols to Unicode, but punctuation in Chinese writing.
fn is_content(c: char) -> bool {
    !(matches!(c, '~' | '─' | '⋯' | '\u{FE00}'..='\u{FE0F}' | '\u{E0100}'..='\u{E01EF}')
        || matches!(c.general_category(), GeneralCategory::Control | GeneralCategory::Format)
        || matches!(c.general_category_group(), GeneralCategoryGroup::Punctuation | GeneralCategoryGroup::Separator))
}

/// Maps each stretch of text that Unicode normalises independently of its neighbours.
fn by_cluster(text: &str, map: impl Fn(&str, &mut Vec<char>)) -> Vec<Unit> {
    let (mut units, mut mapped, mut start) = (Vec::with_capacity(text.len() / 3), Vec::new(), 0);
    let starts = text.char_indices().skip(1).filter(|&(_, c)| starts_cluster(c)).map(|(index, _)| index);
    for end in starts.chain([text.len()]) {
        let cluster = &text[start..end];
        match cluster.chars().next() {
            Some(c) if is_plain_han(c) && c.len_utf8() == cluster.len() => mapped.push(c),
            _ => map(cluster, &mut mapped),
        }
        units.extend(mapped.drain(..).map(|c| Unit { c, source: start..end }));
        start = end;
    }
    units
}

/// Most of any text here, and untouched by Unicode normalising.
fn is_plain_han(c: char) -> bool {
    ('\u{4E00}'..='\u{9FFF}').contains(&c)
}

fn starts_cluster(c: char) -> bool {
    let stands_alone = |c| canonical_combining_class(c) == 0 && is_nfc_quick([c].into_iter()) != IsNormalized::Maybe;
    c.is_ascii() || is_plain_han(c) || c.nfkd().next().is_some_and(stands_alone)
}

fn fold_script(mut units: Vec<Unit>) -> Result<Vec<Unit>> {
    let folded = Script::shared()?.fold(&Unit::join(&units));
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
    use crate::testing::seeded;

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
        fn standard_ignores_punctuation_wherever_it_falls(text in "[頭髮乾麵著二十百萬5a]{0,12}", at in 0..13_usize) {
            let mut chars: Vec<char> = text.chars().collect();
            chars.insert(at.min(chars.len()), '，');
            prop_assert_eq!(Norm::Standard.text(&String::from_iter(chars)).unwrap(), Norm::Standard.text(&text).unwrap());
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
        assert!("surface@2".parse::<Norm>().is_err());
    }
}
