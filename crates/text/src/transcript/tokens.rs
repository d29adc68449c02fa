//! A transcript's tokens, which may hold parts of characters, and the whole characters and words that they make.

use std::ops::Range;

use mishear_base::error::{Error, Result};
use serde::{Deserialize, Serialize};

use super::types::{Token, Transcript};
use crate::lang::Language;
use crate::score::align::{Edit, align};
use crate::score::unit::is_content;

/// The fewest tokens that make whole characters, or a whole word of a script with spaces.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Word {
    /// Its text, with any space before it.
    pub text: String,
    /// The sum of its tokens' log probabilities.
    pub logprob: Option<f64>,
    /// When it starts, in seconds from the start of the audio.
    pub start: Option<f64>,
    /// When it ends.
    pub end: Option<f64>,
}

impl Token {
    /// One that has no place yet, for [`Transcript::with_tokens`].
    pub fn new(logprob: Option<f64>, seconds: Option<Range<f64>>) -> Self {
        let (start, end) = seconds.map(|seconds| (seconds.start, seconds.end)).unzip();
        Self { bytes: 0..0, logprob, start, end }
    }

    /// Whether a [`Word`] of this text starts with it.
    #[doc(hidden)]
    pub fn starts_word(&self, text: &str) -> bool {
        // From Thai on, most scripts have no spaces between their words.
        let is_letter = |c: char| c.is_alphanumeric() && matches!(c, ..'\u{E00}' | '\u{1E00}'..'\u{2000}');
        let is_apostrophe = |c: char| matches!(c, '\'' | '’');
        text.split_at_checked(self.bytes.start).is_some_and(|(before, after)| {
            let before = before.strip_suffix(is_apostrophe).unwrap_or(before);
            !(before.ends_with(is_letter) && after.strip_prefix(is_apostrophe).unwrap_or(after).starts_with(is_letter))
        })
    }

    fn objection(&self) -> Option<String> {
        if let Some(logprob) = self.logprob.filter(|logprob| !logprob.is_finite() || *logprob > 1e-4) {
            return Some(format!("the log probability {logprob}, which must be 0 or less"));
        }
        match (self.start, self.end) {
            (None, None) => None,
            (Some(start), Some(end)) if 0.0 <= start && start <= end && end.is_finite() => None,
            (Some(start), Some(end)) => Some(format!("the start {start} and the end {end}")),
            _ => Some("only one of a start and an end".into()),
        }
    }
}

/// Joins the tokens of this text. The results' texts, joined, are the text.
pub fn words(text: &str, tokens: &[Token]) -> Vec<Word> {
    let word = |tokens: &[Token]| {
        let (first, last) = (tokens.first()?, tokens.last()?);
        Some(Word {
            text: text.get(first.bytes.start..last.bytes.end)?.into(),
            logprob: tokens.iter().map(|token| token.logprob).sum::<Option<f64>>().map(to_places),
            start: first.start,
            end: last.end,
        })
    };
    tokens.chunk_by(|_, next| !next.starts_word(text)).filter_map(word).collect()
}

/// The same words, cut from another spelling of their text, such as that in another script.
pub fn respelt(mut words: Vec<Word>, text: &str, language: &dyn Language) -> Vec<Word> {
    let before = String::from_iter(words.iter().map(|word| &*word.text));
    if words.is_empty() || before == text {
        return words;
    }
    let owners = words
        .iter_mut()
        .enumerate()
        .flat_map(|(index, word)| vec![index; std::mem::take(&mut word.text).chars().count()]);
    let (mut owners, mut owner, mut written) = (Vec::from_iter(owners).into_iter(), 0, text.chars());
    let [before, after] = [&before, text].map(|side| Vec::from_iter(language.fold(side).chars()));
    for edit in align(&before, &after) {
        owner = if edit == Edit::Insert { owner } else { owners.next().unwrap_or(owner) };
        words[owner].text.extend(written.by_ref().take(usize::from(edit != Edit::Delete)));
    }
    words.retain(|word| !word.text.is_empty());
    words
}

pub(super) fn to_millis(seconds: f64) -> f64 {
    (seconds * 1e3).round() / 1e3
}

