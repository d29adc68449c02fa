//! Finds which of a question's choices a reply names.

use std::ops::Range;

use super::matching::{fold, normalise};
use crate::util::error::{Error, Result};

const NEGATIONS: [&str; 7] = ["不是", "不选", "非", "不", "排除", "not", "n't"];

pub struct Choices(Vec<Choice>);

struct Choice {
    name: String,
    /// As a whole reply must be, and as it is looked for within one.
    normalised: String,
    folded: String,
}

pub fn is_letter(text: &str) -> bool {
    matches!(text.trim().as_bytes(), [b'A'..=b'Z'])
}

impl Choices {
    pub fn new(names: impl IntoIterator<Item = String>) -> Result<Self> {
        let mut choices = Vec::<Choice>::new();
        for name in names {
            let (normalised, folded) = (normalise(&name), fold(name.trim()));
            if normalised.is_empty() || choices.iter().any(|other| other.normalised == normalised) {
                return Err(Error::Input(format!(
                    "`EvalOptions::choices` has {name:?}, which is empty or there twice"
                )));
            }
            choices.push(Choice { name: name.trim().into(), normalised, folded });
        }
        Ok(Self(choices))
    }

    pub fn names(&self) -> Vec<&str> {
        self.0.iter().map(|choice| choice.name.as_str()).collect()
    }

    /// The choice that is all of the text.
    pub fn named(&self, text: &str) -> Option<&str> {
        let text = normalise(text);
        self.0.iter().find(|choice| choice.normalised == text).map(|choice| choice.name.as_str())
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
        let (lower, mut all) = (text.to_ascii_lowercase(), Vec::new());
        for Choice { name, folded, .. } in &self.0 {
            let (within, wanted) =
                if is_letter(folded) { (text, folded.clone()) } else { (&*lower, folded.to_ascii_lowercase()) };
            let ranges = within.match_indices(&wanted).map(|(start, found)| start..start + found.len());
            all.extend(ranges.filter(|range| stands_alone(text, range)).map(|range| (range, name.as_str())));
        }
        let is_inside = |a: &Range<usize>, b: &Range<usize>| a != b && b.start <= a.start && a.end <= b.end;
        let counts = |(range, _): &&(Range<usize>, &str)| {
            let before = lower[..range.start].trim_end_matches([' ', '(', '「', '*', '"']);
            !all.iter().any(|(other, _)| is_inside(range, other))
                && !NEGATIONS.iter().any(|word| before.ends_with(word))
        };
        all.iter().filter(counts).cloned().collect()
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
}
