//! The words around an expression, and what a rule makes of it.

/// The text on each side, as it is written. Lists of words are parted by spaces.
#[derive(Clone, Copy)]
pub struct Around<'a> {
    pub before: &'a str,
    pub after: &'a str,
}

/// How an expression is said.
pub struct Said {
    pub text: String,
    /// Whether it has another likely reading, which nothing around it rules out.
    pub is_guess: bool,
}

/// How far from an expression, in characters, a word of its clause still bears on it.
const NEAR: usize = 10;

impl Said {
    pub fn sure(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_guess: false }
    }

    pub fn guess(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_guess: true }
    }
}

impl Around<'_> {
    pub fn follows(self, words: &str) -> bool {
        words.split_whitespace().any(|word| self.before.trim_end().ends_with(word))
    }

    /// As [`follows`](Self::follows), but 是, 為 or a colon may stand between: 密碼是1234.
    pub fn is_labelled(self, words: &str) -> bool {
        let before = self.before.trim_end_matches([' ', ':', '是', '為', '为', '「', '請', '请']);
        Self { before, ..self }.follows(words)
    }

    pub fn precedes(self, words: &str) -> bool {
        words.split_whitespace().any(|word| self.after.trim_start().starts_with(word))
    }

    /// Whether one of the words is close by, in the same clause.
    pub fn is_near(self, words: &str) -> bool {
        let goes_on = |c: &char| !"、,。;!?\n".contains(*c);
        let before: usize = self.before.chars().rev().take(NEAR).take_while(goes_on).map(char::len_utf8).sum();
        let after: usize = self.after.chars().take(NEAR).take_while(goes_on).map(char::len_utf8).sum();
        let sides = [&self.before[self.before.len() - before..], &self.after[..after]];
        words.split_whitespace().any(|word| sides.iter().any(|side| side.contains(word)))
    }

    pub fn follows_a_letter(self) -> bool {
        self.before.ends_with(|c: char| c.is_ascii_alphabetic())
    }

    /// Whether it is part of a sum: only numbers and signs lie between it and an equals sign.
    pub fn is_in_a_sum(self) -> bool {
        let is_sum = |c: char| c.is_ascii_digit() || " .+-×xX*÷/()".contains(c);
        let after = Self { after: self.after.trim_start_matches(is_sum), ..self };
        after.precedes("= 等於 等于") || self.before.trim_end_matches(is_sum).ends_with('=')
    }
}

pub fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

pub fn ends_in_digit(text: &str) -> bool {
    text.ends_with(|c: char| c.is_ascii_digit())
}
