//! Brings a text into the few forms that the rules for reading it know.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use super::han::is_han;
use super::numbers::cardinal;
use super::{notation, tags};

/// Narrows full-width forms, takes accents off letters and drops what is invisible.
pub fn prepare(text: &str) -> Vec<char> {
    let mut prepared = Vec::new();
    let mut chars = text.nfc().peekable();
    while let Some(c) = chars.next() {
        match c {
            _ if let Some(value) = notation::list_number(c).or(notation::roman_numeral(c)) => {
                // Kept apart from any number beside it.
                let is_number = |c: &char| c.is_numeric();
                prepared.extend(prepared.last().is_some_and(char::is_ascii_digit).then_some('、'));
                prepared.extend(cardinal(value).chars().chain(chars.peek().is_some_and(is_number).then_some('、')));
            }
            // Narrowed, these would read as a thousands separator and as plain digits.
            '，' => prepared.push('、'),
            _ if notation::raised_digit(c).is_some() => prepared.push(c),
            '−' | '–' => prepared.push('-'),
            '〜' => prepared.push('~'),
            '—' | '─' if chars.peek().is_some_and(char::is_ascii_digit) && prepared.last() != Some(&c) => {
                prepared.push('~')
            }
            '▁' => prepared.push(' '),
            '™' | '℠' => {}
            '¼'..='¾' | '⅐'..='⅞' => {
                prepared.extend(prepared.last().is_some_and(char::is_ascii_digit).then_some('又'));
                let parts = String::from_iter(c.nfkd());
                let said: Vec<_> = parts.rsplit('⁄').filter_map(|part| part.parse().ok()).map(cardinal).collect();
                prepared.extend(said.join("分之").chars());
            }
            '’' => prepared.push('\''),
            _ if c.general_category() == GeneralCategory::Format => {}
            _ if c.nfkd().next().is_some_and(|base| base.is_ascii()) => {
                prepared.extend(c.nfkd().filter(|&c| !is_combining_mark(c)));
            }
            _ => prepared.extend(c.nfkc().filter(|&c| !is_combining_mark(c))),
        }
    }
    for at in 0..prepared.len() {
        if prepared[at] == '、' && notation::parts_thousands(|at| prepared.get(at).copied(), at) {
            prepared[at] = ',';
        }
    }
    prepared
}

/// Leaves out marks such as `[noise]`.
pub fn without_tags(text: &str) -> String {
    let mut text = text.to_owned();
    tags::in_text(&text).into_iter().rev().for_each(|tag| text.replace_range(tag, " "));
    text
}

/// Drops the spaces beside Han characters, which would cut their words apart. Where every character of
/// a Chinese text stands alone, as some tools leave it, the spaces between digits and letters go too.
pub fn close_up(text: Vec<char>) -> Vec<char> {
    let is_space = |c: &char| c.is_whitespace() && !matches!(c, '\n' | '\r');
    let words: Vec<&[char]> = text.split(is_space).filter(|word| !word.is_empty()).collect();
    let all_spaced = words.iter().all(|word| word.len() == 1) && text.iter().filter(|&&c| is_han(c)).count() > 1;
    let mut closed: Vec<char> = Vec::new();
    for word in words {
        let stays = closed.last().is_some_and(|&last| !all_spaced && !is_han(last) && !is_han(word[0]));
        closed.extend(stays.then_some(' '));
        closed.extend(word);
    }
    closed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn raised_circled_and_fraction_signs_do_not_join_the_number_before_them() {
        let cases = [
            ("10⁴", "10⁴"),
            ("1½杯", "1又二分之一杯"),
            ("⅔", "三分之二"),
            ("①②", "一、二"),
            ("第Ⅱ型", "第二型"),
            ("步驟⑫是", "步驟十二是"),
        ];
        assert_eq!(cases.map(|(text, _)| String::from_iter(prepare(text))), cases.map(|case| case.1));
    }
}
