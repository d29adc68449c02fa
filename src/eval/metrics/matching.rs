//! Exact match and F1, whatever the script, the width and the punctuation.

use std::collections::HashMap;
use std::sync::LazyLock;

use mishear_base::pattern;
use mishear_text::lang;
use mishear_text::unicode::is_han;
use regex::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

/// In one width and one script. Whisper writes either script, and a model copies what it reads.
pub fn fold(text: &str) -> String {
    lang::default().fold(&String::from_iter(text.nfkc()))
}

/// Without case, spaces or punctuation. A mark that is part of a number stays, and so does an answer of marks alone.
pub fn normalise(answer: &str) -> String {
    tokens(answer).concat()
}

/// A number, a word and any other character are one each. So is a mark between two numbers, which keeps them apart.
fn tokens(answer: &str) -> Vec<String> {
    static POWER: LazyLock<Regex> = LazyLock::new(|| pattern("([0-9])([⁻⁰¹²³⁴-⁹]+)"));
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let number = r"(?:[0-9]{1,3}(?:,[0-9]{3})+(?-u:\b)|[0-9]+)(?:\.[0-9]+)*(?:e[-+]?[0-9]+)?|\.[0-9]+";
        pattern(&format!(r"(?s)(?<number>{number})|[\p{{Latin}}\p{{Greek}}\p{{Cyrillic}}]+|."))
    });
    // A full-width comma parts numbers, and never their thousands.
    let folded = fold(&POWER.replace_all(answer.trim(), "$1^$2").replace('，', "、")).to_lowercase();
    let folded = folded.replace(['−', '–', '—', '‐', '‒'], "-").replace('⁄', "/");
    let (mut tokens, mut since_number) = (Vec::<String>::new(), None::<String>);
    for found in TOKEN.captures_iter(&folded) {
        let token = &found[0];
        if found.name("number").is_some() {
            let before = &folded[..found.get_match().start()];
            let is_after_a_word = |text: &str| text.ends_with(|c: char| c.is_alphabetic() && !is_han(c));
            let is_negative =
                since_number.is_none() && before.strip_suffix('-').is_some_and(|text| !is_after_a_word(text));
            tokens.extend(since_number.replace(String::new()).map(|marks| separator(&marks)));
            tokens.push(format!("{}{}", if is_negative { "-" } else { "" }, number(&found, is_after_a_word(before))));
        } else if token.starts_with(counts) {
            since_number = None;
            tokens.push(token.into());
        } else if let Some(marks) = &mut since_number {
            *marks += token;
        }
    }
    if tokens.is_empty() && !folded.is_empty() { vec![folded] } else { tokens }
}

fn counts(c: char) -> bool {
    matches!(c, '%' | '#') || !c.is_whitespace() && c.general_category_group() != GeneralCategoryGroup::Punctuation
}

/// One spelling for the marks between two numbers. Those that only list them are a comma.
fn separator(marks: &str) -> String {
    let kept = String::from_iter(marks.chars().filter(|&c| "-/:*".contains(c)));
    if kept.is_empty() { ",".into() } else { kept }
}

/// pandas writes 3 as 3.0 in a column that has an empty cell, and 0.00001 as 1e-05.
fn number(found: &Captures, is_after_a_word: bool) -> String {
    let written = found[0].replace(',', "");
    match (written.parse::<f64>(), written.split_once('.')) {
        (Ok(value), _) if written.contains('e') && (1e-30..1e30).contains(&value) => value.to_string(),
        (_, Some(("", digits))) if is_after_a_word => digits.into(),
        (Ok(_), Some((whole, fraction))) if !written.contains('e') => {
            let whole = if whole.is_empty() { "0" } else { whole };
            format!("{whole}.{}", fraction.trim_end_matches('0')).trim_end_matches('.').into()
        }
        _ => written,
    }
}

/// SQuAD's F1, on these tokens.
pub fn f1(answer: &str, label: &str) -> f64 {
    let [answer, label] =
        [answer, label].map(|text| Vec::from_iter(tokens(text).into_iter().filter(|token| token != ",")));
    overlap(&answer, &label)
}

/// The F1 of two bags of tokens. Two empty ones agree.
pub fn overlap(answer: &[String], label: &[String]) -> f64 {
    let all = answer.len() + label.len();
    if all == 0 { 1.0 } else { 2.0 * shared(answer, label) as f64 / all as f64 }
}

/// An item counts as often as both have it.
pub fn shared(answer: &[String], label: &[String]) -> usize {
    let mut left = HashMap::<_, isize>::new();
    label.iter().for_each(|token| *left.entry(token).or_default() += 1);
    let take = |token: &&String| {
        left.get_mut(*token).is_some_and(|count| {
            *count -= 1;
            *count >= 0
        })
    };
    answer.iter().filter(take).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The pairs that are equal, or else those that are not.
    fn found(pairs: &str, are_equal: bool) -> Vec<&str> {
        let is_same = |pair: &str| pair.split_once('=').is_some_and(|(a, b)| normalise(a) == normalise(b));
        pairs.split('|').filter(|pair| is_same(pair) == are_equal).collect()
    }

    #[test]
    fn answers_are_equal_unless_they_mean_something_else() {
        let same = "「臺北」。=台北|麵包=面包|Ｐlay_Music=play music|1,000=1000|1,000元=1000元|3.0=3|3.=3|COVID-19=covid 19|−5=-5| ？=?|\
                    1.50=1.5|.5=0.5|1e-05=0.00001|(1, 2)=1、2|1–2=1-2|No.5=no 5|m²=m2|100=100.00";
        let other = "-5=5|–5=5|3.5=35|1/2=12|1-2=12|5%=5|C++=C|?=!|.5=5|(1,2)=12|1、2=12|1 2=12|2*3=23|10²=102|100=1|\
                     1，000=1000|100000000000000000001=100000000000000000000|1.2.10=1.2.1";
        assert_eq!((found(same, false), found(other, true)), (vec![], vec![]));
    }

    #[test]
    fn f1_counts_characters_numbers_and_words() {
        let cases = [
            ("台北", "台北市", 0.8),
            ("好好好", "好", 0.5),
            ("北台", "台北", 1.0),
            ("1867年", "1786年", 0.5),
            ("stop", "pots", 0.0),
            ("New York市", "york市", 0.8),
            ("", "好", 0.0),
            ("", "", 1.0),
        ];
        assert_eq!(cases.map(|(answer, label, _)| f1(answer, label)), cases.map(|case| case.2));
    }
}
