//! Exact match and character F1.

use std::collections::HashMap;

use mishear_text::lang;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

/// In one width and one script. Whisper writes either script, and a model copies what it reads.
pub fn fold(text: &str) -> String {
    lang::default().fold(&String::from_iter(text.nfkc()))
}

/// Without case, spaces or punctuation. A mark that is part of a number stays, and so does an answer of marks alone.
pub fn normalise(answer: &str) -> String {
    let folded = fold(answer.trim()).to_lowercase().replace('−', "-");
    let chars = Vec::from_iter(folded.chars());
    let is_digit = |index: Option<usize>| index.and_then(|index| chars.get(index)).is_some_and(char::is_ascii_digit);
    let counts = |&(index, &c): &(usize, &char)| match c {
        '%' | '#' => true,
        '-' | '.' | '/' | ':' if is_digit(index.checked_sub(1)) => is_digit(Some(index + 1)),
        '-' => is_digit(Some(index + 1)) && (index == 0 || !chars[index - 1].is_ascii_alphabetic()),
        _ => !c.is_whitespace() && c.general_category_group() != GeneralCategoryGroup::Punctuation,
    };
    let kept = String::from_iter(chars.iter().enumerate().filter(counts).map(|(_, c)| c));
    // pandas writes 3 as 3.0 in a column that has an empty cell.
    match kept.strip_suffix(".0") {
        Some(whole) if whole.parse::<i64>().is_ok() => whole.into(),
        _ if kept.is_empty() => folded,
        _ => kept,
    }
}

/// How often a text has each character.
pub struct Characters {
    counts: HashMap<char, usize>,
    length: usize,
}

impl Characters {
    pub fn of(text: &str) -> Self {
        let mut counts = HashMap::new();
        text.chars().for_each(|c| *counts.entry(c).or_default() += 1);
        Self { length: counts.values().sum(), counts }
    }

    /// SQuAD's F1, with each character as a token.
    pub fn f1(&self, label: &Self) -> f64 {
        let shared: usize = label.counts.iter().filter_map(|(c, count)| Some(self.counts.get(c)?.min(count))).sum();
        let all = self.length + label.length;
        if all == 0 { 1.0 } else { 2.0 * shared as f64 / all as f64 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_are_equal_unless_they_mean_something_else() {
        let same = [("「臺北」。", "台北"), ("麵包", "面包"), ("Ｐlay_Music", "play music"), ("1,000", "1000")];
        let also_same = [("3.0", "3"), ("3.", "3"), ("COVID-19", "covid 19"), ("−5", "-5"), (" ？", "?")];
        let other = [("-5", "5"), ("3.5", "35"), ("1/2", "12"), ("1-2", "12"), ("5%", "5"), ("C++", "C"), ("?", "!")];
        let is_same = |(a, b): &&(&str, &str)| normalise(a) == normalise(b);
        assert_eq!(Vec::from_iter(same.iter().chain(&also_same).filter(|pair| !is_same(pair))), [&("", ""); 0]);
        assert_eq!(Vec::from_iter(other.iter().filter(is_same)), [&("", ""); 0]);
    }

    #[test]
    fn f1_counts_a_repeated_character_as_often_as_both_have_it() {
        let cases =
            [("台北", "台北市", 0.8), ("好好好", "好", 0.5), ("北台", "台北", 1.0), ("", "好", 0.0), ("", "", 1.0)];
        assert_eq!(
            cases.map(|(answer, label, _)| Characters::of(answer).f1(&Characters::of(label))),
            cases.map(|case| case.2)
        );
    }
}
