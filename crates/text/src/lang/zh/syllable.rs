//! One syllable of pinyin, and its parts.

use std::collections::HashSet;
use std::fmt;
use std::sync::LazyLock;

use han_readings::ToPinyin;
use unicode_normalization::UnicodeNormalization;

const INITIALS: [&str; 21] =
    ["zh", "ch", "sh", "b", "p", "m", "f", "d", "t", "n", "l", "g", "k", "h", "j", "q", "x", "r", "z", "c", "s"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Syllable {
    /// Lower-case ASCII, with `v` for ü.
    pub letters: String,
    /// 1 to 4, or 5 for the neutral tone.
    pub tone: u8,
}

impl Syllable {
    /// Reads `lǜ` or `lv4`.
    pub fn parse(pinyin: &str) -> Option<Self> {
        let mut syllable = Self { letters: String::new(), tone: 5 };
        for c in pinyin.nfd() {
            match c {
                'a'..='z' => syllable.letters.push(c),
                '\u{304}' | '1' => syllable.tone = 1,
                '\u{301}' | '2' => syllable.tone = 2,
                '\u{30C}' | '3' => syllable.tone = 3,
                '\u{300}' | '4' => syllable.tone = 4,
                '\u{308}' if syllable.letters.pop() == Some('u') => syllable.letters.push('v'),
                '5' => {}
                _ => return None,
            }
        }
        (!syllable.letters.is_empty()).then_some(syllable)
    }

    /// Whether some character is read so, in any tone.
    pub fn exists(&self) -> bool {
        static ALL: LazyLock<HashSet<String>> = LazyLock::new(|| {
            let readings = ('\u{4E00}'..='\u{9FFF}').filter_map(|c| Syllable::parse(c.to_pinyin()?.with_tone()));
            readings.map(|syllable| syllable.letters).chain(["dei", "shei", "zhei", "yai"].map(String::from)).collect()
        });
        ALL.contains(&self.letters)
    }

    /// The initial and the final, with pinyin's abbreviations undone: `you` is ("", `iou`),
    /// `xuan` is (`x`, `van`).
    pub fn parts(&self) -> (&'static str, String) {
        let letters = self.letters.as_str();
        if matches!(letters, "m" | "n" | "ng") {
            return ("", letters.into());
        }
        let initial = INITIALS.into_iter().find(|initial| letters.starts_with(initial)).unwrap_or("");
        let rest = &letters[initial.len()..];
        let respelt = [("yu", "v"), ("yi", "i"), ("y", "i"), ("wu", "u"), ("w", "u")]
            .into_iter()
            .find_map(|(written, meant)| Some(format!("{meant}{}", rest.strip_prefix(written)?)));
        let rime = match (initial, rest) {
            ("j" | "q" | "x", _) if rest.starts_with('u') => rest.replacen('u', "v", 1),
            ("l" | "n", "ue") => "ve".into(),
            (_, "iu") => "iou".into(),
            (_, "ui") => "uei".into(),
            (_, "un") => "uen".into(),
            _ => respelt.unwrap_or_else(|| rest.into()),
        };
        (initial, rime)
    }
}

impl fmt::Display for Syllable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.letters, self.tone)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_become_numbers() {
        let read = |pinyin| Syllable::parse(pinyin).map(|syllable| syllable.to_string());
        assert_eq!(["lǜ", "háng", "de", "nv3"].map(read), ["lv4", "hang2", "de5", "nv3"].map(|s| Some(s.into())));
        assert_eq!(["", "行"].map(read), [None, None]);
    }
}
