//! A pair's alignment, tied back to the characters as they were written.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use mishear_base::error::Result;
use serde::Serialize;

use super::align::{Edit, align, distance};
use super::likeness;
use super::metric::{ErrorUnit, Metric};
use super::norm::Norm;
use super::unit::{Normalised, Unit};

/// A stretch of errors with more possible pairs than this is a loop or an invention, not a mishearing.
const LARGEST_REPAIRING: usize = 100;

pub struct Alignment<'a> {
    reference: &'a str,
    transcript: &'a str,
    pub norm: Norm,
    /// See [`Metric::has_own_words`].
    pub has_own_words: bool,
    pub said: Vec<Unit>,
    pub heard: Vec<Unit>,
    words: BTreeMap<char, String>,
}

/// One step of an alignment, with the units that it takes from each side: one or none.
#[derive(Clone)]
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
    /// Of `said` and of `heard`.
    #[serde(skip)]
    pub sources: [TextRange; 2],
}

/// Where one side of a [`Column`] is in its original text.
#[derive(Debug, PartialEq)]
pub struct TextRange {
    /// Empty if that side is.
    pub bytes: Range<usize>,
    /// Whether the column shows not those bytes, but one character of how they were counted: the 十 of 15.
    pub is_respelt: bool,
}

impl Column {
    /// What parts two words.
    pub fn space() -> Self {
        let sources = [(); 2].map(|()| TextRange { bytes: 0..0, is_respelt: false });
        Self { said: " ".into(), heard: " ".into(), wrong: false, sources }
    }
}

impl<'a> Alignment<'a> {
    /// The older normalisers keep the alignments that their stored figures came from.
    pub fn new(reference: &'a str, transcript: &'a str, metric: impl Into<Metric>) -> Result<Self> {
        let metric: Metric = metric.into();
        Self::with_numbers(reference, transcript, metric, matches!(metric.norm, Norm::Standard | Norm::Other(_)))
    }

    /// As [`new`](Self::new), with the same number of errors, for people to read.
    pub fn to_show(reference: &'a str, transcript: &'a str, metric: Metric) -> Result<Self> {
        Self::with_numbers(reference, transcript, metric, metric.norm.is_standard() && metric.norm != Norm::Standard1)
    }

    /// As [`new`](Self::new), with the words in brackets too.
    pub(super) fn of_all_said(reference: &'a str, transcript: &'a str, metric: Metric) -> Result<Self> {
        let [said, heard] = [reference, transcript].map(|text| unbracketed(text, metric.norm));
        let Alignment { norm, has_own_words, said, heard, words, .. } = Alignment::new(&said, &heard, metric)?;
        Ok(Self { reference, transcript, norm, has_own_words, said, heard, words })
    }

    fn with_numbers(reference: &'a str, transcript: &'a str, metric: Metric, respell: bool) -> Result<Self> {
        let Normalised { mut said, mut heard, words, .. } = metric.apply_to_both(reference, transcript)?;
        if respell && metric.unit == ErrorUnit::Char {
            let (language, version) = (metric.norm.language(), metric.norm.version());
            language.respell_numbers(reference, &mut said, &heard, version)?;
            language.respell_numbers(transcript, &mut heard, &said, version)?;
        }
        Ok(Self { reference, transcript, norm: metric.norm, has_own_words: metric.has_own_words(), said, heard, words })
    }

    /// The normalised word that a unit stands for, unless it is one character.
    pub fn word(&self, unit: &Unit) -> Option<&str> {
        self.words.get(&unit.c).map(String::as_str)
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
        let mut edits = align(&Unit::chars(&self.said), &Unit::chars(&self.heard));
        let (mut said, mut heard) = (self.said.as_slice(), self.heard.as_slice());
        for stretch in edits.chunk_by_mut(|a, b| (*a == Edit::Keep) == (*b == Edit::Keep)) {
            let count = |without| stretch.iter().filter(|&&edit| edit != without).count();
            let (a, b);
            ((a, said), (b, heard)) = (said.split_at(count(Edit::Insert)), heard.split_at(count(Edit::Delete)));
            if a.len() != b.len() && (1..=LARGEST_REPAIRING).contains(&(a.len() * b.len())) {
                let (long, short, gap) = if a.len() > b.len() { (a, b, Edit::Delete) } else { (b, a, Edit::Insert) };
                stretch.fill(gap);
                best_places(short, long, |a, b| self.unlikeness(a, b))
                    .into_iter()
                    .for_each(|place| stretch[place] = Edit::Substitute);
            }
        }
        edits
    }