/// As many decimals as single precision has. Adding zero drops the sign of -0.
pub(super) fn to_places(logprob: f64) -> f64 {
    (logprob * 1e6).round() / 1e6 + 0.0
}

impl Transcript {
    /// The text that these tokens spell. Bytes that are no UTF-8 become U+FFFD.
    #[doc(hidden)]
    pub fn spelt_by<'a>(tokens: impl IntoIterator<Item = (&'a [u8], Token)>) -> Self {
        let (spellings, mut tokens): (Vec<_>, Vec<_>) = tokens.into_iter().unzip();
        // Where each byte has gone in the text.
        let (mut text, mut places) = (String::new(), Vec::new());
        for chunk in spellings.concat().utf8_chunks() {
            places.extend(text.len()..text.len() + chunk.valid().len());
            text += chunk.valid();
            places.extend((text.len()..).take(chunk.invalid().len()));
            text.extend(chunk.invalid().first().map(|_| char::REPLACEMENT_CHARACTER));
        }
        places.push(text.len());
        let mut at = 0;
        for (token, spelling) in tokens.iter_mut().zip(spellings) {
            token.bytes = places[at]..places[at + spelling.len()];
            token.logprob = token.logprob.map(to_places);
            (token.start, token.end) = (token.start.map(to_millis), token.end.map(to_millis));
            at += spelling.len();
        }
        tokens.retain(|token| !token.bytes.is_empty());
        Self { text, tokens, alternatives: Vec::new() }
    }

    /// Finds each token's spelling in the text, in order. The spaces and punctuation of the text may be left out.
    /// Any other text that no token spells becomes a token of which nothing is known.
    ///
    /// A token that is not in the text, or has an impossible number, is an [`Error::Take`].
    pub fn with_tokens<Spelling: AsRef<[u8]>>(
        mut self,
        tokens: impl IntoIterator<Item = (Spelling, Token)>,
    ) -> Result<Self> {
        let (text, mut at) = (self.text.as_bytes(), 0);
        let has_words = |gap: &[u8]| String::from_utf8_lossy(gap).chars().any(is_content);
        self.tokens.clear();
        for (spelling, mut token) in tokens {
            let spelling = spelling.as_ref().trim_ascii();
            let refusal = |cause: &str| {
                Error::Take(format!("the recogniser's token {:?} {cause}", String::from_utf8_lossy(spelling)))
            };
            if let Some(objection) = token.objection() {
                return Err(refusal(&format!("has {objection}")));
            }
            if spelling.is_empty() {
                continue;
            }
            let found = text[at..].windows(spelling.len()).position(|place| place.eq_ignore_ascii_case(spelling));
            let Some(start) = found.map(|skipped| at + skipped) else {
                if has_words(spelling) {
                    return Err(refusal("is not in its transcript, after the tokens before it"));
                }
                continue;
            };
            let spaced = at + text[at..start].trim_ascii_end().len();
            match self.tokens.last_mut() {
                _ if has_words(&text[at..spaced]) => self.tokens.push(Token { bytes: at..spaced, ..Token::default() }),
                Some(last) => last.bytes.end = spaced,
                None => {}
            }
            at = start + spelling.len();
            token.bytes = self.tokens.last().map_or(0, |last| last.bytes.end)..at;
            token.logprob = token.logprob.map(|logprob| to_places(logprob.min(0.0)));
            self.tokens.push(token);
        }
        match self.tokens.last_mut() {
            None => {}
            Some(_) if has_words(&text[at..]) => self.tokens.push(Token { bytes: at..text.len(), ..Token::default() }),
            Some(last) => last.bytes.end = text.len(),
        }
        Ok(self)
    }

    /// Whether its tokens follow one another from the start of its text to the end.
    #[doc(hidden)]
    pub fn is_tokenised(&self) -> bool {
        let follow = |at, token: &Token| (token.bytes.start == at && at < token.bytes.end).then_some(token.bytes.end);
        self.tokens.iter().try_fold(0, follow) == Some(self.text.len())
            && self.tokens.iter().all(|token| token.objection().is_none())
    }
}
