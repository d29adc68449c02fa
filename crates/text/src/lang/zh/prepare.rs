//! Brings a text into the few forms that the rules for reading it know.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use super::expressions::marks;
use super::numbers::cardinal;
use super::{notation, tags};
use crate::unicode::is_han;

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
            _ if c == '，' || notation::raised_digit(c).is_some() => prepared.push(c),
            _ if let Some(plain) = marks::plain(c) => prepared.push(plain),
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
            _ if c.general_category() == GeneralCategory::Format => {}
            _ if let Some(letters) = marks::without_accents(c.encode_utf8(&mut [0; 4])) => prepared.extend(letters),
            _ => prepared.extend(c.nfkc().filter(|&c| !is_combining_mark(c))),
        }
    }
    marks::settle(&mut prepared);
    for at in 0..prepared.len() {
        if prepared[at] == '、' && notation::parts_thousands(|at| prepared.get(at).copied(), at) {
            prepared[at] = ',';
        }
    }
    prepared
}

/// Leaves out marks such as `[noise]`.
pub fn without_tags(text: &str) -> String {
    tags::removed(text)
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

    #[test]
    fn look_alikes_and_separators_become_what_they_stand_for() {
        let cases = [
            ("⺠⻝⾭⻘⼈", "民食青青人"),
            ("3∼5〰7‑9︰10", "3~5~7-9:10"),
            ("1≠2", "1≠2"),
            ("３，４５６，７８９人", "3,456,789人"),
            ("2，500-3，600元", "2,500-3,600元"),
            ("345，678元", "345,678元"),
            ("101，102和100，200元", "101、102和100、200元"),
            ("10:30，150人", "10:30、150人"),
            ("1、200元，2，3456", "1、200元、2、3456"),
            ("3‧5%和36・8", "3.5%和36.8"),
            ("三‧五公里和九‧一一事件", "三點五公里和九·一一事件"),
            ("9‧11事件", "9·11事件"),
        ];
        assert_eq!(cases.map(|(text, _)| String::from_iter(prepare(text))), cases.map(|case| case.1));
    }
}
