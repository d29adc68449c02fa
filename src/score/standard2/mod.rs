//! `standard@2`: errors are counted between the two closest spellings of a reference and a transcript.
//!
//! A text becomes a row of [`Piece`]s. Most are one character. A number, a sign or a variant is a choice
//! among the ways to say it, as an alternation is in sclite. Nothing is rewritten on one side alone, so
//! one misheard character cannot change how its neighbours are counted.
//!
//! This normaliser is released: a test holds its results fixed.

mod characters;
mod expressions;
mod lattice;
mod numbers;
mod pattern;
mod piece;
mod plain;
mod search;
#[cfg(test)]
mod tests;

use std::ops::Range;

use piece::Piece;

use super::unit::{Normalised, Unit};
use crate::mandarin::{Script, tags};
use crate::util::error::Result;

/// A reference as it is usually said.
pub fn usual(text: &str) -> Result<Vec<Unit>> {
    plain::units(text).map_or_else(|| Ok(piece::usual(&pieces(text, &tags::in_text(text), Script::fold)?)), Ok)
}

pub fn closest(reference: &str, transcript: &str) -> Result<Normalised> {
    if let Some(said) = plain::units(reference)
        && let Some(heard) = if reference == transcript { Some(said.clone()) } else { plain::units(transcript) }
    {
        return Ok(Normalised { ref_chars: said.len(), said, heard, ..Normalised::default() });
    }
    if reference == transcript {
        // Folding by phrase is the slow step, and could change neither their length nor their equality.
        let by_character = |script: &Script, text: &str| {
            let mut folded = String::with_capacity(text.len());
            folded.extend(text.chars().map(|c| script.fold_alone(c)));
            folded
        };
        let said = piece::usual(&pieces(reference, &tags::in_text(reference), by_character)?);
        return Ok(Normalised { ref_chars: said.len(), heard: said.clone(), said, ..Normalised::default() });
    }
    let said = pieces(reference, &tags::in_text(reference), Script::fold)?;
    let heard = pieces(transcript, &tags::in_transcript(transcript, reference), Script::fold)?;
    let ref_chars = said.iter().map(Piece::usual_length).sum();
    let (said, heard) = search::closest(&said, &heard);
    Ok(Normalised { said, heard, ref_chars, ..Normalised::default() })
}

fn pieces(text: &str, tags: &[Range<usize>], fold: fn(&Script, &str) -> String) -> Result<Vec<Piece>> {
    let script = Script::shared();
    let written = characters::prepare(text, tags);
    let folded = fold(script, &Unit::join(&written));
    let mut units = written.clone();
    units.iter_mut().zip(folded.chars()).for_each(|(unit, c)| unit.c = c);
    let (mut pieces, mut index, mut at) = (Vec::with_capacity(units.len()), 0, 0);
    while let Some(unit) = units.get(index) {
        let (before, rest) = folded.split_at(at);
        let (length, count) = match expressions::find(before, rest) {
            Some((length, pattern)) => {
                let count = rest[..length].chars().count();
                pieces.push(Piece::choice(pattern.folded(script), &units[index..index + count]));
                (length, count)
            }
            None => {
                pieces.extend(characters::piece(&units, index, script.fold_alone(written[index].c)));
                (unit.c.len_utf8(), 1)
            }
        };
        (index, at) = (index + count, at + length);
    }
    Ok(pieces)
}
