//! The cheapest alignment between any spelling of one text and any spelling of another.

use super::pattern::Pattern;
use super::piece::{self, Piece};
use crate::score::align::distance;
use crate::score::unit::Unit;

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

impl Node {
    /// Its character, if that is no digit and follows the node just before it. Most nodes are such, and need no search.
    fn plain(&self, at: usize) -> Option<char> {
        match *self {
            Self::Character { c, from, is_digit: false, .. } if from + 1 == at => Some(c),
            _ => None,
        }
    }

    fn sources(&self) -> &[usize] {
        match self {
            Self::Character { from, .. } => std::slice::from_ref(from),
            Self::Join(ends) => ends,
        }
    }
}

struct Lattice(Vec<Node>);

/// How one piece is spelt on the cheapest path.
#[derive(Debug, Clone, Default, PartialEq)]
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

/// The cost of each pair of nodes, where it is within a bound. That is a band, which is narrow for like texts.
struct Table<'a> {
    a: &'a [Node],
    b: &'a [Node],
    /// Each row's first column, and its costs from there.
    rows: Vec<(usize, Vec<i64>)>,
}

impl<'a> Table<'a> {
    const BEYOND: i64 = i64::MAX / 2;

    /// `None` if every path costs more than `bound`.
    fn within(a: &'a [Node], b: &'a [Node], bound: i64) -> Option<Self> {
        // The last column that a move can reach from each column, or from one before it.
        let mut reach = Vec::from_iter(0..b.len());
        (0..).zip(b).for_each(|(j, node)| node.sources().iter().for_each(|&source| reach[source] = j));
        (1..b.len()).for_each(|j| reach[j] = reach[j].max(reach[j - 1]));
        let [plain_a, plain_b] = [a, b].map(|nodes| Vec::from_iter((0..).zip(nodes).map(|(at, node)| node.plain(at))));
        let mut table = Self { a, b, rows: Vec::with_capacity(a.len()) };
        let (mut above, mut row) = (vec![Self::BEYOND; b.len()], vec![Self::BEYOND; b.len()]);
        for (i, node) in a.iter().enumerate() {
            let sources = node.sources().iter().map(|&p| &table.rows[p]).filter(|(_, costs)| !costs.is_empty());
            let first = sources.clone().map(|(first, _)| *first).min().unwrap_or(0);
            let mut last = sources.map(|(first, costs)| reach[first + costs.len() - 1]).max().unwrap_or(0);
            let (mut j, mut least) = (first, Self::BEYOND);
            while j <= last {
                if let (Some(ours), Some(theirs)) = (plain_a[i], plain_b[j]) {
                    least = (above[j - 1] + i64::from(ours != theirs) * ERROR).min(above[j] + GAP).min(least + GAP);
                } else {
                    least = if (i, j) == (0, 0) { 0 } else { Self::BEYOND };
                    let cost_at = |p, q: usize| if p == i { row[q] } else { table.cost(p, q) };
                    moves(node, &b[j], i, j, |p, q, cost| least = least.min(cost + cost_at(p, q)));
                }
                row[j] = least;
                last = if least <= bound { last.max(reach[j]) } else { last };
                j += 1;
            }
            let start = (first..j).find(|&at| row[at] <= bound).unwrap_or(j);
            let end = (start..j).rfind(|&at| row[at] <= bound).map_or(start, |at| at + 1);
            row[first..start].fill(Self::BEYOND);
            row[end..j].fill(Self::BEYOND);
            table.rows.last().into_iter().for_each(|(first, costs)| above[*first..][..costs.len()].fill(Self::BEYOND));
            table.rows.push((start, row[start..end].to_vec()));
            std::mem::swap(&mut above, &mut row);
        }
        (table.cost(a.len() - 1, b.len() - 1) <= bound).then_some(table)
    }

    #[inline(always)]
    fn cost(&self, i: usize, j: usize) -> i64 {
        let (first, costs) = &self.rows[i];
        costs.get(j.wrapping_sub(*first)).copied().unwrap_or(Self::BEYOND)
    }

    /// The cell that the cheapest way into this one comes from. Of equals, the first.
    fn way_into(&self, i: usize, j: usize) -> Option<(usize, usize)> {
        let mut best = None;
        moves(&self.a[i], &self.b[j], i, j, |p, q, cost| {
            best = best.or((self.cost(p, q) + cost == self.cost(i, j)).then_some((p, q)));
        });
        best
    }
}

/// The spelling of each piece of each side, unless the texts are too long.
pub fn cheapest(said: &[Piece], heard: &[Piece]) -> Option<[Vec<Spelling>; 2]> {
    let [ours, theirs] = [said, heard].map(|pieces| Unit::chars(&piece::usual(pieces)));
    cheapest_from(said, heard, distance(&ours, &theirs))
}

/// `errors` is a guess at their number, on which only the time depends.
pub(super) fn cheapest_from(said: &[Piece], heard: &[Piece], errors: usize) -> Option<[Vec<Spelling>; 2]> {
    let (Lattice(a), Lattice(b)) = (Lattice::of(said), Lattice::of(heard));
    if a.len() * b.len() > MOST_CELLS {
        return None;
    }
    let mut bounds = std::iter::successors(Some(errors as i64 * ERROR + ERROR / 2), |bound| bound.checked_mul(2));
    let table = bounds.find_map(|bound| Table::within(&a, &b, bound))?;
    let mut spellings = [said.len(), heard.len()].map(|pieces| vec![Spelling::default(); pieces]);
    let (mut i, mut j) = (a.len() - 1, b.len() - 1);
    while let Some((p, q)) = table.way_into(i, j) {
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
