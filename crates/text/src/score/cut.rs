//! Cuts the transcript of several texts, which were spoken as one, into one for each.

use std::ops::Range;

use mishear_base::error::Result;

use super::align::Edit;
use super::diff::{Alignment, Step};
use super::norm::Norm;

/// Whether a reader pauses at it.
pub fn is_pause(c: char) -> bool {
    "，。、；：？！,.;:?!…".contains(c) || c.is_whitespace()
}

/// `starts` are the rising bytes of `text` at which each part after the first begins. The parts that are returned make
/// up the whole transcript, and any may be empty.
pub fn cut<'a>(text: &str, starts: &[usize], transcript: &'a str, norm: Norm) -> Result<Vec<&'a str>> {
    let mut ends = starts.to_vec();
    if text != transcript && !starts.is_empty() {
        let alignment = Alignment::new(text, transcript, norm)?;
        let cutter = Cutter { transcript, steps: alignment.steps(), alignment };
        ends = starts.iter().map(|&start| cutter.place_of(start)).collect();
    }
    let mut from = 0;
    let part = |end: usize| {
        let start = from;
        from = from.max(end);
        &transcript[start..from]
    };
    Ok(ends.into_iter().chain([transcript.len()]).map(part).collect())
}

struct Cutter<'a> {
    transcript: &'a str,
    alignment: Alignment<'a>,
    steps: Vec<Step>,
}

impl Cutter<'_> {
    /// Among errors, the alignment cannot tell where a part ends. A pause that the recogniser wrote there can.
    fn place_of(&self, start: usize) -> usize {
        let Self { steps, alignment: Alignment { said, heard, .. }, .. } = self;
        let first_unit = said.partition_point(|unit| unit.source.start < start);
        let step = steps.partition_point(|step| step.said.end <= first_unit);
        let heard_before = |step: usize| steps.get(step).map_or(heard.len(), |step| step.heard.start);
        let is_error = |step: &&Step| step.edit != Edit::Keep;
        let first = heard_before(step - steps[..step].iter().rev().take_while(is_error).count());
        let last = heard_before(step + steps[step..].iter().take_while(is_error).count());
        let aligned = heard_before(step);
        let pauses = (first..=last).filter(|&unit| self.transcript[self.gap(unit)].contains(is_pause));
        let gap = self.gap(pauses.min_by_key(|unit| unit.abs_diff(aligned)).unwrap_or(aligned));
        gap.start + self.transcript[gap].trim_end_matches(|c| "「『（《〈【“‘([".contains(c)).len()
    }

    /// The marks between this unit of the transcript and the one before it. Within a written number, its end.
    fn gap(&self, unit: usize) -> Range<usize> {
        let heard = &self.alignment.heard;
        let start = unit.checked_sub(1).map_or(0, |before| heard[before].source.end);
        start..heard.get(unit).map_or(self.transcript.len(), |unit| unit.source.start).max(start)
    }
}

#[cfg(test)]
mod tests {
    use mishear_base::testing::seeded;
    use proptest::prelude::*;

    use super::*;

    fn parts(text: &str, transcript: &str) -> Vec<String> {
        let starts = Vec::from_iter(text.match_indices('|').enumerate().map(|(before, (at, _))| at - before));
        let parts = cut(&text.replace('|', ""), &starts, transcript, Norm::Standard).unwrap();
        parts.into_iter().map(String::from).collect()
    }

    #[test]
    fn each_text_gets_what_was_heard_of_it() {
        let cases = [
            ("哪一種？|聯盟，|合併，|加盟", "哪一種聯盟和病家萌", "哪一種|聯盟|和病|家萌"),
            ("哪一種？|聯盟，|合併，|加盟", "哪一種?聯盟,加盟", "哪一種?|聯盟,||加盟"),
            ("哪一本，|《論語》，|孟子", "那一本《論語》孟子", "那一本|《論語》|孟子"),
            ("顏色，|正值，|負值", "顏色 政 富之子", "顏色 |政 |富之子"),
            ("幾天，|三天，|15天", "幾天3天十五天", "幾天|3天|十五天"),
            ("甲，|乙", "", "|"),
        ];
        assert_eq!(cases.map(|(text, heard, _)| parts(text, heard).join("|")), cases.map(|case| case.2));
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn nothing_is_lost(text in "[店電十二15%㎏a ，《|]{1,12}", heard in "[店電十二15%㎏a ，《\u{301}]{0,12}") {
            let parts = parts(&text, &heard);
            prop_assert_eq!((parts.len(), parts.concat()), (text.split('|').count(), heard));
        }
    }
}
