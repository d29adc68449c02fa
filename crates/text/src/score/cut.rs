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
        let alignment = Alignment::of_all_said(text, transcript, norm.into())?;
        let cutter = Cutter { transcript, steps: alignment.steps(), alignment };
        ends = cutter.places_of(starts);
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
    fn places_of(&self, starts: &[usize]) -> Vec<usize> {
        let said_before = |start: usize| self.alignment.said.partition_point(|unit| unit.source.start < start);
        let step_at = |&start: &usize| self.steps.partition_point(|step| step.said.end <= said_before(start));
        let (steps, mut before) = (Vec::from_iter(starts.iter().map(step_at).chain([self.steps.len()])), 0);
        let place = |pair: &[usize]| {
            before = self.unit_at(pair[0], before + 1..self.heard_before(pair[1]));
            let gap = self.gap(before);
            gap.start + self.transcript[gap].trim_end_matches(|c| "「『（《〈【“‘([".contains(c)).len()
        };
        steps.windows(2).map(place).collect()
    }

    fn heard_before(&self, step: usize) -> usize {
        self.steps.get(step).map_or(self.alignment.heard.len(), |step| step.heard.start)
    }

    /// The unit of the transcript at which a part begins. Among errors the alignment may be a little out, so a pause
    /// that the recogniser wrote nearby decides. It must be `within` these units, so as to leave no part empty.
    fn unit_at(&self, step: usize, within: Range<usize>) -> usize {
        let is_error = |step: &&Step| step.edit != Edit::Keep;
        let first = step - self.steps[..step].iter().rev().take_while(is_error).count();
        let last = step + self.steps[step..].iter().take_while(is_error).count();
        let doubt = 1 + self.steps[first..last].iter().filter(|step| step.edit != Edit::Substitute).count();
        let aligned = self.heard_before(step);
        let is_near = |unit: &usize| *unit == aligned || within.contains(unit) && unit.abs_diff(aligned) <= doubt;
        let near = (self.heard_before(first)..=self.heard_before(last)).filter(is_near);
        let pauses = near.filter(|&unit| self.transcript[self.gap(unit)].contains(is_pause));
        pauses.min_by_key(|unit| unit.abs_diff(aligned)).unwrap_or(aligned)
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
            ("作者是，|老舍，|曹禺，|夏衍", "作者是勞捨槽於下眼。", "作者是|勞捨|槽於|下眼。"),
            ("風格，|曹不興，|蘇軾", "風格,草布星酥氏", "風格,|草布星|酥氏"),
            ("哪朝，|漢，|宋，|元，|唐", "哪朝汗,送原堂。", "哪朝|汗,|送|原|堂。"),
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
