//! How a recogniser writes what it heard: its capitals, its numerals and its punctuation. None of these is an error.

use mishear_base::random::Random;
use serde::{Deserialize, Serialize};

use super::text::{Example, Text, is_number};
use crate::simulate::counts::Counts;
use crate::simulate::errors::Heard;
use crate::simulate::example::Fate;

const MARKS: [char; 6] = [',', '.', '!', '?', ';', ':'];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Case {
    Lower,
    Upper,
    Mixed,
}

impl Case {
    fn of(text: &str) -> Self {
        match (text.contains(char::is_uppercase), text.contains(char::is_lowercase)) {
            (false, _) => Self::Lower,
            (true, false) => Self::Upper,
            (true, true) => Self::Mixed,
        }
    }
}

/// Each habit is counted by what the text had.
#[derive(Default, Serialize, Deserialize)]
pub struct Style {
    case: Counts<Case, Case>,
    last_mark: Counts<Option<char>, Option<char>>,
    /// Whether a transcript has any punctuation, where its text has some between its words.
    has_marks: Counts<(), bool>,
    /// Whether a number that the text has in words is written in digits, by how many those would be.
    digits: Counts<usize, bool>,
}

fn last_mark(text: &Text) -> Option<char> {
    text.gap(text.words.len()).chars().rfind(|c| MARKS.contains(c))
}

/// How many digits a word would have, if it is a number that is written in words.
fn digits_of(text: &Text, at: usize) -> Option<usize> {
    let counted = &text.words[at].counted;
    (is_number(counted) && !is_number(text.source(at))).then(|| counted.len().min(3))
}

impl Style {
    pub fn learn(examples: &[&Example]) -> Self {
        let mut style = Self::default();
        for Example { said, heard, fates, partners, .. } in
            examples.iter().filter(|example| !example.heard.words.is_empty())
        {
            style.case.add(Case::of(said.written), Case::of(heard.written), 1);
            style.last_mark.add(last_mark(said), last_mark(heard), 1);
            if (1..said.words.len()).any(|at| said.gap(at).contains(MARKS)) {
                style.has_marks.add((), heard.written.contains(MARKS), 1);
            }
            for at in (0..fates.len()).filter(|&at| fates[at] == Fate::Kept) {
                if let Some((digits, partner)) = digits_of(said, at).zip(partners[at]) {
                    style.digits.add(digits, is_number(heard.source(partner)), 1);
                }
            }
        }
        style
    }

    pub fn write(&self, text: &Text, heard: &[Heard<String>], random: &mut Random) -> String {
        let has_marks = self.has_marks.of(&()).at(random.fraction()).is_none_or(|has_marks| *has_marks);
        let (mut written, mut rest) = (String::new(), heard);
        // The words of don't are written together, or not at all.
        let places = Vec::from_iter(0..text.words.len());
        for group in places.chunk_by(|_, &next| !text.gap(next).contains(char::is_whitespace)) {
            let (first, last, own);
            (first, last) = (group[0], group[group.len() - 1]);
            (own, rest) = rest.split_at(rest.partition_point(|word| word.at <= last));
            if own.is_empty() {
                continue;
            }
            if !written.is_empty() {
                written
                    .extend(text.gap(first).chars().find(|c| has_marks && MARKS.contains(c)).into_iter().chain([' ']));
            }
            let whole = own.iter().take_while(|word| word.is_kept).count() == group.len();
            let in_digits = digits_of(text, first)
                .is_some_and(|digits| self.digits.of(&digits).at(random.fraction()) == Some(&true));
            let source = &text.written[text.words[first].source.start..text.words[last].source.end];
            let kept = (whole && !in_digits).then_some(source);
            let others = own[kept.map_or(0, |_| group.len())..].iter().map(|word| &*word.token);
            written += &Vec::from_iter(kept.into_iter().chain(others)).join(" ");
        }
        let mark = self.last_mark.of(&last_mark(text)).at(random.fraction()).copied();
        written.extend(mark.unwrap_or(last_mark(text)).filter(|_| !heard.is_empty()));

        let case = Case::of(text.written);
        match (
            case,
            *self
                .case
                .of(&case)
                .at(random.fraction())
                .or(self.case.of(&Case::Lower).at(random.fraction()))
                .unwrap_or(&case),
        ) {
            (_, Case::Lower) => written.to_lowercase(),
            (_, Case::Upper) => written.to_uppercase(),
            (Case::Upper, Case::Mixed) => as_a_sentence(&written.to_lowercase()),
            (_, Case::Mixed) => as_a_sentence(&written),
        }
    }
}

fn as_a_sentence(text: &str) -> String {
    let capitalised = |(index, word): (usize, &str)| match word.split_at_checked(1) {
        Some((first, rest)) if index == 0 || word == "i" || word.starts_with("i'") => first.to_uppercase() + rest,
        _ => word.into(),
    };
    Vec::from_iter(text.split(' ').enumerate().map(capitalised)).join(" ")
}