    /// Words are compared by their letters, so that aligning them needs no dictionary.
    fn unlikeness(&self, a: &Unit, b: &Unit) -> u32 {
        if !self.has_own_words {
            return likeness::unlikeness(a.c, b.c, self.norm);
        }
        let [a, b] = [a, b].map(|unit| self.word(unit).map_or(vec![unit.c], |word| word.chars().collect()));
        (100 * distance(&a, &b) / a.len().max(b.len())) as u32
    }

    /// The diff to show, with one wrong column for each error.
    ///
    /// Units with one source, as the 十 and 二 of 12, stay in one column as they were written. Where they
    /// hold an error, each has a column of its own, as it was counted.
    pub fn columns(&self) -> Vec<Column> {
        let steps = self.steps();
        let groups = steps
            .chunk_by(|_, next| continues(&self.said, next.said.start) || continues(&self.heard, next.heard.start));
        let mut columns = Vec::new();
        for group in groups {
            if group.iter().all(|step| step.edit == Edit::Keep) {
                let (said, heard) = self.written_for(group);
                let sources = self.bytes_of(group).map(|bytes| TextRange { bytes, is_respelt: false });
                columns.push(Column { said: said.into(), heard: heard.into(), wrong: false, sources });
            } else {
                columns.extend(group.iter().map(|step| self.column(step)));
            }
        }
        columns
    }

    pub fn column(&self, step: &Step) -> Column {
        let (said, ours) = self.shown(self.reference, &self.said, step.said.clone());
        let (heard, theirs) = self.shown(self.transcript, &self.heard, step.heard.clone());
        Column { said, heard, wrong: step.edit != Edit::Keep, sources: [ours, theirs] }
    }

    /// One unit, or none, as it was written. One that shares its source has no text of its own, so it is
    /// shown as it was counted: in the source's script, or else in the language's usual one.
    fn shown(&self, text: &str, units: &[Unit], place: Range<usize>) -> (String, TextRange) {
        let is_respelt = place.clone().any(|at| continues(units, at) || continues(units, at + 1));
        let word = units[place.clone()].first().and_then(|unit| self.word(unit));
        let (counted, bytes) =
            (word.map_or_else(|| Unit::join(&units[place.clone()]), String::from), bytes(&units[place]));
        let written = &text[bytes.clone()];
        let language = self.norm.language();
        let shown = match language.script() {
            _ if !is_respelt => written.into(),
            Some(script) if !written.contains(&counted) => language.in_script(&counted, script),
            _ => counted,
        };
        (shown, TextRange { bytes, is_respelt })
    }

    /// The original text behind consecutive steps.
    pub fn written_for(&self, steps: &[Step]) -> (&'a str, &'a str) {
        let [said, heard] = self.bytes_of(steps);
        (&self.reference[said], &self.transcript[heard])
    }

    pub(super) fn bytes_of(&self, steps: &[Step]) -> [Range<usize>; 2] {
        steps.first().zip(steps.last()).map_or([0..0, 0..0], |(first, last)| {
            [bytes(&self.said[first.said.start..last.said.end]), bytes(&self.heard[first.heard.start..last.heard.end])]
        })
    }
}

fn bytes(units: &[Unit]) -> Range<usize> {
    units.first().zip(units.last()).map_or(0..0, |(first, last)| first.source.start..last.source.end)
}

/// Whether this unit shares its source with the one before it.
fn continues(units: &[Unit], at: usize) -> bool {
    at > 0 && units.get(at).is_some_and(|unit| unit.source.start < units[at - 1].source.end)
}

