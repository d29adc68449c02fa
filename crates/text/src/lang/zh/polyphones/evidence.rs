//! The listed phrases that hold a character which is in no dictionary word. Any two characters may form a phrase by
//! chance, so each is described by how it fits the segmenter's words and how common it is, and the model weighs that.

use std::ops::Range;

use crate::lang::zh::phrases;
use crate::lang::zh::sentence::{Sentence, frequency};
use crate::lang::zh::syllable::Syllable;
use crate::unicode::is_han;

const LONGEST_PHRASE: usize = 5;

#[derive(Clone, Copy, Debug)]
pub enum Authority {
    Dictionary,
    /// For what the dictionary lacks. It is slow to load.
    PhraseList,
}

/// The character's reading in each phrase, with what is known of the phrase. None counts that cuts a dictionary word.
pub fn phrases(sentence: &Sentence, at: usize, source: Authority) -> Vec<(Syllable, String)> {
    let mut found = Vec::new();
    for length in 2..=LONGEST_PHRASE {
        for start in (at + 1).saturating_sub(length)..=at {
            let span = start..start + length;
            let is_han = sentence.plain.get(span.clone()).is_some_and(|chars| chars.iter().all(|&c| is_han(c)));
            if !is_han || !sentence.starts_piece(span.start) || !sentence.starts_piece(span.end) {
                continue;
            }
            let text = sentence.text(span.clone());
            let syllables =
                match (source, phrases::word(&sentence.written[span.clone()], &sentence.plain[span.clone()])) {
                    (Authority::Dictionary, word) => word.map(|word| word.syllables),
                    (Authority::PhraseList, None) => phrases::listed(&text),
                    (Authority::PhraseList, Some(_)) => None,
                };
            let Some(syllables) = syllables else { continue };
            let digits = frequency(&text).checked_ilog10().map_or(0, |log| 1 + log.min(2));
            let fit = format!("{source:?}:{}", fit(sentence, at, &span));
            let facts = [fit, format!("frequency:{digits}"), format!("length:{}", length.min(4))];
            let facts = facts.into_iter().chain(chance(sentence, at, &span));
            found.extend(facts.map(|fact| (syllables[at - start].clone(), fact)));
        }
    }
    found
}

/// For a pair of words, how common the other one is: 在 and 的 stand beside any character.
fn chance(sentence: &Sentence, at: usize, span: &Range<usize>) -> Option<String> {
    let other = &sentence.word(if at == span.start { span.end - 1 } else { span.start }).span;
    let digits = frequency(&sentence.text(other.clone())).checked_ilog10().unwrap_or(0).clamp(2, 5);
    (span.len() == 2 && !other.contains(&at)).then(|| format!("beside:{digits}"))
}

fn fit(sentence: &Sentence, at: usize, span: &Range<usize>) -> &'static str {
    let (word, guess) = (sentence.word(at), &sentence.guess(at).span);
    let is_inside = |outer: &Range<usize>| outer.start <= span.start && span.end <= outer.end;
    let joins_words =
        sentence.word(span.start).span.start == span.start && sentence.word(span.end - 1).span.end == span.end;
    match () {
        () if word.span == *span => "whole",
        // A part of a person's name is seldom the phrase that it looks like.
        () if is_inside(&word.span) && word.tag.starts_with("nr") => "in-name",
        () if is_inside(&word.span) => "in-word",
        () if is_inside(guess) => "in-guess",
        () if joins_words => "joins",
        () => "cuts",
    }
}
