//! Finds which of a question's choices a reply names.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use mishear_base::Remedy::EvalChoices;
use mishear_base::error::{Error, Result};
use mishear_base::message;

use super::matching::{fold, normalise};

const NEGATIONS: [&str; 7] = ["不是", "不选", "非", "不", "排除", "not", "n't"];

pub struct Choices {
    names: Vec<String>,
    /// By what a whole reply must be.
    places: HashMap<String, usize>,
    /// Finds them within a reply.
    finder: AhoCorasick,
    /// A letter is a choice only as a capital.
    are_letters: Vec<bool>,
}

pub fn is_letter(text: &str) -> bool {
    matches!(text.trim().as_bytes(), [b'A'..=b'Z'])
}

impl Choices {
    pub fn new(names: impl IntoIterator<Item = String>) -> Result<Self> {
        let (names, mut places) =
            (Vec::from_iter(names.into_iter().map(|name| name.trim().to_owned())), HashMap::new());
        for (place, name) in names.iter().enumerate() {
            if name.is_empty() || places.insert(normalise(name), place).is_some() {
                return Err(Error::Input(message!("{EvalChoices} has {name:?}, which is empty or there twice")));
            }
        }
        let folded = Vec::from_iter(names.iter().map(|name| fold(name)));
        let finder = AhoCorasick::builder().ascii_case_insensitive(true).build(&folded);
        let finder = finder.map_err(|cause| Error::Input(message!("there are too many choices: {cause}")))?;
        Ok(Self { names, places, finder, are_letters: folded.iter().map(|name| is_letter(name)).collect() })
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The choice that is all of the text.
    pub fn named(&self, text: &str) -> Option<&str> {
        self.places.get(&normalise(text)).map(|&place| self.names[place].as_str())
    }

    /// The one choice that a text names, or else a letter that heads it, as in `B. 台北`.
    pub fn found_in(&self, text: &str) -> Option<&str> {
        self.named(text).or_else(|| {
            let text = fold(text.trim());
            let mentions = self.mentions(&text);
            let (range, first) = mentions.iter().min_by_key(|(range, _)| range.start)?;
            // `A. 甲 B. 乙` only repeats the question.
            let is_heading = |range: &Range<usize>| text[range.end..].starts_with(['.', ')', ':', '。', '\n']);
            let heads = !text[..range.start].contains(char::is_alphanumeric)
                && mentions.iter().all(|(at, other)| is_heading(at) == (at == range) || other == first);
            (mentions.iter().all(|(_, other)| other == first) || heads && is_heading(range)).then_some(*first)
        })
    }

    /// Not within a word or a longer choice, and not after a negation.
    fn mentions(&self, text: &str) -> Vec<(Range<usize>, &str)> {
        let found = self.finder.find_overlapping_iter(text).map(|found| (found.range(), found.pattern().as_usize()));
        let mut all = Vec::from_iter(found.filter(|(range, place)| {
            (!self.are_letters[*place] || is_letter(&text[range.clone()])) && stands_alone(text, range)
        }));
        all.sort_unstable_by_key(|(range, _)| (range.start, Reverse(range.end)));
        let (lower, mut reach) = (text.to_ascii_lowercase(), 0);
        all.retain(|(range, _)| {
            let is_inside = range.end <= reach;
            reach = reach.max(range.end);
            let before = || lower[..range.start].trim_end_matches([' ', '(', '「', '*', '"']);
            !is_inside && !NEGATIONS.iter().any(|word| before().ends_with(word))
        });
        all.into_iter().map(|(range, place)| (range, self.names[place].as_str())).collect()
    }
}

fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let (before, found, after) = (&text[..range.start], &text[range.clone()], &text[range.end..]);
    let is_latin = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_english = matches!(found, "A" | "I")
        && after.strip_prefix([' ', '\'']).is_some_and(|next| {
            next.starts_with(|c: char| c.is_ascii_lowercase())
                && !["is ", "or ", "and "].iter().any(|word| next.starts_with(word))
        });
    let is_in_a_word = found.starts_with(is_latin) && before.ends_with(is_latin)
        || found.ends_with(is_latin) && after.starts_with(is_latin);
    !is_english && !is_in_a_word
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_must_name_one_choice() {
        let (letters, words) = ("A,B,C,D", "正確,不正確,play,play_music,1");
        let cases = [
            (letters, "b", "B"),
            (letters, "（Ｃ）", "C"),
            (letters, "我選B，因為DNA是雙股", "B"),
            (letters, "B. 台北，而A是錯的", "B"),
            (letters, "不是A，是C", "C"),
            (letters, "A cat is a mammal, so D", "D"),
            (letters, "A is right", "A"),
            (letters, "A或B", ""),
            (letters, "A or B", ""),
            (letters, "A. 甲\nB. 乙\nC. 丙", ""),
            (letters, "ABCD", ""),
            (letters, "不是A", ""),
            (words, "这句话不正确", "不正確"),
            (words, "It is Play_Music.", "play_music"),
            (words, "display 12", ""),
            (words, "正確或不正確", ""),
        ];
        let read = |(names, reply, _): (&str, _, _)| {
            Choices::new(names.split(',').map(Into::into)).unwrap().found_in(reply).unwrap_or_default().to_owned()
        };
        assert_eq!(cases.map(read), cases.map(|case| case.2));
    }

    /// It would take very long if each choice or mention were held against each other one.
    #[test]
    fn many_choices_and_a_long_reply_are_read() {
        let choices = Choices::new((0..20_000).map(|n| format!("c{n}"))).unwrap();
        assert_eq!(choices.found_in(&"c777 ".repeat(50_000)), Some("c777"));
        assert!((0..20_000).all(|n| choices.found_in(&format!("so c{n}")) == Some(&format!("c{n}"))));
    }
}
