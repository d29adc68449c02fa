//! The marks within a text that are not spoken, and that a noisy copy keeps.

use std::sync::LazyLock;

use mishear_base::Message;
use mishear_base::Remedy::{ReadProtect, ReadTogether};
use mishear_base::{message, pattern};
use regex::Regex;

use crate::schema::layout::Layout;
use crate::schema::options::ReadOptions;
use crate::schema::patterns::Patterns;

/// The letter of a choice, in parentheses or at the head of a line, and the blanks of cloze tests.
const USUAL: &str = r"[(（] ?[A-HＡ-Ｈ] ?[)）]|(?m:^)[ \t]*[A-H][.．]|#idiom\d*#|\[(?:MASK|BLANK\d*)\]|_{2,}";
/// In place of a pattern, it turns the usual ones off.
const NONE: &str = "none";

pub fn has_usual_mark(text: &str) -> bool {
    static MARK: LazyLock<Regex> = LazyLock::new(|| pattern(USUAL));
    MARK.is_match(text)
}

/// The usual pattern is among them only if some text `has_marks`, so that a run of other texts records none.
/// Recordings, transcripts and `embedded` texts are of the whole text, and have nothing protected.
pub fn patterns(options: &ReadOptions, layout: &Layout, has_marks: bool, embedded: bool) -> Result<Patterns, Message> {
    let mut patterns = Vec::from_iter(options.protect.iter().filter(|pattern| *pattern != NONE).cloned());
    let is_whole = embedded || layout.audio.is_some() || layout.transcript.is_some();
    if is_whole && (!patterns.is_empty() || options.together) {
        return Err(message!(
            "{ReadProtect} and {ReadTogether} are for plain texts that are to be spoken, with no recordings or transcripts"
        ));
    }
    let adds_usual = has_marks && !is_whole && patterns.len() == options.protect.len();
    patterns.extend(adds_usual.then(|| USUAL.into()));
    Patterns::new(patterns, ReadProtect)
}
