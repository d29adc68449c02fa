//! Spells out what is written with digits: dates, times, money, ranges, telephone numbers.
//!
//! `standard@3` must take every reading here as right. A property test beside it checks that.

mod amounts;
mod dates;
pub mod marks;
mod number;
mod said;
mod signs;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::notation;
use super::numbers::one_by_one;
use crate::unicode::is_han;
use marks::{Around, ends_in_digit, starts_with_digit};
use number::{quantity, spell};
use said::Said;

/// `None` declines the match.
type Rule = fn(&Captures, Around) -> Option<Said>;

/// The first that accepts wins. See [`notation::form`] for the capitals.
const FORMS: [(&str, Rule); 20] = [
    (r"7[- ]?(?i:eleven)|7-11", amounts::shop),
    (r"(\d{3,4})([-/.])(\d\d?)([-/.])(\d\d?)([日號号])?", dates::date),
    (r"(\d\d?)/(\d\d?)/(\d{4})", dates::date_with_the_year_last),
    (r"(\d{3,4})([-/])(\d\d?)", dates::year_and_month),
    (r"(0\d)-(\d\d)", dates::padded_day),
    (r"(\d\d?)·(\d\d?)", dates::dotted_day),
    (r"(\d{4})([至到])(\d{4})", dates::years),
    (
        r"(?:\+\d{1,3}[- ]?\d{1,3}|\(0\d{1,3}\) ?\d{3,4}|0\d{1,3})(?:[- ]\d{3,8}){1,3}|\d{3,4}(?:-\d{1,8}){2,4}|\d{3,4}-\d{4}",
        amounts::telephone,
    ),
    (r"(\d\d?):(\d\d)(?::(\d\d))?分?", dates::time),
    (r"(N):(N)", dates::ratio),
    (r"(\d{1,4})/(\d{1,4})", dates::slash),
    (r"(\d{1,3}) ([1-9])/([2-9])", dates::mixed_fraction),
    (r"\d{1,3}(?:\.\d{1,3}){3}", |groups, _| {
        Some(Said::sure(groups[0].split('.').map(one_by_one).collect::<Vec<_>>().join("點")))
    }),
    (r"\.(\d+)", |groups, around| {
        notation::opens_a_decimal(around.before).then(|| Said::sure(format!("零點{}", one_by_one(&groups[1]))))
    }),
    (r"\^(\d{1,3})", |groups, _| Some(Said::sure(format!("的{}次方", quantity(&groups[1], ""))))),
    (r"(C) ?(A)(?: ?[-~] ?(A))?[元塊块]?", amounts::money),
    (r"(N) ?[-~] ?(N)", amounts::range),
    (r"(?:No\. ?|#)(\d{1,6})號?", |groups, _| Some(Said::sure(quantity(&groups[1], "") + "號"))),
    (r"(\d{1,6})(?:st|nd|rd|th)", |groups, _| Some(Said::sure(format!("第{}", quantity(&groups[1], ""))))),
    (r"(N)", |groups, around| Some(spell(&groups[1], around))),
];

/// A text with no digit left in it.
#[derive(Default)]
pub struct SpeltOut {
    pub text: String,
    /// Each expression, as it was written, that has another likely reading.
    pub guesses: Vec<String>,
}

pub fn spell_out(text: &str) -> SpeltOut {
    let (mut spelt, mut at) = (SpeltOut::default(), 0);
    while let Some(c) = text[at..].chars().next() {
        let (before, rest) = text.split_at(at);
        let (said, length) = read(before, c, rest).unwrap_or_else(|| (Said::sure(c), c.len_utf8()));
        spelt.text += &said.text;
        spelt.guesses.extend(said.is_guess.then(|| rest[..length].to_owned()));
        at += length;
    }
    spelt
}

/// The expression that `rest` starts with, and its length in bytes. `c` is its first character.
fn read(before: &str, c: char, rest: &str) -> Option<(Said, usize)> {
    static RULES: LazyLock<Vec<(Regex, Rule)>> =
        LazyLock::new(|| FORMS.iter().map(|&(form, rule)| (notation::form(form), rule)).collect());
    static AMOUNTS: LazyLock<Vec<Regex>> =
        LazyLock::new(|| ["(A)[%‰]? ?[-~] ?(A)", "(A)"].into_iter().map(notation::form).collect());
    if is_han(c) {
        return None;
    }
    let around = |length: usize| Around { before, after: &rest[length..] };
    let with_unit = |form: &Regex| {
        let groups = form.captures(rest)?;
        let (said, unit) = amounts::with_unit(&groups, around(groups[0].len()))?;
        Some((said, groups[0].len() + unit))
    };
    let by_form = |(form, rule): &(Regex, Rule)| {
        let groups = form.captures(rest)?;
        let around = around(groups[0].len());
        let goes_on = starts_with_digit(around.after.strip_prefix('.').unwrap_or(around.after));
        Some((rule(&groups, around).filter(|_| !(ends_in_digit(&groups[0]) && goes_on))?, groups[0].len()))
    };
    (AMOUNTS.iter().find_map(with_unit))
        .or_else(|| RULES.iter().find_map(by_form))
        .or_else(|| power(before, rest))
        .or_else(|| Some((signs::read(c, around(c.len_utf8()))?, c.len_utf8())))
}

/// Raised digits after a number. They may be a footnote's mark.
fn power(before: &str, rest: &str) -> Option<(Said, usize)> {
    let length = rest.find(|c| notation::raised_digit(c).is_none()).unwrap_or(rest.len());
    let digits: String =
        rest[..length].chars().filter_map(notation::raised_digit).map(|digit| digit.to_string()).collect();
    (length > 0 && ends_in_digit(before)).then(|| (Said::guess(format!("的{}次方", quantity(&digits, ""))), length))
}
