//! Marks for transcripts that are Whisper's failure rather than its mishearing. They are scored all the same.

use std::sync::LazyLock;

use mishear_base::error::Result;
use mishear_base::pattern;
use regex::{Match, Regex};

use super::norm::Norm;
use super::unit::Unit;
use crate::lang::Language;

const LOOP_REPEATS: usize = 3;
const SHORTEST_LOOP: usize = 8;
const LONGEST_PHRASE: usize = 60;

/// Takes both texts in the units that are counted.
pub fn of(said: &[Unit], heard: &[Unit]) -> Vec<String> {
    let looping = heard.len() > said.len() && longest_loop(heard) >= SHORTEST_LOOP.max(2 * longest_loop(said));
    let flags = [("empty", heard.is_empty()), ("looping", looping)];
    flags.into_iter().filter(|(_, raised)| *raised).map(|(name, _)| name.into()).collect()
}

/// Takes the characters of both texts, as the language normalises them.
pub fn credit(said: &[Unit], heard: &[Unit], language: &dyn Language) -> Option<String> {
    let is_whole = |phrase: &&&str| heard.iter().map(|unit| unit.c).eq(phrase.chars());
    let mut phrases = language.hallucinations().iter().chain(language.lone_hallucinations().iter().filter(is_whole));
    (said != heard && phrases.any(|phrase| holds(heard, phrase) && !holds(said, phrase)))
        .then(|| "subtitle_credit".into())
}

/// Whisper's normalisers drop words in brackets from the reference, and count them as insertions if they were said.
pub fn bracketed(reference: &str, said: &[Unit], norm: Norm) -> Option<String> {
    static ASIDE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[(\[<][^)\]>]*\w[^)\]>]*[)\]>]"));
    let is_dropped = |aside: Match| !said.iter().any(|unit| aside.range().contains(&unit.source.start));
    (matches!(norm, Norm::Other(_)) && ASIDE.find_iter(reference).any(is_dropped)).then(|| "bracketed".into())
}

fn holds(text: &[Unit], phrase: &str) -> bool {
    let (first, length) = (phrase.chars().next(), phrase.chars().count().max(1));
    text.windows(length).any(|here| Some(here[0].c) == first && here.iter().map(|unit| unit.c).eq(phrase.chars()))
}

/// Whether a transcript is empty or loops, judged without its reference. It decides what a trimmed
/// window hears, so it keeps to one version of the normaliser.
pub fn is_degenerate(transcript: &str) -> Result<bool> {
    let heard = Norm::Standard1.apply(transcript)?;
    Ok(heard.is_empty() || longest_loop(&heard) >= SHORTEST_LOOP)
}

/// The length of the longest stretch that is one phrase said at least three times in a row.
fn longest_loop(text: &[Unit]) -> usize {
    let mut longest = 0;
    for period in 1..=LONGEST_PHRASE.min(text.len() / LOOP_REPEATS) {
        let mut stretch = period;
        for (a, b) in text.iter().zip(&text[period..]) {
            stretch = if a == b { stretch + 1 } else { period };
            if stretch >= period * LOOP_REPEATS {
                longest = longest.max(stretch);
            }
        }
    }
    longest
}

#[cfg(test)]
mod tests {
    use crate::score::{Norm, Score};

    #[test]
    fn every_credit_is_flagged() {
        for credit in crate::lang::default().hallucinations() {
            assert_eq!(Score::with_flags("前面是銀行", credit, Norm::Standard).unwrap().1, ["subtitle_credit"]);
        }
    }

    #[test]
    fn only_what_the_reference_does_not_explain_is_flagged() {
        let cases = [
            ("前面是銀行", "前面是銀行。", ""),
            ("前面是銀行", " 。", "empty"),
            ("前面是銀行", "[BLANK_AUDIO]", "empty"),
            ("前面是銀行", "前面是銀行,是銀行,是銀行,是銀行", "looping"),
            ("好", "好好好好好好好好好好", "looping"),
            ("加油加油加油加油", "加油加油加油加油啊", ""),
            ("前面是銀行", "(字幕:J Chong)", "subtitle_credit"),
            ("前面是銀行", "謝謝觀看", "subtitle_credit"),
            ("請打開字幕", "请打开字幕", ""),
        ];
        assert_eq!(
            cases.map(|(text, heard, _)| Score::with_flags(text, heard, Norm::Standard).unwrap().1.join("|")),
            cases.map(|case| case.2)
        );
    }
}
