//! The learnt table. Each line has a group, then `feature=weight` for each of its features.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use super::features::Candidate;
use crate::lang::zh::syllable::Syllable;

struct Group {
    line: &'static str,
    /// Parsed when it is first needed.
    weights: OnceLock<FxHashMap<&'static str, i32>>,
}

static GROUPS: LazyLock<FxHashMap<&str, Group>> = LazyLock::new(|| {
    let lines = include_str!("weights.txt").lines().filter(|line| !line.starts_with('#'));
    let groups = lines.filter_map(|line| line.split_once(' '));
    groups.map(|(name, line)| (name, Group { line, weights: OnceLock::new() })).collect()
});

fn weight(cell: &str) -> Option<(&str, i32)> {
    let (feature, weight) = cell.rsplit_once('=')?;
    Some((feature, weight.parse().ok()?))
}

pub fn has(group: &str) -> bool {
    GROUPS.contains_key(group)
}

fn score(candidate: &Candidate) -> i32 {
    let mut score = 0;
    for (name, features) in &candidate.features {
        let Some(group) = GROUPS.get(name.as_str()) else { continue };
        let weights = group.weights.get_or_init(|| group.line.split(' ').filter_map(weight).collect());
        score += features.iter().filter_map(|feature| weights.get(feature.as_str())).sum::<i32>();
    }
    score
}

/// The reading with the highest score, or the first of several, and how far it leads the next.
pub fn best(candidates: &[Candidate]) -> Option<(Syllable, i32)> {
    let mut scored: Vec<_> = candidates.iter().map(|candidate| (score(candidate), &candidate.syllable)).collect();
    scored.sort_by_key(|&(score, _)| -score);
    let [(most, best), (next, _), ..] = scored[..] else { return None };
    Some((best.clone(), most - next))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_small_and_every_weight_parses() {
        assert!(include_str!("weights.txt").len() < 2_000_000 && GROUPS.len() > 1000);
        let cells = GROUPS.values().flat_map(|group| group.line.split(' '));
        assert_eq!(cells.filter(|cell| weight(cell).is_none()).collect::<Vec<_>>(), [""; 0]);
    }
}