/// With spaces for its brackets, where the normaliser may drop what is in them. Those words were said all the same, so
/// they are aligned when a text is followed onto its transcript.
pub(super) fn unbracketed(text: &str, norm: Norm) -> Cow<'_, str> {
    if matches!(norm, Norm::Other(_)) { text.replace(['(', ')', '[', ']', '<', '>'], " ").into() } else { text.into() }
}

/// The rising places in `long` whose units are most like those of `short`. Of equals, the earliest.
fn best_places(short: &[Unit], long: &[Unit], unlikeness: impl Fn(&Unit, &Unit) -> u32) -> Vec<usize> {
    // The least unlikeness, and its places, for each number of units placed so far.
    let mut best: Vec<(u32, Vec<usize>)> = vec![(0, Vec::new())];
    for (place, unit) in long.iter().enumerate() {
        for placed in (0..best.len().min(short.len())).rev() {
            let next = (best[placed].0 + unlikeness(&short[placed], unit), [&best[placed].1[..], &[place]].concat());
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
        #![proptest_config(mishear_base::testing::seeded(300))]

        #[test]
        fn choosing_among_ties_keeps_the_cost(said in "[店電前錢是a。]{0,12}", heard in "[店電前錢是a。]{0,12}") {
            let alignment = Alignment::new(&said, &heard, Norm::Strict).unwrap();
            let columns = alignment.columns();
            assert!(columns.iter().all(|column| column.wrong == (column.said != column.heard)));
            assert_eq!(columns.iter().filter(|column| column.wrong).count(), distance(&Unit::chars(&alignment.said), &Unit::chars(&alignment.heard)));
            assert_eq!(columns.into_iter().map(|column| (column.said, column.heard)).collect::<(String, String)>(), (said.clone(), heard.clone()));
        }

        #[test]
        fn the_wrong_columns_are_the_errors_counted(said in "[一二十百萬點0125.%店]{0,9}", heard in "[一二十百万点0125.%電]{0,9}") {
            for norm in [Norm::Standard, Norm::Standard1] {
                let wrong = Alignment::to_show(&said, &heard, norm.into()).unwrap().columns().into_iter().filter(|column| column.wrong);
                assert_eq!(wrong.count() as u64, crate::score::Score::of(&said, &heard, norm).unwrap().errors);
            }
        }
    }

    #[test]
    fn a_diff_shows_the_original_characters_and_marks_only_the_errors() {
        let cases = [
            ("麵店，十二號", "啊面电12", Norm::Standard, "≠啊 麵=面 店≠电 十二=12 號≠"),
            ("七千零七十點六", "七千零七是點六", Norm::Standard, "七=七 千=千 零=零 七=七 十≠是 點=點 六=六"),
            ("71.6元", "72.6元", Norm::Standard, "7=7 1≠2 .=. 6=6 元=元"),
            ("50000元", "五碗元", Norm::Standard, "五=五 萬≠碗 元=元"),
            ("1000元", "一千零一元", Norm::Standard, "1000=一千 ≠零 ≠一 元=元"),
            ("1000", "一千零一", Norm::Standard2, "1000=一千 ≠零 ≠一"),
            ("一百零五和2024年", "100和二零二四年", Norm::Standard, "一百=100 零≠ 五≠ 和=和 2=二 0=零 2=二 4=四 年=年"),
            ("酒吧1", "980", Norm::Standard, "酒≠9 吧≠8 1≠0"),
            ("二十五號", "二十六號", Norm::Standard1, "2=2 5≠6 號=號"),
            ("酒吧1", "98億", Norm::Standard1, "酒≠9 吧≠8 1≠億"),
        ];
        let show = |column: &Column| format!("{}{}{}", column.said, if column.wrong { '≠' } else { '=' }, column.heard);
        let shown = cases.map(|(said, heard, norm, _)| {
            Alignment::to_show(said, heard, norm.into())
                .unwrap()
                .columns()
                .iter()
                .map(show)
                .collect::<Vec<_>>()
                .join(" ")
        });
        assert_eq!(shown, cases.map(|case| case.3));
    }
}
