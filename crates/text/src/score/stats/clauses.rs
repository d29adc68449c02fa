//! The clauses of a text. Where a run speaks each distinct one once, its texts are not independent.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::resample::Sums;

pub struct Clause {
    /// Of its letters and digits.
    pub key: u64,
    /// The byte of the text at which the next one starts.
    pub end: usize,
    pub letters: usize,
}

pub fn key_of(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(text)
}

/// Cuts wherever any voice pauses. An ASCII mark counts unless it is inside a number or a Latin word.
pub fn of(text: &str) -> Vec<Clause> {
    let (mut clauses, mut letters) = (Vec::new(), String::new());
    let mut characters = text.char_indices().peekable();
    while let Some((at, c)) = characters.next() {
        letters.extend(Some(c).filter(|c| c.is_alphanumeric()));
        let pauses = characters.peek().is_none_or(|(_, next)| {
            "，。！？；、：\n".contains(c) || ",.!?;:".contains(c) && !next.is_ascii_alphanumeric()
        });
        if pauses && !letters.is_empty() {
            clauses.push(Clause { key: key_of(&letters), end: at + c.len_utf8(), letters: letters.chars().count() });
            letters.clear();
        }
    }
    if let Some(last) = clauses.last_mut() {
        last.end = text.len();
    }
    clauses
}

/// Those of a text's distinct clauses.
pub fn clause_keys(text: &str) -> Vec<u64> {
    BTreeSet::from_iter(of(text).into_iter().map(|clause| clause.key)).into_iter().collect()
}

/// The variance that texts add to a ratio by having clauses in common, and the degrees of freedom of that estimate.
///
/// It is the last two terms of the two-way cluster-robust variance: that by clause, less that by clause and text.
/// `cells` has the sums of each clause in each text, sorted by clause. `variance` is what one cluster adds.
pub fn shared_variance(cells: &[(u64, Sums)], size: f64, variance: impl Fn(Sums) -> Option<f64>) -> (f64, f64) {
    let (mut shared, mut pairs, mut squares) = (0.0, 0.0, 0.0);
    for cells in cells.chunk_by(|a, b| a.0 == b.0).filter(|cells| cells.len() > 1) {
        let whole = [0, 1].map(|term| cells.iter().map(|(_, sums)| sums[term]).sum::<f64>());
        let Some(together) = variance(whole) else { continue };
        shared += together - cells.iter().filter_map(|(_, sums)| variance(*sums)).sum::<f64>();
        // Satterthwaite's rule, with each clause weighed by the pairs of texts that it joins.
        let weight =
            (whole[1].powi(2) - cells.iter().map(|(_, sums)| sums[1].powi(2)).sum::<f64>()) * (1.0 - whole[1] / size);
        (pairs, squares) = (pairs + weight, squares + weight * weight);
    }
    if shared <= 0.0 || squares == 0.0 {
        return (0.0, 1.0);
    }
    // What texts have in common also moves the ratio that they are measured from, and that part of it is not seen.
    let unseen = (pairs / (size * size)).min(0.5);
    (shared / (1.0 - unseen), (pairs * pairs / squares - 1.0).max(1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clause_is_the_same_wherever_it_stands_and_a_number_is_not_cut() {
        let keys = |text| Vec::from_iter(of(text).iter().map(|clause| clause.key));
        assert_eq!(keys("「前面」是銀行，共1,200元、好嗎？」"), ["前面是銀行", "共1200元", "好嗎"].map(key_of));
        assert_eq!(keys("好嗎,前面是銀行"), ["好嗎", "前面是銀行"].map(key_of));
        assert_eq!(Vec::from_iter(of("好，，是。」").iter().map(|clause| clause.end)), [6, 18]);
        assert!(of("……").is_empty());
    }
}
