//! Unit-cost edit distance, and an alignment that has that cost.

/// One step from the reference to the transcript.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edit {
    Keep,
    Substitute,
    Delete,
    Insert,
}

/// Above this many cells, an alignment is halved instead of held as one table.
const LARGEST_TABLE: usize = 1 << 20;

pub fn distance<T: PartialEq>(reference: &[T], transcript: &[T]) -> usize {
    let (_, reference, transcript, _) = trim(reference, transcript);
    last_row(reference.iter(), &transcript.iter())[transcript.len()]
}

/// A cheapest sequence of edits. Where several tie, substitutions are preferred.
pub fn align<T: PartialEq>(reference: &[T], transcript: &[T]) -> Vec<Edit> {
    align_within(reference, transcript, LARGEST_TABLE)
}

fn align_within<T: PartialEq>(reference: &[T], transcript: &[T], largest_table: usize) -> Vec<Edit> {
    let (head, a, b, tail) = trim(reference, transcript);
    let mut edits = vec![Edit::Keep; head];
    if a.len() < 2 || a.len() * b.len() <= largest_table {
        edits.extend(trace_back(a, b));
    } else {
        // Hirschberg: find where a cheapest path crosses the middle row.
        let (top, bottom) = a.split_at(a.len() / 2);
        let (down, up) = (last_row(top.iter(), &b.iter()), last_row(bottom.iter().rev(), &b.iter().rev()));
        let cut = (0..=b.len()).min_by_key(|&j| down[j] + up[b.len() - j]).unwrap_or(0);
        edits.extend(align_within(top, &b[..cut], largest_table));
        edits.extend(align_within(bottom, &b[cut..], largest_table));
    }
    edits.extend(std::iter::repeat_n(Edit::Keep, tail));
    edits
}

/// Sets aside what both start and end with, and gives the lengths of those parts.
fn trim<'a, T: PartialEq>(a: &'a [T], b: &'a [T]) -> (usize, &'a [T], &'a [T], usize) {
    let head = a.iter().zip(b).take_while(|(x, y)| x == y).count();
    let (a, b) = (&a[head..], &b[head..]);
    let tail = a.iter().rev().zip(b.iter().rev()).take_while(|(x, y)| x == y).count();
    (head, &a[..a.len() - tail], &b[..b.len() - tail], tail)
}

/// The distance from all of `a` to each prefix of `b`.
fn last_row<T: PartialEq>(a: impl Iterator<Item = T>, b: &(impl ExactSizeIterator<Item = T> + Clone)) -> Vec<usize> {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    a.for_each(|x| advance(&mut row, &x, b.clone()));
    row
}

fn advance<T: PartialEq>(row: &mut [usize], x: &T, b: impl Iterator<Item = T>) {
    let mut diagonal = row[0];
    row[0] += 1;
    for (j, y) in b.enumerate() {
        let best = (diagonal + usize::from(*x != y)).min(row[j] + 1).min(row[j + 1] + 1);
        diagonal = std::mem::replace(&mut row[j + 1], best);
    }
}

fn trace_back<T: PartialEq>(a: &[T], b: &[T]) -> Vec<Edit> {
    let width = b.len() + 1;
    let mut table: Vec<usize> = (0..width).collect();
    for (i, x) in a.iter().enumerate() {
        table.extend_from_within(i * width..);
        advance(&mut table[(i + 1) * width..], &x, b.iter());
    }
    let cost = |i: usize, j: usize| table[i * width + j];
    let (mut edits, mut i, mut j) = (Vec::new(), a.len(), b.len());
    while i > 0 || j > 0 {
        let edit = if i > 0 && j > 0 && cost(i, j) == cost(i - 1, j - 1) + usize::from(a[i - 1] != b[j - 1]) {
            if a[i - 1] == b[j - 1] { Edit::Keep } else { Edit::Substitute }
        } else if i > 0 && cost(i, j) == cost(i - 1, j) + 1 {
            Edit::Delete
        } else {
            Edit::Insert
        };
        i -= usize::from(edit != Edit::Insert);
        j -= usize::from(edit != Edit::Delete);
        edits.push(edit);
    }
    edits.reverse();
    edits
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn by_definition(a: &[u8], b: &[u8]) -> usize {
        let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) else { return a.len() + b.len() };
        let substitute = by_definition(a_rest, b_rest) + usize::from(x != y);
        substitute.min(by_definition(a_rest, b) + 1).min(by_definition(a, b_rest) + 1)
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn distance_matches_its_definition(a in "[abc]{0,7}", b in "[abc]{0,7}") {
            prop_assert_eq!(distance(a.as_bytes(), b.as_bytes()), by_definition(a.as_bytes(), b.as_bytes()));
        }

        #[test]
        fn an_alignment_covers_both_texts_at_the_least_cost(
            a in "[abc]{0,40}", b in "[abc]{0,40}", table in prop_oneof![Just(4), Just(LARGEST_TABLE)],
        ) {
            let edits = align_within(a.as_bytes(), b.as_bytes(), table);
            let (mut left, mut right) = (a.bytes(), b.bytes());
            for edit in &edits {
                match edit {
                    Edit::Keep => prop_assert_eq!(left.next().unwrap(), right.next().unwrap()),
                    Edit::Substitute => prop_assert_ne!(left.next().unwrap(), right.next().unwrap()),
                    Edit::Delete => prop_assert!(left.next().is_some()),
                    Edit::Insert => prop_assert!(right.next().is_some()),
                }
            }
            prop_assert_eq!((left.next(), right.next()), (None, None));
            prop_assert_eq!(edits.iter().filter(|&&edit| edit != Edit::Keep).count(), distance(a.as_bytes(), b.as_bytes()));
        }
    }
}
