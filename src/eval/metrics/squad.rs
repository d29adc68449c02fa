//! The scores of SQuAD's own scorer.

use std::sync::LazyLock;

use mishear_base::pattern;
use regex::Regex;

use super::matching::overlap;

/// In lower case, without ASCII punctuation or English articles.
fn words(text: &str) -> Vec<String> {
    // Python's words are letters, digits and underscores, with no combining marks.
    static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\p{L}\p{N}]+"));
    let text = text.to_lowercase().replace(|c: char| c.is_ascii_punctuation(), "");
    let kept =
        |word: &regex::Captures| if matches!(&word[0], "a" | "an" | "the") { " ".into() } else { word[0].to_owned() };
    WORD.replace_all(&text, kept).split_whitespace().map(String::from).collect()
}

pub fn is_exact(answer: &str, label: &str) -> bool {
    words(answer) == words(label)
}

pub fn f1(answer: &str, label: &str) -> f64 {
    match words(label) {
        label if label.is_empty() => 0.0,
        label => overlap(&words(answer), &label),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_are_what_spaces_part() {
        let cases = [
            ("The Denver Broncos!", "denver broncos", 1.0),
            ("an old-time car", "old car", 0.5),
            ("台北", "台北市", 0.0),
        ];
        assert_eq!(cases.map(|(answer, label, _)| f1(answer, label)), cases.map(|case| case.2));
        assert!(is_exact("A theatre.", "theatre") && !is_exact("台北。", "台北"));
    }
}
