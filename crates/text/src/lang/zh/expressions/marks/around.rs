//! The words around an expression.

use crate::lang::zh::script::Script;

/// The text on each side, as it is written. Lists of words are parted by spaces. A word in Traditional script stands
/// for its Simplified form too.
#[derive(Clone, Copy)]
pub struct Around<'a> {
    pub before: &'a str,
    pub after: &'a str,
}

/// How far from an expression, in characters, a word of its clause still bears on it.
const NEAR: usize = 10;
/// The most numbers of a list that are looked through for its label or its unit.
const LONGEST_LIST: usize = 20;

impl Around<'_> {
    pub fn follows(self, words: &str) -> bool {
        words.split_whitespace().any(|word| opens_with(self.before.trim_end().chars().rev(), word.chars().rev()))
    }

    /// As [`follows`](Self::follows), but 是, 為 or a colon may stand between: 密碼是1234.
    pub fn is_labelled(self, words: &str) -> bool {
        let before = self.before.trim_end_matches([' ', ':', '是', '為', '为', '「', '請', '请']);
        Self { before, ..self }.follows(words)
    }

    pub fn precedes(self, words: &str) -> bool {
        words.split_whitespace().any(|word| opens_with(self.after.trim_start().chars(), word.chars()))
    }

    /// Whether one of the words is close by, in the same clause.
    pub fn is_near(self, words: &str) -> bool {
        let goes_on = |c: &char| !"、,。;!?\n".contains(*c);
        let before: usize = self.before.chars().rev().take(NEAR).take_while(goes_on).map(char::len_utf8).sum();
        let after: usize = self.after.chars().take(NEAR).take_while(goes_on).map(char::len_utf8).sum();
        let sides = [&self.before[self.before.len() - before..], &self.after[..after]];
        let mut places = sides.into_iter().flat_map(|side| side.char_indices().map(|(at, _)| &side[at..]));
        places.any(|after| Self { after, ..self }.precedes(words))
    }

    pub fn follows_a_letter(self) -> bool {
        self.before.ends_with(|c: char| c.is_ascii_alphabetic())
    }

    /// Whether it is part of a sum: only numbers and signs lie between it and an equals sign.
    pub fn is_in_a_sum(self) -> bool {
        let is_sum = |c: char| c.is_ascii_digit() || " .+-×xX*÷/()".contains(c);
        let after = Self { after: self.after.trim_start_matches(is_sum), ..self };
        after.precedes("= 等於") || self.before.trim_end_matches(is_sum).ends_with('=')
    }

    /// What is around the whole list that a number is in, since its numbers share their label and their unit: in
    /// 第1至3名, the 第 and the 名.
    pub fn list(mut self, joints: &[char]) -> Self {
        for _ in 0..LONGEST_LIST {
            let earlier = self.before.strip_suffix(joints).filter(|before| ends_in_digit(before));
            let later = self.after.strip_prefix(joints).filter(|after| starts_with_digit(after));
            self.before = earlier.map_or(self.before, |before| before.trim_end_matches(is_in_a_number));
            self.after = later.map_or(self.after, |after| split_number(after).1);
        }
        self
    }
}

fn opens_with(mut text: impl Iterator<Item = char>, mut word: impl Iterator<Item = char>) -> bool {
    word.all(|listed| text.next().is_some_and(|c| c == listed || c == Script::shared().fold_alone(listed)))
}

pub(super) fn is_in_a_number(c: char) -> bool {
    c.is_ascii_digit() || matches!(c, '.' | ',')
}

/// The digits that `text` starts with, with their separators, and the rest.
pub fn split_number(text: &str) -> (&str, &str) {
    let run = &text[..text.find(|c| !is_in_a_number(c)).unwrap_or(text.len())];
    text.split_at(run.trim_end_matches(['.', ',']).len())
}

pub fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

pub fn ends_in_digit(text: &str) -> bool {
    text.ends_with(|c: char| c.is_ascii_digit())
}
