//! Of the spellings of a number that have equally many errors, the one that makes sense.
//!
//! Against 一千零一, 1000 has two errors whether it is taken digit by digit or as 一千. But a 0 is not misheard as 千.

use std::ops::Range;

use super::normalisers;
use crate::score::align::{Edit, align, distance};
use crate::score::unit::Unit;
use crate::unicode::is_digit;

/// Spells each written number of `text` as it is usually said, where `other` has an unmatched word such as 千 against
/// it, and where that adds no error.
pub fn respell(text: &str, units: &mut Vec<Unit>, other: &[Unit], version: u32) {
    let is_place = |unit: &Unit| "十百千万亿".contains(unit.c);
    if !text.contains(is_digit) || !other.iter().any(is_place) {
        return;
    }
    let (theirs, mut digits, mut at) = (Unit::chars(other), Vec::new(), [0_usize; 2]);
    let edits = align(&Unit::chars(units), &theirs);
    for &edit in &edits {
        if matches!(edit, Edit::Substitute | Edit::Insert) && is_place(&other[at[1]]) {
            let near = units.iter().take(at[0] + 1).skip(at[0].saturating_sub(1)).map(|unit| unit.source.start);
            digits.extend(near.filter(|&start| text[start..].starts_with(is_digit)));
        }
        at = [at[0] + usize::from(edit != Edit::Insert), at[1] + usize::from(edit != Edit::Delete)];
    }
    let usual = if digits.is_empty() { Vec::new() } else { normalisers::one(text, version) };
    let errors = edits.iter().filter(|edit| **edit != Edit::Keep).count();
    for digit in digits {
        let number = &usual[within(&usual, digit..digit + 1)];
        let Some((first, last)) = number.first().zip(number.last()) else { continue };
        let mut spelt = units.clone();
        spelt.splice(within(units, first.source.start..last.source.end), number.iter().cloned());
        if spelt != *units && distance(&Unit::chars(&spelt), &theirs) == errors {
            *units = spelt;
        }
    }
}

/// The units that come from these bytes.
fn within(units: &[Unit], bytes: Range<usize>) -> Range<usize> {
    units.partition_point(|unit| unit.source.end <= bytes.start)
        ..units.partition_point(|unit| unit.source.start < bytes.end)
}
