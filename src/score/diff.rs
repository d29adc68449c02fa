//! A pair's alignment, tied back to the characters as they were written.

use std::ops::Range;

use serde::Serialize;

use super::align::{Edit, align};
use super::{Norm, Unit, cause};
use crate::error::Result;

/// A stretch of errors with more possible pairs than this is a loop or an invention, not a mishearing.
const LARGEST_REPAIRING: usize = 100;

pub struct Alignment<'a> {
    reference: &'a str,
    transcript: &'a str,
    pub said: Vec<Unit>,
    pub heard: Vec<Unit>,
}

/// One step of an alignment, with the units that it takes from each side: one or none.
pub struct Step {
    pub edit: Edit,
    pub said: Range<usize>,
    pub heard: Range<usize>,
}

/// What was said and what was heard at one place. Either may be empty.
#[derive(Debug, PartialEq, Serialize)]
pub struct Column {
    pub said: String,
    pub heard: String,
    pub wrong: bool,
}

impl<'a> Alignment<'a> {
    pub fn new(reference: &'a str, transcript: &'a str, norm: Norm) -> Result<Self> {
        let (said, heard) = norm.apply_to_both(reference, transcript)?;
        Ok(Self { reference, transcript, said, heard })
    }

    pub fn steps(&self) -> Vec<Step> {
        let (mut i, mut j) = (0, 0);
        let step = |edit| {
            let (said, heard) = (i..i + usize::from(edit != Edit::Insert), j..j + usize::from(edit != Edit::Delete));
            (i, j) = (said.end, heard.end);
            Step { edit, said, heard }
        };
        self.edits().into_iter().map(step).collect()
    }

    /// Of the cheapest alignments, one that pairs what is most alike: in 店 against 電啊, 店 became 電.
    fn edits(&self) -> Vec<Edit> {
        let mut edits = align(&self.said, &self.heard);
        let (mut said, mut heard) = (self.said.as_slice(), self.heard.as_slice());
        for stretch in edits.chunk_by_mut(|a, b| (*a == Edit::Keep) == (*b == Edit::Keep)) {
            let count = |without| stretch.iter().filter(|&&edit| edit != without).count();
            let (a, b);
            ((a, said), (b, heard)) = (said.split_at(count(Edit::Insert)), heard.split_at(count(Edit::Delete)));
            if a.len() != b.len() && (1..=LARGEST_REPAIRING).contains(&(a.len() * b.len())) {
                let (long, short, gap) = if a.len() > b.len() { (a, b, Edit::Delete) } else { (b, a, Edit::Insert) };
                stretch.fill(gap);
                best_places(short, long).into_iter().for_each(|place| stretch[place] = Edit::Substitute);
            }
        }
        edits
    }

    /// The original text behind these units of each side.
    pub fn written(&self, said: Range<usize>, heard: Range<usize>) -> (&'a str, &'a str) {
        let span = |units: &[Unit]| {
            units.first().zip(units.last()).map_or(0..0, |(first, last)| first.source.start..last.source.end)
        };
        (&self.reference[span(&self.said[said])], &self.transcript[span(&self.heard[heard])])
    }

    /// The diff to show. Units with one source, as the 1 and 2 of 十二, stay in one column.
    pub fn columns(&self) -> Vec<Column> {
        let splits =
            |units: &[Unit], at: usize| at > 0 && units.get(at).is_some_and(|unit| unit.source == units[at - 1].source);
        let steps = self.steps();
        let groups =
            steps.chunk_by(|_, next| splits(&self.said, next.said.start) || splits(&self.heard, next.heard.start));
        let column = |group: &[Step]| {
            let (said, heard) = self.written_for(group);
            Column { said: said.into(), heard: heard.into(), wrong: group.iter().any(|step| step.edit != Edit::Keep) }
        };
        groups.map(column).collect()
    }

    /// The original text behind consecutive steps.
    pub fn written_for(&self, steps: &[Step]) -> (&'a str, &'a str) {
        steps.first().zip(steps.last()).map_or(("", ""), |(first, last)| {
            self.written(first.said.start..last.said.end, first.heard.start..last.heard.end)
        })
    }
}

/// The rising places in `long` whose units are most like those of `short`. Of equals, the earliest.
fn best_places(short: &[Unit], long: &[Unit]) -> Vec<usize> {
    // The least unlikeness, and its places, for each number of units placed so far.
    let mut best: Vec<(u32, Vec<usize>)> = vec![(0, Vec::new())];
    for (place, unit) in long.iter().enumerate() {
        for placed in (0..best.len().min(short.len())).rev() {
            let next =
                (best[placed].0 + cause::unlikeness(short[placed].c, unit.c), [&best[placed].1[..], &[place]].concat());
            match best.get_mut(placed + 1) {
                Some(held) if held.0 <= next.0 => {}
                Some(held) => *held = next,
                None => best.push(next),
            }
        }
    }
    best.pop().unwrap_or_default().1
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn choosing_among_ties_keeps_the_cost(said in "[店電前錢是a。]{0,12}", heard in "[店電前錢是a。]{0,12}") {
            let alignment = Alignment::new(&said, &heard, Norm::Strict).unwrap();
            let columns = alignment.columns();
            assert!(columns.iter().all(|column| column.wrong == (column.said != column.heard)));
            assert_eq!(columns.iter().filter(|column| column.wrong).count(), crate::score::align::distance(&alignment.said, &alignment.heard));
            assert_eq!(columns.into_iter().map(|column| (column.said, column.heard)).collect::<(String, String)>(), (said.clone(), heard.clone()));
        }
    }

    #[test]
    fn a_diff_shows_the_original_characters() {
        let columns = Alignment::new("麵店，十二號", "啊面电12", Norm::Standard).unwrap().columns();
        let shown: Vec<_> = columns
            .iter()
            .map(|column| format!("{}{}{}", column.said, if column.wrong { '≠' } else { '=' }, column.heard))
            .collect();
        assert_eq!(shown, ["≠啊", "麵=面", "店≠电", "十二=12", "號≠"]);
    }
}
