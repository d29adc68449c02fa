//! `standard@2` and `standard@3`: errors are counted between the two closest spellings of a reference and a transcript.
//!
//! A text becomes a row of [`Piece`]s. Most are one character. A number, a sign or a variant is a choice
//! among the ways to say it, as an alternation is in sclite. Nothing is rewritten on one side alone, so
//! one misheard character cannot change how its neighbours are counted.
//!
//! Both normalisers are released: a test holds their results fixed.

mod characters;
mod expressions;
mod hyphens;
mod lattice;
mod numbers;
mod pattern;
mod piece;
mod plain;
mod search;
#[cfg(test)]
mod tests;
mod third;
mod version;

use std::ops::Range;

use crate::lang::zh::expressions::marks::Around;
use crate::lang::zh::{Script, tags};
use crate::score::unit::{Normalised, Unit};
use piece::Piece;
use third::Place;
use version::TextRole;
pub use version::Version;

/// A reference as it is usually said.
pub fn usual(text: &str, version: Version) -> Vec<Unit> {
    plain::units(text, version).unwrap_or_else(|| piece::usual(&reference_pieces(text, version, Script::fold)))
}

pub fn closest(reference: &str, transcript: &str, version: Version) -> Normalised {
    if let Some(said) = plain::units(reference, version)
        && let Some(heard) =
            if reference == transcript { Some(said.clone()) } else { plain::units(transcript, version) }
    {
        return Normalised { ref_chars: said.len(), said, heard, ..Normalised::default() };
    }
    if reference == transcript {
        // Folding by phrase is the slow step, and could change neither their length nor their equality.
        let by_character = |script: &Script, text: &str| {
            let mut folded = String::with_capacity(text.len());
            folded.extend(text.chars().map(|c| script.fold_alone(c)));
            folded
        };
        let said = piece::usual(&reference_pieces(reference, version, by_character));
        return Normalised { ref_chars: said.len(), heard: said.clone(), said, ..Normalised::default() };
    }
    let tags = match version {
        Version::Two => tags::in_transcript(transcript, reference),
        Version::Three => tags::in_transcript(transcript, &tags::removed(reference)),
    };
    let said = reference_pieces(reference, version, Script::fold);
    let heard = pieces(transcript, &tags, version, TextRole::Transcript, Script::fold);
    let ref_chars = said.iter().map(Piece::usual_length).sum();
    let (said, heard) = search::closest(&said, &heard);
    Normalised { said, heard, ref_chars, ..Normalised::default() }
}

type Fold = fn(&Script, &str) -> String;

fn reference_pieces(text: &str, version: Version, fold: Fold) -> Vec<Piece> {
    let tags = if version == Version::Two { tags::in_text(text) } else { tags::all_in_text(text) };
    pieces(text, &tags, version, TextRole::Reference, fold)
}

fn pieces(text: &str, tags: &[Range<usize>], version: Version, side: TextRole, fold: Fold) -> Vec<Piece> {
    let script = Script::shared();
    let prepared = characters::prepare(text, tags, version);
    let written = Unit::join(&prepared);
    let folded = fold(script, &written);
    let folded = if version == Version::Three && folded.contains('两') { third::mark_liang(&folded) } else { folded };
    let mut units = prepared.clone();
    units.iter_mut().zip(folded.chars()).for_each(|(unit, c)| unit.c = c);
    let (mut pieces, mut index, mut at, mut written_at) = (Vec::with_capacity(units.len()), 0, 0, 0);
    while let Some(unit) = units.get(index) {
        let [folded, written] =
            [folded.split_at(at), written.split_at(written_at)].map(|(before, after)| Around { before, after });
        let found = match version {
            Version::Two => expressions::find(folded.before, folded.after),
            Version::Three => third::find(Place { written, folded, side }),
        };
        let (length, count) = match found {
            Some((length, pattern)) => {
                let count = folded.after[..length].chars().count();
                pieces.push(Piece::choice(pattern.folded(script), &units[index..index + count]));
                (length, count)
            }
            None => {
                pieces.extend(characters::piece(&units, index, script.fold_alone(prepared[index].c)));
                (unit.c.len_utf8(), 1)
            }
        };
        written_at += prepared[index..index + count].iter().map(|unit| unit.c.len_utf8()).sum::<usize>();
        (index, at) = (index + count, at + length);
    }
    pieces
}
