//! A transcript with its errors put right. What is left differs from the text only in ways that are not scored.

use std::ops::Range;

use mishear_base::error::Result;

use super::align::Edit;
use super::cer::Score;
use super::diff::{Alignment, unbracketed};
use super::metric::ErrorUnit;
use super::norm::Norm;
use super::unit::Unit;

/// Steps that stand or fall together, with their bytes in the text and in the transcript.
struct Stretch {
    is_wrong: bool,
    said: Option<Range<usize>>,
    heard: Option<Range<usize>>,
}

/// It keeps the transcript's punctuation, spaces, script and ways of writing numbers.
pub fn repair(text: &str, transcript: &str, norm: Norm) -> Result<String> {
    let (mut repaired, mut end) = (String::new(), 0);
    for stretch in stretches(&Alignment::of_all_said(text, transcript, norm.into())?) {
        let needs_space = stretch.heard.is_none() && norm.unit() == ErrorUnit::Word;
        let heard = stretch.heard.unwrap_or(end..end);
        let gap = transcript.get(end..heard.start).unwrap_or_default();
        let said = stretch.said.map(|said| &text[said]);
        // An inserted phrase takes the mark before it along.
        repaired += if said.is_some() || !transcript[heard.end..].starts_with(gap) { gap } else { "" };
        repaired += if needs_space && !repaired.is_empty() { " " } else { "" };
        repaired += if stretch.is_wrong { said.unwrap_or_default() } else { &transcript[heard.clone()] };
        end = end.max(heard.end);
        repaired += if needs_space && transcript[end..].starts_with(char::is_alphanumeric) { " " } else { "" };
    }
    repaired += &transcript[end..];
    // Side by side, two numbers that were each right can be read as another.
    Ok(if Score::of(&unbracketed(text, norm), &unbracketed(&repaired, norm), norm)?.errors == 0 {
        repaired
    } else {
        text.into()
    })
}

fn stretches(alignment: &Alignment) -> Vec<Stretch> {
    let mut all = Vec::<Stretch>::new();
    for step in alignment.steps() {
        let source = |units: &[Unit]| units.first().map(|unit| unit.source.clone());
        let (said, heard) = (source(&alignment.said[step.said]), source(&alignment.heard[step.heard]));
        let mut next = Stretch { is_wrong: step.edit != Edit::Keep, said, heard };
        while let Some(last) = all.pop_if(|last| last.belongs_with(&next)) {
            let (said, heard) = (join(last.said, next.said), join(last.heard, next.heard));
            next = Stretch { is_wrong: last.is_wrong || next.is_wrong, said, heard };
        }
        all.push(next);
    }
    all
}

impl Stretch {
    /// Errors in a row are one stretch, and so are the steps of one written number.
    fn belongs_with(&self, next: &Self) -> bool {
        let overlap = |ours: &Option<Range<usize>>, theirs: &Option<Range<usize>>| {
            ours.as_ref().zip(theirs.as_ref()).is_some_and(|(ours, theirs)| theirs.start < ours.end)
        };
        self.is_wrong && next.is_wrong || overlap(&self.said, &next.said) || overlap(&self.heard, &next.heard)
    }
}

fn join(first: Option<Range<usize>>, second: Option<Range<usize>>) -> Option<Range<usize>> {
    first.into_iter().chain(second).reduce(|first, second| first.start.min(second.start)..first.end.max(second.end))
}

#[cfg(test)]
mod tests {
    use mishear_base::testing::seeded;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_what_is_no_error_stays() {
        let cases = [
            ("前面是書店，後面是銀行。", "前面是书电,后面是银行", "前面是书店,后面是银行"),
            ("共有二十五人，對吧？", "共有25任 對嗎", "共有25人 對吧"),
            ("共有二十五人。", "共有26人", "共有二十五人"),
            ("你好，再見", "你好,啊,啊,再見!", "你好,再見!"),
            ("你好，請坐，再見。", "你好.", "你好請坐，再見."),
            ("你好。", "", "你好"),
        ];
        assert_eq!(
            cases.map(|(text, heard, _)| repair(text, heard, Norm::Standard).unwrap()),
            cases.map(|case| case.2)
        );
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn a_transcript_with_no_error_stays_as_it_is(text in "[店電十二15%㎏a ，《]{1,9}", heard in "[店电十二15%a ,]{0,9}") {
            let repaired = repair(&text, &heard, Norm::Standard).unwrap();
            prop_assert_eq!(repair(&text, &repaired, Norm::Standard).unwrap(), repaired);
        }
    }
}
