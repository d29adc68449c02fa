//! Words as the Penn Treebank parts them. CMRC's scorer gets these from NLTK, for text in lower case that has no Han
//! character, dash, colon or underscore.

/// A point after one of these ends no sentence.
const ABBREVIATIONS: &str =
    "co col corp dr ft gen inc jr lt ltd mr mrs ms mt prof sen sr st v vs a.m p.m ph.d u.k u.n u.s u.s.a d.c n.y";
const CLITICS: [&str; 8] = ["n't", "'ll", "'re", "'ve", "'s", "'m", "'d", "'"];
const FUSED: [(&str, &str); 6] =
    [("can", "not"), ("gim", "me"), ("gon", "na"), ("got", "ta"), ("lem", "me"), ("wan", "na")];
const ALONE: &str = ";@#$%&?!()[]{}<>«»‘„";
const CLOSING: [char; 7] = [']', ')', '}', '>', '"', '\'', '»'];

pub fn words(text: &str) -> Vec<String> {
    let chunks = Vec::from_iter(text.split_whitespace());
    let mut words = Vec::new();
    for (index, chunk) in chunks.iter().enumerate() {
        let is_last = chunks[index + 1..].iter().all(|later| later.trim_matches(CLOSING).is_empty());
        let stem = chunk.trim_end_matches(CLOSING).strip_suffix('.').filter(|stem| !stem.ends_with('.'));
        let next = chunks.get(index + 1).unwrap_or(&"");
        let stop = stem.filter(|stem| is_last || ends_a_sentence(stem, &chunk[stem.len() + 1..], next)).map(str::len);
        split(chunk, stop, &mut words);
    }
    words
}

/// Whether the point after `stem` does. `closing` are the marks that follow it.
fn ends_a_sentence(stem: &str, closing: &str, next: &str) -> bool {
    let word = stem.rsplit(|c| ALONE.contains(c) || c == '"').next().unwrap_or_default();
    let is_number = word.starts_with(|c: char| c.is_ascii_digit()) && word.chars().all(|c| "0123456789.,".contains(c));
    let is_initial = word.chars().count() == 1 && word.starts_with(char::is_alphabetic);
    let goes_on = closing.is_empty() && next.starts_with(|c: char| c.is_lowercase() || ";,.!?".contains(c));
    !(ABBREVIATIONS.split(' ').any(|known| known == word) || (is_number || is_initial) && goes_on)
}

/// `stop` is the byte of a point that ends a sentence.
fn split(chunk: &str, stop: Option<usize>, words: &mut Vec<String>) {
    let (mut start, mut at) = (0, 0);
    while let Some(c) = chunk[at..].chars().next() {
        let after = &chunk[at + c.len_utf8()..];
        let mark = match c {
            '.' if after.starts_with("..") => Some("..."),
            '.' if stop == Some(at) => Some("."),
            ',' if !after.starts_with(|next: char| next.is_ascii_digit()) => Some(","),
            '"' => Some("\""),
            _ => ALONE.contains(c).then(|| &chunk[at..at + c.len_utf8()]),
        };
        if let Some(mark) = mark {
            push(&chunk[start..at], words);
            let opens = chunk[..at].chars().next_back().is_none_or(|before| "([{<".contains(before));
            words.push(
                if c != '"' {
                    mark
                } else if opens {
                    "``"
                } else {
                    "''"
                }
                .into(),
            );
            start = at + mark.len();
        }
        at = start.max(at + c.len_utf8());
    }
    push(&chunk[start..], words);
}

/// A word, or the two that it is made of.
fn push(word: &str, words: &mut Vec<String>) {
    let clitic = |clitic: &'static str| Some((word.strip_suffix(clitic).filter(|stem| !stem.ends_with('\''))?, clitic));
    let fused = || FUSED.into_iter().find(|(first, second)| word.strip_prefix(first) == Some(second));
    let (first, second) = CLITICS.into_iter().find_map(clitic).or_else(fused).unwrap_or((word, ""));
    words.extend([first, second].into_iter().filter(|part| !part.is_empty()).map(String::from));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_and_clitics_are_words_but_not_within_a_number_or_an_abbreviation() {
        let cases = [
            ("1,000.5, 3%", "1,000.5 , 3 %"),
            ("st. john's isn't (here). \"j. k.\"", "st. john 's is n't ( here ) . `` j. k . ''"),
            ("a...b&c【d】", "a ... b & c【d】"),
        ];
        assert_eq!(cases.map(|(text, _)| words(text).join(" ")), cases.map(|case| case.1));
    }
}
