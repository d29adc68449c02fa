//! The columns that an audit is broken down by, and the order of their values.

use std::sync::LazyLock;

use mishear_base::pattern;
use regex::{Match, Regex};

use crate::store::{Column, Run};

/// The columns in a list such as `voice,kind`. A comma that is part of a column's name does not divide it.
pub fn column_names(list: &str, run: &Run) -> Vec<String> {
    let (pieces, mut names) = (Vec::from_iter(list.split(',')), Vec::new());
    let mut rest = &pieces[..];
    while !rest.is_empty() {
        let is_one_name = |count: &usize| Column::of_corpus(&rest[..*count].join(","), run).is_some();
        let (name, after) = rest.split_at((2..=rest.len()).rev().find(is_one_name).unwrap_or(1));
        names.push(name.join(","));
        rest = after;
    }
    names
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Piece {
    /// Its bits, changed so that they are in the order of its value.
    Number(i64),
    Text(String),
}

/// Sorts numbers by their value, alone or within a text: -5, 2, 10, and then `white:5` and `white:10`.
pub fn natural_order(value: &str) -> (Vec<Piece>, String) {
    static PIECES: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)-?[0-9]+(?:\.[0-9]+)?|[^0-9:]*:|[^0-9:]+"));
    let number = |text: &str| {
        let bits = text.parse::<f64>().ok().filter(|number| number.is_finite())?.to_bits() as i64;
        Some(Piece::Number(if bits < 0 { bits ^ i64::MAX } else { bits }))
    };
    let piece = |found: Match| {
        // A hyphen is a minus sign only at the start or after a colon.
        let (before, text) = (&value[..found.start()], found.as_str());
        let digits = if before.is_empty() || before.ends_with(':') { text } else { text.trim_start_matches('-') };
        number(digits).unwrap_or_else(|| Piece::Text(text.into()))
    };
    let pieces = || PIECES.find_iter(value).map(piece).collect();
    (number(value).map_or_else(pieces, |number| vec![number]), value.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_in_the_order_of_their_values() {
        let cases = [
            &["", "-10", "-2", "0", "1e-3", "0.25", "0.5", "2", "10", "10.0", "NaN", "none"][..],
            &["clean", "reverb:0.25", "reverb:0.6", "white:-10", "white:-5", "white:5", "white:5+phone", "white:10"],
            &["2024-1-30", "2024-02-01", "2024-10-01", "take-2", "take-10"],
        ];
        for sorted in cases {
            let mut values = Vec::from_iter(sorted.iter().rev().copied());
            values.sort_by_cached_key(|value| natural_order(value));
            assert_eq!(values, sorted);
        }
    }
}
