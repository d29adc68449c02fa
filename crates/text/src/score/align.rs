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

/// What differs between most pairs is shorter than this. A plain table is then the quickest, and allocates nothing.
const SHORT: usize = 16;

pub fn distance<T: Ord + Copy>(reference: &[T], transcript: &[T]) -> usize {
    let (_, reference, transcript, _) = trim(reference, transcript);
    if transcript.len() < SHORT {
        let mut row: [usize; SHORT] = std::array::from_fn(|j| j);
        reference.iter().for_each(|x| advance(&mut row, x, transcript.iter().copied()));
        return row[transcript.len()];
    }
    last_row(reference, transcript)[transcript.len()]
}

/// A cheapest sequence of edits. Where several tie, substitutions are preferred.
pub fn align<T: Ord + Copy>(reference: &[T], transcript: &[T]) -> Vec<Edit> {
    align_within(reference, transcript, LARGEST_TABLE)
}

fn align_within<T: Ord + Copy>(reference: &[T], transcript: &[T], largest_table: usize) -> Vec<Edit> {
    let (head, a, b, tail) = trim(reference, transcript);
    let mut edits = vec![Edit::Keep; head];
    if a.len() < 2 || a.len() * b.len() <= largest_table {
        edits.extend(trace_back(a, b));
    } else {
        // Hirschberg: find where a cheapest path crosses the middle row.
        let (top, bottom) = a.split_at(a.len() / 2);
        let reversed = |text: &[T]| text.iter().rev().copied().collect::<Vec<_>>();
        let (down, up) = (last_row(top, b), last_row(&reversed(bottom), &reversed(b)));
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
fn last_row<T: Ord + Copy>(a: &[T], b: &[T]) -> Vec<usize> {
    fill(a, b, |_| ())
}

/// 64 cells of a row of the table, a bit for each.
struct Cells {
    /// Those that equal the cell above and to their left.
    as_diagonal: u64,
    /// Those that are one more than the cell above.
    down_rises: u64,
}

/// Visits the first 64 columns of each row, then the next 64, and gives the last row.
///
/// This is Myers's bit-vector algorithm. Neighbouring cells of the table differ by -1, 0 or 1, so two
/// words hold those differences for 64 cells of a row, and a few operations give the next row's.
fn fill<T: Ord + Copy>(a: &[T], b: &[T], mut visit: impl FnMut(Cells)) -> Vec<usize> {
    let mut alphabet = b.to_vec();
    alphabet.sort_unstable();
    alphabet.dedup();
    let index = |symbol: &T| alphabet.binary_search(symbol).unwrap_or(alphabet.len());
    // Each row's symbol, and whether the last block's last cell is one more, or one less, than the cell above it.
    let mut rows: Vec<(usize, u64, u64)> = a.iter().map(|symbol| (index(symbol), 1, 0)).collect();
    let (mut places, mut distances) = (vec![0_u64; alphabet.len() + 1], vec![a.len()]);
    for block in Vec::from_iter(b.iter().map(index)).chunks(64) {
        (0..).zip(block).for_each(|(bit, &symbol)| places[symbol] |= 1 << bit);
        // The cells that are one more, and one less, than the cell to their left.
        let (mut rises, mut falls) = (u64::MAX, 0_u64);
        for (symbol, edge_rises, edge_falls) in &mut rows {
            let equal = places[*symbol] | *edge_falls;
            let as_diagonal = ((equal & rises).wrapping_add(rises) ^ rises) | equal | falls;
            let (down_rises, down_falls) = (falls | !(as_diagonal | rises), as_diagonal & rises);
            let (left_rises, left_falls) = (down_rises << 1 | *edge_rises, down_falls << 1 | *edge_falls);
            (*edge_rises, *edge_falls) = (down_rises >> 63, down_falls >> 63);
            (rises, falls) = (left_falls | !(as_diagonal | left_rises), as_diagonal & left_rises);
            visit(Cells { as_diagonal, down_rises });
        }
        for (bit, &symbol) in block.iter().enumerate() {
            places[symbol] = 0;
            distances.push(distances[distances.len() - 1] + (rises >> bit & 1) as usize - (falls >> bit & 1) as usize);
        }
    }
    distances
}

fn advance<T: PartialEq>(row: &mut [usize], x: &T, b: impl Iterator<Item = T>) {
    let mut diagonal = row[0];
    row[0] += 1;
    for (j, y) in b.enumerate() {
        let best = (diagonal + usize::from(*x != y)).min(row[j] + 1).min(row[j + 1] + 1);
        diagonal = std::mem::replace(&mut row[j + 1], best);
    }
}

fn trace_back<T: Ord + Copy>(a: &[T], b: &[T]) -> Vec<Edit> {
    let mut table = Vec::with_capacity(a.len() * b.len().div_ceil(64));
    fill(a, b, |cells| table.push(cells));
    let (mut edits, mut i, mut j) = (Vec::new(), a.len(), b.len());
    while i > 0 || j > 0 {
        let has = |bits: fn(&Cells) -> u64| bits(&table[(j - 1) / 64 * a.len() + i - 1]) >> ((j - 1) % 64) & 1 == 1;
        let edit = match (i, j) {
            (0, _) => Edit::Insert,
            (_, 0) => Edit::Delete,
            _ if a[i - 1] == b[j - 1] => Edit::Keep,
            _ if !has(|cells| cells.as_diagonal) => Edit::Substitute,
            _ if has(|cells| cells.down_rises) => Edit::Delete,
            _ => Edit::Insert,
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
    use mishear_base::testing::seeded;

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
        fn the_bit_vectors_give_the_plain_tables_last_row(a in "[abcd]{0,200}", b in "[abce]{0,200}") {
            let mut row: Vec<usize> = (0..=b.len()).collect();
            a.bytes().for_each(|x| advance(&mut row, &x, b.bytes()));
            prop_assert_eq!(last_row(a.as_bytes(), b.as_bytes()), row);
        }

        #[test]
        fn of_equal_edits_from_the_end_a_pair_comes_first_then_a_deletion(a in "[abc]{0,150}", b in "[abd]{0,150}") {
            let (a, b) = (a.as_bytes(), b.as_bytes());
            let mut table = vec![Vec::from_iter(0..=b.len())];
            for (i, x) in a.iter().enumerate() {
                table.push(table[i].clone());
                advance(&mut table[i + 1], x, b.iter().copied());
            }
            let (mut i, mut j) = (a.len(), b.len());
            for edit in trace_back(a, b).into_iter().rev() {
                let pairs = i > 0 && j > 0 && table[i][j] == table[i - 1][j - 1] + usize::from(a[i - 1] != b[j - 1]);
                let deletes = !pairs && i > 0 && table[i][j] == table[i - 1][j] + 1;
                prop_assert_eq!((matches!(edit, Edit::Keep | Edit::Substitute), edit == Edit::Delete), (pairs, deletes));
                (i, j) = (i - usize::from(edit != Edit::Insert), j - usize::from(edit != Edit::Delete));
            }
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
