//! Joins normalised characters into words.
//!
//! Each distinct word of a pair becomes one private-use character, so that words are aligned as characters are.

use std::sync::LazyLock;

use mishear_base::error::{Error, Result};
use mishear_base::pattern;
use regex::Regex;
use rustc_hash::FxHashMap;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use super::align::{Edit, align};
use super::metric::{ErrorUnit, Metric};
use super::norm::Norm;
use super::unit::{FIRST_WORD, Normalised, Unit};
use crate::unicode::is_han;

impl Metric {
    pub(super) fn apply_to_both(self, reference: &str, transcript: &str) -> Result<Normalised> {
        self.count(reference, transcript, self.norm.apply_to_both(reference, transcript)?)
    }

    /// From their normalised characters to its units.
    pub(super) fn count(self, reference: &str, transcript: &str, pair: Normalised) -> Result<Normalised> {
        if self.unit == ErrorUnit::Char {
            return Ok(pair);
        }
        let (said, mut heard) = (Cut::of(reference, pair.said, self), Cut::of(transcript, pair.heard, self));
        if self.norm == Norm::Standard
            || self.unit == ErrorUnit::Mixed && self.norm.is_standard() && !self.norm.language().keeps_spaces()
        {
            heard.cut_like(&said, self);
        }
        let mut words = FxHashMap::default();
        let (said, heard) = (said.join(&mut words)?, heard.join(&mut words)?);
        let ref_chars = match self.norm.is_spoken() {
            true => Cut::of(reference, self.norm.apply(reference)?, self).words().count(),
            false => said.len(),
        };
        Ok(Normalised { said, heard, ref_chars, words: words.into_iter().map(|(word, c)| (c, word)).collect() })
    }
}

/// A text's characters, each with how it stands to the one before it.
struct Cut(Vec<(Unit, Joint)>);

#[derive(Clone, Copy, Default)]
struct Joint {
    /// Whether both are in one word.
    continues: bool,
    /// Whether a space is between them, or nothing is. `None` where that says nothing about words: across a mark,
    /// within an expression, and in mixed units beside a Han character.
    is_spaced: Option<bool>,
}

impl Cut {
    fn of(text: &str, mut units: Vec<Unit>, Metric { norm, unit }: Metric) -> Self {
        /// Such as `iPhone15`, `don't` and `1,200.5`.
        static WORD: LazyLock<Regex> = LazyLock::new(|| {
            let letter = r"[[\p{L}\p{N}\p{M}]--[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Bopomofo}]]";
            pattern(&format!(r"(?:\d(?:[.,]\d+)+|\p{{Latin}}['’]\p{{Latin}}|{letter})+"))
        });
        if norm.language().keeps_spaces() {
            let word = |word: &[Unit]| {
                Vec::from_iter(
                    word.iter()
                        .enumerate()
                        .map(|(at, unit)| (unit.clone(), Joint { continues: at > 0, is_spaced: None })),
                )
            };
            return Self(units.split(|unit| unit.c == ' ').flat_map(word).collect());
        }
        units.retain(|unit| !unit.c.is_whitespace());
        let words = Vec::from_iter(WORD.find_iter(text).map(|found| found.range()));
        let continues = |before: &Unit, next: &Unit| match (text.get(before.source.end..next.source.start), unit) {
            (Some(gap), ErrorUnit::Word) if norm == Norm::Standard => !gap.contains(parts_words),
            (gap, ErrorUnit::Word) => !gap.is_some_and(|gap| gap.contains(char::is_whitespace)),
            // They share their source, as the 十 and 五 of 15 do.
            (None, _) => !text[next.source.clone()].contains(is_han),
            (Some(_), _) => {
                let word = words.get(words.partition_point(|word| word.end <= next.source.start));
                word.is_some_and(|word| word.start < before.source.end)
            }
        };
        let joint = |pair: &[Unit]| {
            let gap = text.get(pair[0].source.end..pair[1].source.start);
            let is_latin = |unit: &Unit| text[unit.source.clone()].chars().all(|c| c.is_alphanumeric() && !is_han(c));
            let is_spaced = gap.is_some_and(|gap| gap.contains(char::is_whitespace));
            let tells = (is_spaced || gap == Some("")) && (unit == ErrorUnit::Word || pair.iter().all(is_latin));
            Joint { continues: continues(&pair[0], &pair[1]), is_spaced: tells.then_some(is_spaced) }
        };
        let joints = [Joint::default()].into_iter().chain(units.windows(2).map(joint));
        Self(units.iter().cloned().zip(joints).collect())
    }

