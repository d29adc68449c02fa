//! How a recogniser writes what it heard: its script, its numerals and its punctuation. None of these is an error.

use mishear_base::random::Random;
use mishear_text::lang::zh::Script;
use mishear_text::lang::zh::numerals::leading_number;
use mishear_text::unicode::is_han;
use serde::{Deserialize, Serialize};

use super::text::{Example, Text, Token};
use super::vocabulary::Vocabulary;
use crate::simulate::counts::Counts;
use crate::simulate::errors::Heard;
use crate::simulate::example::Fate;

/// What a recogniser may write by habit. Anything else between two tokens is a tag, an aside or a sign that is spoken.
const MARKS: &str = " ，。、！？；：,.!?;…「」『』“”《》";
const LONGEST_MARK: usize = 3;

/// A character that was heard, in Simplified script.
type HeardChar = Heard<char>;

/// A place for punctuation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Gap {
    Start,
    End,
    BetweenWords,
    BetweenLatinWords,
}

/// What a text has in a gap.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Written {
    Nothing,
    Something,
    EndingIn(char),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Number {
    /// The text has it in digits.
    Digits,
    Han {
        is_one_character: bool,
    },
    /// It is 一, or a part of a word such as 十分, and has this character after it.
    Before(char, char),
    /// The text has something else there.
    Misheard,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Style {
    /// How many quarters of a transcript are in Simplified script.
    script: Counts<(), u8>,
    /// Whether a number is written in digits.
    digits: Counts<Number, bool>,
    /// `None` for just what the text has.
    marks: Counts<(Gap, Written), Option<String>>,
}

/// `None` inside a word.
fn gap_before(text: &Text, at: usize) -> Option<Gap> {
    let Some(token) = text.tokens.get(at) else { return Some(Gap::End) };
    let Some(before) = text.tokens[..at].last() else { return Some(Gap::Start) };
    let is_latin = [before, token].iter().all(|token| !text.source(token).chars().all(is_han));
    match is_latin {
        true => token.follows_gap.then_some(Gap::BetweenLatinWords),
        false => (token.starts_word && before.source != token.source).then_some(Gap::BetweenWords),
    }
}

/// From the most specific.
fn describe(gap: &str) -> [Option<Written>; 2] {
    gap.chars()
        .last()
        .map_or([Some(Written::Nothing), None], |c| [Some(Written::EndingIn(c)), Some(Written::Something)])
}

/// The number that `heard` starts with: its kind, its digits and its length.
fn number_at(text: &Text, heard: &[HeardChar]) -> Option<(Number, String, usize)> {
    // 百分之五 would lose its sign.
    leading_number(&[heard[0].token]).filter(|_| is_han(heard[0].token))?;
    let unbroken = heard.iter().take(24).take_while(|each| each.at == heard[0].at || !text.tokens[each.at].follows_gap);
    let (digits, length) = leading_number(&Vec::from_iter(unbroken.map(|each| each.token)))?;
    let (first, last) = (&text.tokens[heard[0].at], heard[length - 1].at);
    let next = text.neighbours(last)[1];
    let kind = if heard[..length].iter().any(|each| !each.is_kept) {
        Number::Misheard
    } else if text.is_spelt_out(first) {
        Number::Digits
    } else if length == 1 && (first.c == '一' || first.word_length > 1) {
        Number::Before(first.c, next.map_or(' ', |next| next.c))
    } else {
        Number::Han { is_one_character: length == 1 }
    };
    Some((kind, digits, length))
}

impl Style {
    pub fn learn(examples: &[&Example]) -> Self {
        let mut style = Self::default();
        for example in examples {
            style.count_script(example.heard.written);
            style.count_numbers(example);
            style.count_marks(example);
        }
        style
    }

    fn count_script(&mut self, transcript: &str) {
        let simplified = transcript.chars().filter(|&c| Vocabulary::shared().character(c).is_only_simplified).count();
        let traditional = transcript.chars().filter(|&c| Script::shared().fold_alone(c) != c).count();
        if let both @ 1.. = simplified + traditional {
            self.script.add((), ((4 * simplified + both / 2) / both) as u8, 1);
        }
    }

    fn count_numbers(&mut self, example: &Example) {
        let paired = example.partners.iter().enumerate().filter_map(|(at, partner)| {
            let token = &example.heard.tokens[(*partner)?];
            Some((HeardChar { token: token.c, at, is_kept: example.fates[at] != Fate::Substituted }, token))
        });
        let ((heard, tokens), mut at): ((Vec<_>, Vec<&Token>), _) = (paired.unzip(), 0);
        while at < heard.len() {
            let number = number_at(&example.said, &heard[at..]);
            if let Some((kind, ..)) = &number {
                self.digits.add(*kind, example.heard.is_spelt_out(tokens[at]), 1);
            }
            at += number.map_or(1, |(.., length)| length);
        }
    }

    fn count_marks(&mut self, Example { said, heard, partners, .. }: &Example) {
        for at in 0..=partners.len() {
            let after_left = at.checked_sub(1).map_or(Some(0), |left| partners[left].map(|partner| partner + 1));
            let right = partners.get(at).map_or(Some(heard.tokens.len()), |partner| *partner);
            let Some((gap, right)) = gap_before(said, at).zip(right).filter(|_| after_left == right) else { continue };
            let (written, mark) = (said.gap(at), heard.gap(right));
            for kind in describe(written).into_iter().flatten() {
                if mark == written || mark.chars().count() <= LONGEST_MARK && mark.chars().all(|c| MARKS.contains(c)) {
                    self.marks.add((gap, kind), (mark != written).then(|| mark.into()), 1);
                }
            }
        }
    }

    /// Where nothing was seen of a habit, the text stays as it is written.
    pub fn write(&self, text: &Text, heard: &[HeardChar], random: &mut Random) -> String {
        // One draw for the whole take keeps its numerals, and its punctuation, of a piece.
        let (script, numerals, marks) =
            (self.script.of(&()).at(random.fraction()), random.fraction(), random.fraction());
        let (mut out, mut next_gap, mut at) = (String::with_capacity(text.written.len() + 8), 0, 0);
        let in_digits = |kind| self.digits.of(&kind).at(numerals).copied();
        while let Some(first) = heard.get(at) {
            // Of the gaps around deleted tokens, one is enough.
            let gaps = next_gap..=first.at;
            out.extend(gaps.map(|gap| self.mark(text, gap, marks, random)).filter(|mark| !mark.is_empty()).take(1));
            let length = if let Some((source, length)) = whole_expression(text, &heard[at..])
                && (!source.contains(|c: char| c.is_numeric()) || in_digits(Number::Digits) != Some(false))
            {
                out += source;
                length
            } else if let Some((kind, digits, length)) = number_at(text, &heard[at..]) {
                if in_digits(kind) == Some(true) {
                    digits.chars().for_each(|c| {
                        out.push(if c == '亿' && script.is_none_or(|quarters| *quarters < 2) { '億' } else { c })
                    });
                } else {
                    out.extend((at..at + length).map(|at| write_character(text, heard, at, script, random)));
                }
                length
            } else {
                out.push(write_character(text, heard, at, script, random));
                1
            };
            at += length;
            next_gap = heard[at - 1].at + 1;
        }
        out + if heard.is_empty() { "" } else { self.mark(text, text.tokens.len(), marks, random) }
    }

    fn mark<'a>(&'a self, text: &Text<'a>, at: usize, of_take: f64, random: &mut Random) -> &'a str {
        let written = text.gap(at);
        let Some(gap) = gap_before(text, at) else { return written };
        let fraction = if written.is_empty() { random.fraction() } else { of_take };
        let seen = describe(written).into_iter().flatten().find_map(|kind| self.marks.of(&(gap, kind)).at(fraction));
        // With nothing between them, two numbers would be one.
        seen.and_then(Option::as_deref)
            .filter(|mark| !mark.is_empty() || gap != Gap::BetweenLatinWords)
            .unwrap_or(written)
    }
}

/// Whether two tokens are written as one thing, as those of 15, 3.5% and ㎏ are.
fn are_joined(text: &Text, first: &Token, second: &Token) -> bool {
    !second.follows_gap
        && (second.source.start < first.source.end || text.is_spelt_out(first) && text.is_spelt_out(second))
}

/// If `heard` starts with all of something that is not written one Han character for each token: that, and its tokens.
fn whole_expression<'a>(text: &Text<'a>, heard: &[HeardChar]) -> Option<(&'a str, usize)> {
    let (start, tokens) = (heard[0].at, &text.tokens);
    if !heard[0].is_kept || tokens[..start].last().is_some_and(|before| are_joined(text, before, &tokens[start])) {
        return None;
    }
    let length = 1 + tokens[start..].windows(2).take_while(|pair| are_joined(text, &pair[0], &pair[1])).count();
    let source = &text.written[tokens[start].source.start..tokens[start + length - 1].source.end];
    let is_whole = heard.get(..length)?.iter().zip(start..).all(|(each, at)| each.is_kept && each.at == at);
    (is_whole && (length > 1 || only_han(source).is_none())).then_some((source, length))
}

fn only_han(source: &str) -> Option<char> {
    source.chars().next().filter(|&c| is_han(c) && c.len_utf8() == source.len())
}

/// `script` is in quarters that are Simplified.
fn write_character(text: &Text, heard: &[HeardChar], at: usize, script: Option<&u8>, random: &mut Random) -> char {
    let (HeardChar { token: c, is_kept, .. }, token) = (heard[at], &text.tokens[heard[at].at]);
    let is_shared = |other: Option<&Token>| other.is_some_and(|other| other.source == token.source);
    let written =
        only_han(text.source(token)).filter(|_| is_kept && !text.neighbours(heard[at].at).into_iter().any(is_shared));
    if script.is_some_and(|&quarters| random.below(4) < quarters.into()) {
        return c;
    } else if let Some(written) = written
        && (script.is_none() || !Vocabulary::shared().character(written).is_only_simplified)
    {
        return written;
    }
    // Its neighbours tell 頭髮 from 發現.
    let start = at.saturating_sub(1);
    let mut window = Vec::from_iter(heard[start..].iter().take(at - start + 2).map(|each| each.token));
    Script::shared().make_traditional(&mut window);
    window[at - start]
}
