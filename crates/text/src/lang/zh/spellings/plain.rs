//! A short cut for most texts: Han characters and common marks, with no number and nothing that has two spellings.

use std::sync::OnceLock;

use super::version::Version;
use super::{characters, numbers, third};
use crate::lang::zh::Script;
use crate::score::unit::Unit;

/// A character that is always one fixed piece, unless its neighbours make it a phrase or a number.
#[derive(Clone, Copy)]
struct Plain {
    usual: char,
    folds_by_phrase: bool,
    is_numeral: bool,
    varies_in_third: bool,
}

impl Plain {
    fn of(c: char) -> Option<Self> {
        static KNOWN: [OnceLock<Option<Plain>>; 0x5200] = [const { OnceLock::new() }; 0x5200];
        *KNOWN.get((c as usize).wrapping_sub(0x4E00))?.get_or_init(|| {
            let script = Script::shared();
            let folded = script.fold_alone(c);
            let opens_an_expression = "百廿卅".contains(folded) || numbers::financial_digit(folded, "元").is_some();
            (!opens_an_expression && !characters::varies_by_word(folded)).then(|| Self {
                usual: characters::usual_form(folded),
                folds_by_phrase: Script::folds_by_phrase(c),
                is_numeral: numbers::is_numeral(folded),
                varies_in_third: third::bears_on(folded),
            })
        })
    }
}

/// The text's only spelling, or `None` if it may have several.
pub fn units(text: &str, version: Version) -> Option<Vec<Unit>> {
    let (mut units, mut has_phrase, mut follows_numeral) = (Vec::with_capacity(text.len() / 3), false, false);
    for (at, c) in text.char_indices() {
        if matches!(c, '，' | '。' | '、' | '？' | '！') {
            follows_numeral = false;
            continue;
        }
        let Plain { usual, folds_by_phrase, is_numeral, varies_in_third } = Plain::of(c)?;
        if follows_numeral && (is_numeral || usual == '点') || varies_in_third && version == Version::Three {
            return None;
        }
        (has_phrase, follows_numeral) = (has_phrase || folds_by_phrase, is_numeral);
        units.push(Unit { c: usual, source: at..at + c.len_utf8() });
    }
    (!has_phrase || folds_as_alone(text)).then_some(units)
}

fn folds_as_alone(text: &str) -> bool {
    let (script, written) = (Script::shared(), Unit::join(&characters::prepare(text, &[], Version::Two)));
    script.fold(&written).chars().eq(written.chars().map(|c| script.fold_alone(c)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::piece::Piece;
    use super::super::reference_pieces;
    use super::*;
    use mishear_base::testing::seeded;

    /// Whether the short cut applies. If it does, it must give what the general way gives.
    fn agrees(text: &str, version: Version) -> bool {
        let Some(units) = units(text, version) else { return false };
        let fixed = |piece| if let Piece::Fixed(unit) = piece { Some((unit.c, unit.source)) } else { None };
        let general = Vec::from_iter(reference_pieces(text, version, Script::fold).into_iter().map(fixed));
        assert_eq!(Vec::from_iter(units.into_iter().map(|unit| Some((unit.c, unit.source)))), general, "{text}");
        true
    }

    #[test]
    fn nearly_every_character_takes_the_short_cut_and_is_counted_the_same() {
        let taken = ('\u{4E00}'..='\u{9FFF}').filter(|c| agrees(&format!("一，{c}元{c}"), Version::Three)).count();
        assert!(taken > 20_900, "{taken}");
    }

    proptest! {
        #![proptest_config(seeded(3000))]

        #[test]
        fn neighbours_change_nothing_that_it_misses(
            text in "[一兩十百千萬億零〇幺點壹元分之廿了解乾隆著作回覆什麼計畫部份妳你店，。、？！]{0,5}",
        ) {
            agrees(&text, Version::Two);
            agrees(&text, Version::Three);
        }
    }
}
