//! The cheapest alignment between any spelling of one text and any spelling of another.

use super::pattern::Pattern;
use super::piece::Piece;

/// A larger table is not filled.
const MOST_CELLS: usize = 1 << 21;

/// One error outweighs all the costs below it, which only settle ties.
const ERROR: i64 = 1 << 32;
/// A substitution explains more than a gap does.
const GAP: i64 = ERROR + 8;
/// The reference keeps its usual spelling where it can.
const UNUSUAL_REFERENCE: i64 = 2;
const UNUSUAL_TRANSCRIPT: i64 = 1;
/// One digit written as another is best shown so, and not as a number that is spelt out.
const DIGIT_FOR_DIGIT: i64 = ERROR - 4;

/// Each node comes after those that lead to it. The first is the start, and the last the end.
enum Node {
    Character {
        c: char,
        from: usize,
        piece: usize,
        is_digit: bool,
    },
    /// Where the ways of a choice meet again.
    Join(Vec<usize>),
}

struct Lattice(Vec<Node>);

/// How one piece is spelt on the cheapest path.
#[derive(Clone, Default)]
pub struct Spelling {
    pub text: String,
    /// Whether any of its characters is set against one of the other text.
    pub is_paired: bool,
}

impl Lattice {
    fn of(pieces: &[Piece]) -> Self {
        let mut lattice = Self(vec![Node::Join(Vec::new())]);
        (0..).zip(pieces).fold(0, |from, (index, piece)| match piece {
            Piece::Fixed(unit) => lattice.push(Node::Character { c: unit.c, from, piece: index, is_digit: false }),
            Piece::Choice(pattern, _) => lattice.add(pattern, from, index),
        });
        lattice
    }

    fn push(&mut self, node: Node) -> usize {
        self.0.push(node);
        self.0.len() - 1
    }

    /// Returns the node at which the pattern ends.
    fn add(&mut self, pattern: &Pattern, from: usize, piece: usize) -> usize {
        match pattern {
            Pattern::Text(text) | Pattern::Exact(text) | Pattern::Digits(text) => {
                let is_digit = matches!(pattern, Pattern::Digits(_));
                text.chars().fold(from, |from, c| self.push(Node::Character { c, from, piece, is_digit }))
            }
            Pattern::Sequence(parts) => parts.iter().fold(from, |from, part| self.add(part, from, piece)),
            Pattern::Any(ways) => {
                let ends = ways.iter().map(|way| self.add(way, from, piece)).collect();
                self.push(Node::Join(ends))
            }
        }
    }
}

/// The spelling of each piece of each side, unless the texts are too long.
pub fn cheapest(said: &[Piece], heard: &[Piece]) -> Option<[Vec<Spelling>; 2]> {
    let (Lattice(a), Lattice(b)) = (Lattice::of(said), Lattice::of(heard));
    let width = b.len();
    let mut table = Vec::with_capacity(Some(a.len() * width).filter(|cells| *cells <= MOST_CELLS)?);
    // The cheapest way into a cell: its cost, and the cell that it comes from.
    let way_into = |table: &[i64], i: usize, j: usize| {
        let mut best: Option<(i64, usize, usize)> = None;
        moves(&a[i], &b[j], i, j, |p, q, cost| {
            let cost = table[p * width + q] + cost;
            best = best.filter(|best| best.0 <= cost).or(Some((cost, p, q)));
        });
        best
    };
    for i in 0..a.len() {
        for j in 0..width {
            table.push(way_into(&table, i, j).map_or(0, |best| best.0));
        }
    }
    let mut spellings = [said.len(), heard.len()].map(|pieces| vec![Spelling::default(); pieces]);
    let (mut i, mut j) = (a.len() - 1, width - 1);
    while let Some((_, p, q)) = way_into(&table, i, j) {
        for (side, node, moved) in [(0, &a[i], p != i), (1, &b[j], q != j)] {
            if let (Node::Character { c, piece, .. }, true) = (node, moved) {
                spellings[side][*piece].text.insert(0, *c);
                spellings[side][*piece].is_paired |= p != i && q != j;
            }
        }
        (i, j) = (p, q);
    }
    Some(spellings)
}

/// Visits each cell that leads to the cell `(i, j)` of these nodes, with the cost of the move.
#[inline(always)]
fn moves(a: &Node, b: &Node, i: usize, j: usize, mut visit: impl FnMut(usize, usize, i64)) {
    if let (Node::Character { c, from, is_digit, .. }, Node::Character { c: other, from: q, is_digit: too, .. }) =
        (a, b)
    {
        visit(*from, *q, i64::from(c != other) * if *is_digit && *too { DIGIT_FOR_DIGIT } else { ERROR });
    }
    match a {
        Node::Character { from, .. } => visit(*from, j, GAP),
        Node::Join(ends) => {
            ends.iter().enumerate().for_each(|(index, &end)| visit(end, j, i64::from(index > 0) * UNUSUAL_REFERENCE))
        }
    }
    match b {
        Node::Character { from, .. } => visit(i, *from, GAP),
        Node::Join(ends) => {
            ends.iter().enumerate().for_each(|(index, &end)| visit(i, end, i64::from(index > 0) * UNUSUAL_TRANSCRIPT))
        }
    }
}
