//! From what a recogniser gave for the parts of a take to the transcript that is stored.

use mishear_base::error::{Error, Result};
use mishear_text::lang::Language;
use mishear_text::transcript::{Details, Token, Transcript, wording};

/// Each part comes with the second at which it starts.
pub fn join(
    parts: impl Iterator<Item = (Result<Transcript>, f64)>,
    details: Details,
    language: &dyn Language,
) -> Result<Transcript> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || language.keeps_spaces() && !c.is_whitespace();
    let space =
        |before: &str, after: &str| if before.ends_with(is_word) && after.starts_with(is_word) { " " } else { "" };
    let mut whole = Transcript::default();
    for (part, seconds) in parts {
        whole.append(space, as_asked(part?, details, language)?, seconds);
    }
    whole.keep_distinct(details.alternatives, language);
    Ok(whole)
}

/// Drops what was not asked for, and fails a take that lacks what was.
fn as_asked(mut part: Transcript, details: Details, language: &dyn Language) -> Result<Transcript> {
    let lacks = |what: &str| Err(Error::Take(format!("the recogniser gave no {what}, and the run asks for them")));
    // Nothing can be said of a transcript without a word.
    let has_words = |text: &str| !wording(text, language).is_empty();
    match &*part.tokens {
        _ if !details.tokens => part.tokens.clear(),
        _ if part.is_tokenised() => {}
        [] if has_words(&part.text) => return lacks("tokens"),
        [] => {
            part.tokens.push(Token::default());
            part.tokens[0].bytes.end = part.text.len();
        }
        _ => return Err(Error::Take("the recogniser's tokens do not cover its transcript in order".into())),
    }
    if details.alternatives > 1 && part.alternatives.is_empty() && has_words(&part.text) {
        return lacks("alternatives");
    }
    part.keep_distinct(details.alternatives, language);
    Ok(part)
}
