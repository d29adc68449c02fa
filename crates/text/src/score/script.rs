//! Writes a transcript in the script of its text.

use super::align::{Edit, align};
use crate::lang::Language;
use crate::unicode::is_han;

/// A character that was heard rightly is written as `text` has it, so a variant such as 臺 stays. The others are
/// converted to `script`, which is an ISO 15924 code. If only the spacing then differs, that is the text's too.
pub fn in_script_of(text: &str, transcript: &str, script: Option<&str>, language: &dyn Language) -> String {
    if text == transcript {
        return text.into();
    }
    let converted = script.map_or_else(|| transcript.into(), |script| language.in_script(transcript, script));
    let [said, heard] = [text, transcript].map(|side| Vec::from_iter(language.fold(side).chars()));
    let (mut ours, mut theirs) = (text.chars(), converted.chars());
    let write = |edit| match edit {
        Edit::Keep => theirs.next().and(ours.next()),
        Edit::Substitute => ours.next().and(theirs.next()),
        Edit::Insert => theirs.next(),
        Edit::Delete => ours.next().and(None),
    };
    let written = String::from_iter(align(&said, &heard).into_iter().filter_map(write));
    if sounded(&written).eq(sounded(text)) { text.into() } else { written }
}

/// Without the white space that cannot be heard, which is all but that between two words.
fn sounded(text: &str) -> impl Iterator<Item = char> {
    let (is_in_a_word, mut last) = (|c: char| c.is_alphanumeric() && !is_han(c), "");
    text.split_whitespace().flat_map(move |piece| {
        let parts_words =
            std::mem::replace(&mut last, piece).ends_with(is_in_a_word) && piece.starts_with(is_in_a_word);
        parts_words.then_some(' ').into_iter().chain(piece.chars())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang;

    #[test]
    fn what_was_heard_rightly_is_as_the_text_has_it_and_the_rest_is_converted() {
        let cases = [
            ("后面是面包店，对吗", "後面是麵包電,對嗎?", "后面是面包电,对吗?"),
            ("臺北的裏面有銀行", "台北的里面有银航吗", "臺北的裏面有銀航嗎"),
            ("好。 第 2 课 ", "好。第2課", "好。 第 2 课 "),
            ("买 ice cream", "买icecream", "买icecream"),
            ("皇后在台北說話", "皇后在臺北说", "皇后在台北說"),
        ];
        let language = lang::default();
        let written = cases.map(|(text, heard, _)| in_script_of(text, heard, language.script_of(text), language));
        assert_eq!(written, cases.map(|case| case.2));
        assert_eq!(language.script_of("今天很好"), None);
    }
}
