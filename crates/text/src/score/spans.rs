//! Follows labelled stretches of a text onto its transcript, through their alignment.

use std::ops::Range;

use mishear_base::error::Result;

use super::align::Edit;
use super::cer::Score;
use super::diff::{Alignment, Step};
use super::metric::{ErrorUnit, Metric};
use super::norm::Norm;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// It has no error, though it may be written otherwise.
    Exact,
    Changed,
    /// Nothing was heard in its place.
    Lost,
}

impl State {
    pub fn name(self) -> &'static str {
        ["exact", "changed", "lost"][self as usize]
    }
}

/// What became of a span.
#[derive(Debug, Clone, PartialEq)]
pub struct Moved {
    pub state: State,
    /// In the transcript. `None` if it is lost.
    pub bytes: Option<Range<usize>>,
}

pub struct Follower<'a> {
    text: &'a str,
    transcript: &'a str,
    /// By characters, which place a span even where a word was split or two were joined.
    places: Aligned<'a>,
    /// By words, where those are what is counted.
    words: Option<Aligned<'a>>,
}

struct Aligned<'a> {
    alignment: Alignment<'a>,
    steps: Vec<Step>,
}

impl Aligned<'_> {
    /// From the step of the span's first character to that of its last, with what was inserted between.
    fn steps_of(&self, span: &Range<usize>) -> Range<usize> {
        let said = &self.alignment.said;
        let first = said.partition_point(|unit| unit.source.end <= span.start);
        let end = said.partition_point(|unit| unit.source.start < span.end);
        let start = self.steps.partition_point(|step| step.said.end <= first);
        start..if end > first { self.steps.partition_point(|step| step.said.end < end) + 1 } else { start }
    }
}

impl<'a> Follower<'a> {
    pub fn new(text: &'a str, transcript: &'a str, norm: Norm) -> Result<Self> {
        let aligned = |unit| {
            Alignment::of_all_said(text, transcript, Metric { norm, unit })
                .map(|alignment| Aligned { steps: alignment.steps(), alignment })
        };
        let words = (norm.unit() == ErrorUnit::Word).then(|| aligned(ErrorUnit::Word)).transpose()?;
        Ok(Self { text, transcript, places: aligned(ErrorUnit::Char)?, words })
    }

