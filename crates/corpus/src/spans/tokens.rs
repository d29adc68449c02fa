//! A text that is cut into tokens, and its transcript cut likewise.

use std::ops::Range;

use mishear_text::unicode::is_han;

use super::labels::Transcription;

pub struct Tokens {
    pub text: String,
    /// The bytes of each in it.
    pub ranges: Vec<Range<usize>>,
}

impl Tokens {
    /// As the text was written. Among Han characters, a space stands only between two words of another script.
    pub fn join(tokens: &[String]) -> Self {
        let (mut text, mut ranges) = (String::new(), Vec::new());
        let are_words = tokens.iter().any(|token| token.chars().filter(|c| c.is_alphanumeric()).count() > 1);
        let is_letter = |c: char| c.is_alphanumeric() && !is_han(c);
        let has_spaces = are_words && !tokens.iter().any(|token| token.contains(is_han));
        for token in tokens {
            let is_attached = token.starts_with([',', '.', ';', ':', '!', '?', ')', ']', '%'])
                && !token.contains(char::is_alphanumeric)
                || ["n't", "'s", "'re", "'ve", "'ll", "'d", "'m"]
                    .iter()
                    .any(|ending| ending.eq_ignore_ascii_case(token))
                || text.is_empty()
                || text.ends_with(['(', '[', '$', '£', '€']);
            let parts_words = are_words && text.ends_with(is_letter) && token.starts_with(is_letter);
            if has_spaces && !is_attached || !has_spaces && parts_words {
                text.push(' ');
            }
            ranges.push(text.len()..text.len() + token.len());
            text += token;
        }
        Self { text, ranges }
    }

    /// `None` unless the text is these tokens, with any spaces between them.
    pub fn find(text: &str, tokens: &[String]) -> Option<Self> {
        let mut end = 0;
        let find = |token: &String| {
            let start = end + text[end..].find(token).filter(|&gap| text[end..end + gap].trim().is_empty())?;
            end = start + token.len();
            Some(start..end)
        };
        let ranges = tokens.iter().map(find).collect::<Option<_>>()?;
        text[end..].trim().is_empty().then(|| Self { text: text.into(), ranges })
    }

    pub fn characters(text: &str) -> Self {
        Self { text: text.into(), ranges: text.char_indices().map(|(at, c)| at..at + c.len_utf8()).collect() }
    }

    /// Whether some token is a word of several characters.
    pub fn has_words(&self) -> bool {
        self.ranges.iter().any(|bytes| self.text[bytes.clone()].chars().filter(|c| c.is_alphanumeric()).count() > 1)
    }
}

/// The transcript's tokens, each with the index of the one that it stands for, or else follows. No span ends within one.
pub fn of_transcript(heard: &Transcription, has_words: bool) -> Vec<(Range<usize>, usize)> {
    let ends = |bytes: &Range<usize>| [bytes.start, bytes.end];
    let mut edges = Vec::from_iter(heard.tokens.iter().chain(&heard.spans).flatten().flat_map(ends));
    edges.sort_unstable();
    let mut owners =
        heard.tokens.iter().enumerate().filter_map(|(index, bytes)| Some((index, bytes.as_ref()?))).peekable();
    let (mut tokens, mut owner) = (Vec::<(Range<usize>, usize)>::new(), (0, 0));
    for (at, c) in heard.transcript.char_indices().filter(|(_, c)| !c.is_whitespace()) {
        while let Some((index, bytes)) = owners.next_if(|(_, bytes)| bytes.start <= at) {
            owner = (index, bytes.end);
        }
        let goes_on = |last: &Range<usize>| {
            let is_one_word = c.is_alphanumeric() && heard.transcript[last.clone()].ends_with(char::is_alphanumeric);
            has_words && last.end == at && edges.binary_search(&at).is_err() && (at < owner.1 || is_one_word)
        };
        match tokens.last_mut().filter(|(last, _)| goes_on(last)) {
            Some((last, _)) => last.end += c.len_utf8(),
            None => tokens.push((at..at + c.len_utf8(), owner.0)),
        }
    }
    tokens
}
