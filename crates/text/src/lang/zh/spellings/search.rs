//! Chooses the two spellings that a pair is scored by.

use super::lattice::{self, Spelling};
use super::piece::{self, Piece};
use crate::score::align::{Edit, align};
use crate::score::unit::Unit;

/// A pair too long for one table is cut into parts of at least this many characters, where this many in a row agree.
const SHORTEST_PART: usize = 40;
const AGREEING: usize = 4;
/// Past this length, a part is cut wherever it can be.
const LONGEST_PART: usize = 200;

pub fn closest(said: &[Piece], heard: &[Piece]) -> (Vec<Unit>, Vec<Unit>) {
    let usual = (piece::usual(said), piece::usual(heard));
    let has_choice = said.iter().chain(heard).any(|piece| matches!(piece, Piece::Choice(..)));
    // An empty transcript is all deletions, of the reference's usual spelling.
    if !has_choice || usual.0 == usual.1 || usual.1.is_empty() {
        return usual;
    }
    let mut spelt = (Vec::new(), Vec::new());
    if !push_closest(said, heard, &mut spelt) {
        let mut start = (0, 0);
        for end in cuts(said, heard, &align(&Unit::chars(&usual.0), &Unit::chars(&usual.1))) {
            let (said, heard) = (&said[start.0..end.0], &heard[start.1..end.1]);
            if !push_closest(said, heard, &mut spelt) {
                spelt.0.extend(piece::usual(said));
                spelt.1.extend(piece::usual(heard));
            }
            start = end;
        }
    }
    spelt
}

/// Returns false, and adds nothing, if the texts are too long.
fn push_closest(said: &[Piece], heard: &[Piece], spelt: &mut (Vec<Unit>, Vec<Unit>)) -> bool {
    let Some([ours, theirs]) = lattice::cheapest(said, heard) else { return false };
    for (piece, Spelling { text, is_paired }) in said.iter().zip(ours) {
        // An expression that is lost costs its usual length, and not that of its shortest spelling.
        if is_paired || text.is_empty() {
            piece.push_spelt(&text, &mut spelt.0)
        } else {
            piece.push_usual(&mut spelt.0)
        }
    }
    heard.iter().zip(theirs).for_each(|(piece, spelling)| piece.push_spelt(&spelling.text, &mut spelt.1));
    true
}

/// Where to end each part, in pieces of each side. `edits` align the usual spellings.
fn cuts(said: &[Piece], heard: &[Piece], edits: &[Edit]) -> Vec<(usize, usize)> {
    // For each place in the usual spelling, the piece that starts there.
    let starts = |pieces: &[Piece]| -> Vec<Option<usize>> {
        let each =
            |(index, piece): (usize, &Piece)| (0..piece.usual_length()).map(move |at| (at == 0).then_some(index));
        pieces.iter().enumerate().flat_map(each).chain([None]).collect()
    };
    let (ours, theirs) = (starts(said), starts(heard));
    let (mut cuts, mut last, mut i, mut j) = (Vec::new(), 0, 0, 0);
    for (at, edit) in edits.iter().enumerate() {
        let around = &edits[at.saturating_sub(AGREEING / 2)..edits.len().min(at + AGREEING / 2)];
        let agree = around.iter().all(|edit| *edit == Edit::Keep);
        if let Some(cut) = ours[i].zip(theirs[j])
            && at - last >= if agree { SHORTEST_PART } else { LONGEST_PART }
        {
            cuts.push(cut);
            last = at;
        }
        i += usize::from(*edit != Edit::Insert);
        j += usize::from(*edit != Edit::Delete);
    }
    cuts.push((said.len(), heard.len()));
    cuts
}
