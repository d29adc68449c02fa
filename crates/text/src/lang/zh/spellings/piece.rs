//! A text as a row of characters and choices.

use super::pattern::{Pattern, comparable};
use crate::score::unit::Unit;

#[derive(Debug, PartialEq)]
pub enum Piece {
    Fixed(Unit),
    /// With its characters as they were written.
    Choice(Pattern, Vec<Unit>),
}

impl Piece {
    pub fn choice(pattern: Pattern, written: &[Unit]) -> Self {
        match (&pattern, written) {
            (Pattern::Digits(_), [digit]) => Self::Fixed(Unit { c: comparable(digit.c), source: digit.source.clone() }),
            _ => Self::Choice(pattern, written.to_vec()),
        }
    }

    pub fn usual_length(&self) -> usize {
        match self {
            Self::Fixed(_) => 1,
            Self::Choice(pattern, _) => pattern.usual().chars().count(),
        }
    }

    pub fn push_usual(&self, units: &mut Vec<Unit>) {
        match self {
            Self::Fixed(unit) => units.push(unit.clone()),
            Self::Choice(pattern, _) => self.push_spelt(&pattern.usual(), units),
        }
    }

    /// Each character has a source of its own where the spelling follows the writing one for one, as
    /// 三點五 does 3.5. Otherwise all have the whole.
    pub fn push_spelt(&self, spelling: &str, units: &mut Vec<Unit>) {
        let Self::Choice(_, written) = self else { return self.push_usual(units) };
        let follows = |(c, unit): (char, &Unit)| c == comparable(unit.c) || !unit.c.is_alphanumeric();
        let one_for_one = spelling.chars().count() == written.len() && spelling.chars().zip(written).all(follows);
        let whole = written[0].source.start..written[written.len() - 1].source.end;
        let source = |index: usize| if one_for_one { written[index].source.clone() } else { whole.clone() };
        units.extend(spelling.chars().enumerate().map(|(index, c)| Unit { c, source: source(index) }));
    }
}

pub fn usual(pieces: &[Piece]) -> Vec<Unit> {
    let mut units = Vec::with_capacity(pieces.len());
    pieces.iter().for_each(|piece| piece.push_usual(&mut units));
    units
}