    fn counted(&self) -> &Aligned<'a> {
        self.words.as_ref().unwrap_or(&self.places)
    }

    /// `spans` are bytes of the text, and none is empty. Those that are apart stay apart.
    pub fn follow(&self, spans: &[Range<usize>]) -> Vec<Moved> {
        let mut found: Vec<_> =
            spans.iter().map(|span| self.find(span).map(|bytes| self.in_whole_words(span, bytes))).collect();
        let mut order: Vec<_> = (0..spans.len()).collect();
        order.sort_by_key(|&index| spans[index].start);
        let (mut open, mut taken) = (Vec::<usize>::new(), 0);
        for index in order {
            // Two spans can fall on one piece of the transcript, as 二十 and 五 do on 25.
            let before = open.extract_if(.., |other| spans[*other].end <= spans[index].start);
            taken = before.filter_map(|other| Some(found[other].as_ref()?.end)).fold(taken, usize::max);
            open.push(index);
            found[index] =
                found[index].take().map(|bytes| bytes.start.max(taken)..bytes.end).filter(|bytes| !bytes.is_empty());
            if self.words.is_some() {
                // What is left may start with the space after the word that it lost.
                let spaces = |bytes: &Range<usize>| bytes.len() - self.transcript[bytes.clone()].trim_start().len();
                found[index] = found[index]
                    .take()
                    .map(|bytes| bytes.start + spaces(&bytes)..bytes.end)
                    .filter(|bytes| !bytes.is_empty());
            }
        }
        let moved = |(span, bytes): (&Range<usize>, Option<Range<usize>>)| {
            let is_exact =
                self.counted().steps[self.counted().steps_of(span)].iter().all(|step| step.edit == Edit::Keep);
            Moved {
                state: if bytes.is_none() {
                    State::Lost
                } else if is_exact {
                    State::Exact
                } else {
                    State::Changed
                },
                bytes,
            }
        };
        spans.iter().zip(found).map(moved).collect()
    }

    /// The score within these spans, where what they share counts once, and the score of the rest.
    pub fn scores<'b>(&self, spans: impl Iterator<Item = &'b Range<usize>>) -> [Score; 2] {
        let counted = self.counted();
        let (mut is_inside, mut scores) = (vec![false; counted.steps.len()], [Score::default(); 2]);
        spans.for_each(|span| is_inside[counted.steps_of(span)].fill(true));
        for (step, is_inside) in counted.steps.iter().zip(is_inside) {
            let errors = u64::from(step.edit != Edit::Keep);
            scores[usize::from(!is_inside)] += Score { errors, ref_chars: step.said.len() as u64 };
        }
        scores
    }

    fn find(&self, span: &Range<usize>) -> Option<Range<usize>> {
        let Self {
            text, transcript, places: places @ Aligned { alignment: Alignment { said, heard, .. }, .. }, ..
        } = self;
        if text == transcript {
            return Some(span.clone());
        }
        let steps = places.steps_of(span);
        if steps.is_empty() {
            // It is only punctuation, which may stand between the same neighbours.
            let next = steps.start.checked_sub(1).map_or(0, |before| places.steps[before].heard.end);
            let from = next.checked_sub(1).map_or(0, |before| heard[before].source.end);
            let gap = transcript.get(from..heard.get(next).map_or(transcript.len(), |unit| unit.source.start))?;
            return gap.find(&text[span.clone()]).map(|at| from + at..from + at + span.len());
        }
        let sources =
            |step: &Step| Some((&said[step.said.clone()].first()?.source, &heard[step.heard.clone()].first()?.source));
        let mut paired = places.steps[steps]
            .iter()
            .filter(|step| self.words.is_none() || heard[step.heard.clone()].iter().any(|unit| unit.c != ' '))
            .filter_map(sources);
        let first = paired.next()?;
        let last = paired.next_back().unwrap_or(first);

        // A span may take in marks, as 《紅樓夢》 does, or only a part of a number. So it may in the transcript.
        let is_same = |(ours, theirs): (&Range<usize>, &Range<usize>)| text[ours.clone()] == transcript[theirs.clone()];
        let start = match text.get(span.start..first.0.start) {
            Some(marks) if transcript[..first.1.start].ends_with(marks) => first.1.start - marks.len(),
            None if is_same(first) => first.1.start + (span.start - first.0.start),
            _ => first.1.start,
        };
        let end = match text.get(last.0.end..span.end) {
            Some(marks) if transcript[last.1.end..].starts_with(marks) => last.1.end + marks.len(),
            None if is_same(last) => last.1.end - (last.0.end - span.end),
            _ => last.1.end,
        };
        Some(start..end)
    }

    /// Where words are counted, an end of a span that was between two words is so again. It keeps a word that it has half
    /// of, or that is all it has.
    fn in_whole_words(&self, span: &Range<usize>, mut bytes: Range<usize>) -> Range<usize> {
        let cut = |ours, theirs| {
            word_around(self.transcript, theirs)
                .filter(|_| self.words.is_some() && word_around(self.text, ours).is_none())
        };
        let has_letters =
            |bytes: Range<usize>| self.transcript.get(bytes).is_some_and(|part| part.contains(char::is_alphanumeric));
        if let Some(word) = cut(span.start, bytes.start) {
            let is_kept = 2 * (word.end - bytes.start) >= word.len() || !has_letters(word.end..bytes.end);
            let next = || word.end + self.transcript[word.end..].find(char::is_alphanumeric).unwrap_or_default();
            bytes.start = if is_kept { word.start } else { next() };
        }
        if let Some(word) = cut(span.end, bytes.end) {
            let is_kept = 2 * (bytes.end - word.start) >= word.len() || !has_letters(bytes.start..word.start);
            bytes.end = if is_kept {
                word.end
            } else {
                self.transcript[..word.start].trim_end_matches(|c: char| !c.is_alphanumeric()).len()
            };
        }
        bytes
    }
}