    /// 25 is one mixed unit and 二十五 is three, yet `standard` takes either for the other. So the reference decides.
    /// Under `standard@3` it does so wherever the characters agree, unless only one text has a space there.
    fn cut_like(&mut self, said: &Self, Metric { norm, unit }: Metric) {
        let chars = |cut: &Self| Vec::from_iter(cut.0.iter().map(|(unit, _)| unit.c));
        let (ours, theirs) = (chars(said), chars(self));
        let (mut i, mut j, mut follows_a_pair) = (0, 0, false);
        for edit in align(&ours, &theirs) {
            let is_han = matches!(edit, Edit::Keep | Edit::Substitute) && is_han(ours[i]) && is_han(theirs[j]);
            let is_pair = is_han && unit == ErrorUnit::Mixed || edit == Edit::Keep && norm == Norm::Standard;
            if is_pair && follows_a_pair {
                let (model, own) = (said.0[i].1, &mut self.0[j].1);
                let is_spaced_otherwise = model.is_spaced.zip(own.is_spaced).is_some_and(|(a, b)| a != b);
                if norm != Norm::Standard || !is_spaced_otherwise {
                    own.continues = model.continues;
                }
            }
            (i, j, follows_a_pair) =
                (i + usize::from(edit != Edit::Insert), j + usize::from(edit != Edit::Delete), is_pair);
        }
    }

    fn words(&self) -> impl Iterator<Item = &[(Unit, Joint)]> {
        self.0.chunk_by(|_, (_, joint)| joint.continues)
    }

    fn join(&self, known: &mut FxHashMap<String, char>) -> Result<Vec<Unit>> {
        let join = |word: &[(Unit, Joint)]| match word {
            [(unit, _)] if unit.c < FIRST_WORD => Ok(unit.clone()),
            _ => {
                let next = (FIRST_WORD..=char::MAX).nth(known.len());
                let next = next.ok_or_else(|| Error::Input("the pair has too many distinct words to align".into()))?;
                let c = *known.entry(word.iter().map(|(unit, _)| unit.c).collect()).or_insert(next);
                Ok(Unit { c, source: word[0].0.source.start..word[word.len() - 1].0.source.end })
            }
        };
        self.words().map(join).collect()
    }
}

/// A space, a hyphen or a dash, or the letters of a tag.
fn parts_words(c: char) -> bool {
    c.is_whitespace()
        || c.is_ascii_alphabetic()
        || matches!(c, '▁' | '−' | '─')
        || c.general_category() == GeneralCategory::DashPunctuation
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::score::Score;

    fn counts(unit: ErrorUnit, norm: Norm, said: &str, heard: &str) -> (u64, u64) {
        let score = Score::in_units(said, heard, norm, unit).unwrap();
        (score.errors, score.ref_chars)
    }

    #[test]
    fn a_han_character_a_latin_word_and_a_number_are_each_one_mixed_unit() {
        let cases = [
            ("我要去 Costco 買 iPhone 15", "我要去costco買i phone 15", (2, 7)),
            ("他說don't，OK", "他說 Don't. okay", (1, 4)),
            ("共1,200.5元", "共1,200.6元", (1, 3)),
            ("a,b", "ab", (2, 2)),
            ("好", "", (1, 1)),
        ];
        for norm in [Norm::Surface, Norm::Standard2] {
            assert_eq!(cases.map(|case| counts(ErrorUnit::Mixed, norm, case.0, case.1)), cases.map(|case| case.2));
        }
        assert_eq!(counts(ErrorUnit::Mixed, Norm::Strict, "好，OK!", "好 ok"), (3, 4));
    }

    #[test]
    fn a_number_that_is_written_otherwise_is_cut_as_the_reference_is() {
        let cases = [("25號", "二十五號", (0, 2)), ("二十五號", "25號", (0, 4)), ("二十五號", "26號", (1, 4))];
        let found = cases.map(|case| counts(ErrorUnit::Mixed, Norm::Standard, case.0, case.1));
        assert_eq!(found, cases.map(|case| case.2));
    }

    #[test]
    fn a_word_is_whatever_stands_between_spaces() {
        let cases = [
            ("前面 是 書店", "前面是 書店", (2, 3)),
            ("The cat, sat.", "the  cat\u{3000}sad", (1, 3)),
            ("臺北 25 號", "台北 二十五 号", (0, 3)),
            ("\u{F0000} ab", "ab \u{F0000}", (2, 2)),
        ];
        let found = cases.map(|case| counts(ErrorUnit::Word, Norm::Standard, case.0, case.1));
        assert_eq!(found, cases.map(|case| case.2));
    }
}
