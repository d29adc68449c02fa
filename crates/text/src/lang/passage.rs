//! Cuts a long text into whole sentences, which are spoken and heard a few at a time.
//!
//! Whisper drops clauses from a full window, and a cut in the audio alone may fall inside a sentence.

/// In Latin letters, of which a Han character is three. The first takes about 20 s, and the second about 15 s.
const LONGEST_WHOLE: usize = 240;
const LONGEST_PART: usize = 180;

/// Empty if the text is short enough to stay whole. A sentence that is too long is cut at its commas.
///
/// `weight` is a character's length in Latin letters. `is_abbreviated` is given the text before a full stop.
pub fn split(text: &str, weight: impl Fn(char) -> usize, is_abbreviated: impl Fn(&str) -> bool) -> Vec<&str> {
    let length = |text: &str| text.chars().map(&weight).sum::<usize>();
    if length(text) <= LONGEST_WHOLE {
        return Vec::new();
    }
    let pieces = cut(text, "。！？!?.\n", &is_abbreviated).into_iter().flat_map(|sentence| match length(sentence) {
        ..=LONGEST_WHOLE => vec![sentence],
        _ => cut(sentence, "，；：、,;:", |_| false),
    });
    let (mut parts, mut start, mut end) = (Vec::new(), 0, 0);
    for piece in pieces {
        if end > start && length(&text[start..end + piece.len()]) > LONGEST_PART {
            parts.push(&text[start..end]);
            start = end;
        }
        end += piece.len();
    }
    parts.push(&text[start..]);
    parts
}

/// Cuts after each of `marks` and the closing marks that follow it. An ASCII mark does not count before a letter or
/// a digit, as in 3.5.
fn cut<'a>(text: &'a str, marks: &str, is_abbreviated: impl Fn(&str) -> bool) -> Vec<&'a str> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (at, mark) in text.match_indices(|c| marks.contains(c)) {
        let after = &text[at + mark.len()..];
        let rest =
            after.trim_start_matches(|c: char| marks.contains(c) || c.is_whitespace() || "」』）》”’)".contains(c));
        let is_inside_a_word =
            mark != "\n" && mark.is_ascii() && after.starts_with(|c: char| c.is_ascii_alphanumeric())
                || mark == "." && is_abbreviated(&text[..at]);
        let has_words = |text: &str| text.contains(char::is_alphanumeric);
        if !is_inside_a_word && text.get(start..at).is_some_and(has_words) && has_words(rest) {
            pieces.push(&text[start..text.len() - rest.len()]);
            start = text.len() - rest.len();
        }
    }
    pieces.push(&text[start..]);
    pieces
}

#[cfg(test)]
mod tests {
    use crate::lang;

    fn split(text: &str) -> Vec<&str> {
        lang::default().split_passage(text)
    }

    #[test]
    fn an_abbreviation_ends_no_part() {
        let sentence = format!("It was {}by Dr. J. Smith of the U.S. Navy. ", "long and ".repeat(15));
        assert_eq!(lang::find("en").unwrap().split_passage(&sentence.repeat(3)), [&sentence; 3]);
    }

    #[test]
    fn a_passage_is_cut_after_whole_sentences_and_loses_nothing() {
        let sentence = format!("他說：「{}，共3.5元！」", "好".repeat(15));
        assert!(split(&sentence.repeat(3)).is_empty());
        assert_eq!(split(&sentence.repeat(5)), [sentence.repeat(2), sentence.repeat(2), sentence]);
        let clause = format!("{}，", "好".repeat(39));
        assert_eq!(split(&clause.repeat(3)), [&clause; 3]);
        assert_eq!(split(&"好".repeat(100)), ["好".repeat(100)]);
    }
}
