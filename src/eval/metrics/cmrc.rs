//! The scores of CMRC 2018's own scorer. Its F1 is of the longest run of tokens that two answers share.

use super::treebank;

/// The marks that it leaves out. Others count, such as the ASCII comma and `…`.
const IGNORED: &str = "-:_*^/\\~`+=，。：？！“”；’《》·、「」（）－～『』";

fn without_marks(text: &str) -> String {
    // One character at a time, as Python 2 does, so a final sigma is not told apart.
    text.trim().chars().filter_map(|c| c.to_lowercase().next()).filter(|&c| !IGNORED.contains(c)).collect()
}

/// Each Han character of the basic block, and the words of what stands between them.
fn tokens(text: &str) -> Vec<String> {
    let (is_han, mut tokens) = (|c| ('\u{4E00}'..='\u{9FA5}').contains(&c), Vec::new());
    for piece in without_marks(text).split_inclusive(is_han) {
        let other = piece.strip_suffix(is_han).unwrap_or(piece);
        tokens.extend(treebank::words(other));
        tokens.extend(piece[other.len()..].chars().map(String::from));
    }
    tokens
}

pub fn is_exact(answer: &str, label: &str) -> bool {
    without_marks(answer) == without_marks(label)
}

pub fn f1(answer: &str, label: &str) -> f64 {
    let (answer, label) = (tokens(answer), tokens(label));
    // The length of the shared run that ends at each of the label's tokens.
    let (mut runs, mut longest) = (vec![0; label.len() + 1], 0);
    for token in &answer {
        for (index, own) in label.iter().enumerate().rev() {
            runs[index + 1] = if own == token { runs[index] + 1 } else { 0 };
            longest = longest.max(runs[index + 1]);
        }
    }
    if longest == 0 { 0.0 } else { 2.0 * f64::from(longest) / (answer.len() + label.len()) as f64 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_longest_shared_run_counts() {
        let cases = [
            ("北台", "台北", 0.5),
            ("《台北》市", "台北", 0.8),
            ("1867年", "1786年", 0.5),
            ("Hello, World.", "world", 0.4),
            ("臺北", "台北", 0.5),
            ("", "", 0.0),
        ];
        assert_eq!(cases.map(|(answer, label, _)| f1(answer, label)), cases.map(|case| case.2));
        assert!(is_exact("ω-Force。", "ωforce") && !is_exact("a b", "ab"));
    }
}