/// The word that a cut at this byte would divide.
fn word_around(text: &str, at: usize) -> Option<Range<usize>> {
    let is_in_a_word = |c: char| c.is_alphanumeric() || c == '\'';
    let (before, after) = (text[..at].trim_end_matches(is_in_a_word), text[at..].trim_start_matches(is_in_a_word));
    let word = before.len()..text.len() - after.len();
    [&text[word.start..at], &text[at..word.end]].iter().all(|part| part.contains(char::is_alphanumeric)).then_some(word)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use mishear_base::testing::seeded;

    fn followed(text: &str, spans: &[&str], transcript: &str) -> String {
        let spans = Vec::from_iter(spans.iter().map(|span| text.find(span).map(|at| at..at + span.len()).unwrap()));
        let moved = Follower::new(text, transcript, Norm::Standard).unwrap().follow(&spans);
        let shown = |Moved { state, bytes }| format!("{}:{}", state.name(), &transcript[bytes.unwrap_or_default()]);
        Vec::from_iter(moved.into_iter().map(shown)).join(" ")
    }

    #[test]
    fn a_span_is_exact_changed_or_lost() {
        let cases: [(_, &[_], _, _); 9] = [
            ("前面是書店，後面是銀行", &["書店", "銀行"], "嗯前面是書電后面是银行啊", "changed:書電 exact:银行"),
            ("我住在台北市", &["台北", "市"], "我住在市", "lost: exact:市"),
            ("去台北車站", &["台北車站"], "去台北的車站吧", "changed:台北的車站"),
            ("他寫了《紅樓夢》一書", &["《紅樓夢》"], "她寫了《紅樓夢》一書", "exact:《紅樓夢》"),
            ("他寫了《紅樓夢》一書", &["《紅樓夢》"], "他寫了紅樓夢一書", "exact:紅樓夢"),
            ("共25人", &["25人"], "一共二十五人", "exact:二十五人"),
            ("在1500公尺", &["15"], "再1500公尺", "exact:15"),
            ("共二十五人", &["二十", "五"], "共25人", "exact:25 lost:"),
            ("好，走？", &["，", "？"], "號，走", "exact:， lost:"),
        ];
        assert_eq!(cases.map(|(text, spans, heard, _)| followed(text, spans, heard)), cases.map(|case| case.3));
    }

    #[test]
    fn what_spans_share_is_scored_once_and_an_insertion_at_an_edge_is_outside() {
        let follower = Follower::new("前面是書店", "前面是啊書電", Norm::Standard).unwrap();
        let [inside, outside] = follower.scores([9..15, 12..15].iter());
        assert_eq!([inside, outside], [Score { errors: 1, ref_chars: 2 }, Score { errors: 1, ref_chars: 3 }]);
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn spans_that_are_apart_stay_apart_and_in_order(
            pieces in prop::collection::vec("[店電十二15%㎏a ，《\u{301}]{1,3}", 1..6),
            heard in "[店電十二15%㎏a ，《\u{301}]{0,14}",
        ) {
            let (text, mut end) = (pieces.concat(), 0);
            let spans = Vec::from_iter(pieces.iter().map(|piece| { end += piece.len(); end - piece.len()..end }));
            for norm in [Norm::Strict, Norm::Surface, Norm::Standard, Norm::Standard1] {
                let moved = Follower::new(&text, &heard, norm).unwrap().follow(&spans);
                let kept = Vec::from_iter(moved.into_iter().filter_map(|moved| moved.bytes));
                prop_assert!(kept.iter().all(|bytes| heard.get(bytes.clone()).is_some_and(|text| !text.is_empty())));
                prop_assert!(kept.windows(2).all(|pair| pair[0].end <= pair[1].start));
            }
        }
    }
}
