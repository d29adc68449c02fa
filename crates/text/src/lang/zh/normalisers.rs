//! The versions of `standard`. What one does is fixed once released: a change is a new version beside it.

use super::numerals;
use super::script::Script;
use super::spellings::{self, Version};
use crate::score::norm::surface;
use crate::score::{Normalised, Unit};

pub const NEWEST: u32 = 3;

/// The first has none: it gives each text one spelling.
fn spelling_rules(version: u32) -> Option<Version> {
    match version {
        ..=1 => None,
        2 => Some(Version::Two),
        _ => Some(Version::Three),
    }
}

pub fn one(text: &str, version: u32) -> Vec<Unit> {
    match spelling_rules(version) {
        Some(rules) => spellings::usual(text, rules),
        None => fold_numerals(&fold_script(surface(text))),
    }
}

pub fn pair(reference: &str, transcript: &str, version: u32) -> Normalised {
    if let Some(rules) = spelling_rules(version) {
        return spellings::closest(reference, transcript, rules);
    }
    let said = one(reference, version);
    let heard = if reference == transcript { said.clone() } else { one(transcript, version) };
    Normalised::new(said, heard)
}

fn fold_script(mut units: Vec<Unit>) -> Vec<Unit> {
    let folded = Script::shared().fold(&Unit::join(&units));
    units.iter_mut().zip(folded.chars()).for_each(|(unit, c)| unit.c = c);
    units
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
