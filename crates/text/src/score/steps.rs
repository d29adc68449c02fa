//! An alignment for other programs: each step with its place in both texts, and each error with its cause.

use std::ops::Range;

use mishear_base::error::Result;

use super::align::Edit;
use super::cause;
use super::diff::{Alignment, Column};
use super::metric::{ErrorUnit, Metric};
use super::norm::Norm;

/// What was said and what was heard at one place of an [alignment](align).
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct AlignmentStep {
    /// `match`, `substitution`, `deletion` or `insertion`.
    pub edit: &'static str,
    /// Why it is an error, such as `homophone`. `None` for a match.
    pub cause: Option<&'static str>,
    /// Empty for an insertion. Within a number it is a character as it was counted, such as the 十 of 15.
    pub said: String,
    /// Empty for a deletion.
    pub heard: String,
    /// Its place in the reference, in characters from 0. Within a number, it is the whole number's place.
    pub said_at: Range<usize>,
    /// Its place in the transcript.
    pub heard_at: Range<usize>,
}

/// Aligns a transcript with its reference. The steps that have a cause are the errors that [`Score`](super::Score) counts.
///
/// ```
/// # mod mishear { pub use {mishear_base::error::Error, mishear_text::score::{steps::align, *}}; }
/// use mishear::{ErrorUnit, Norm};
///
/// let steps = mishear::align("好，書店", "好書電", Norm::Standard, ErrorUnit::Char)?;
/// assert_eq!((steps[2].cause, steps[2].said_at.start, steps[2].heard_at.start), (Some("homophone"), 3, 2));
/// # Ok::<(), mishear::Error>(())
/// ```
pub fn align(reference: &str, transcript: &str, norm: Norm, unit: ErrorUnit) -> Result<Vec<AlignmentStep>> {
    steps(reference, transcript, norm, unit, true)
}

/// The steps of [`align`] that are errors. It is quicker than leaving out the matches afterwards.
pub fn align_errors(reference: &str, transcript: &str, norm: Norm, unit: ErrorUnit) -> Result<Vec<AlignmentStep>> {
    steps(reference, transcript, norm, unit, false)
}

fn steps(reference: &str, transcript: &str, norm: Norm, unit: ErrorUnit, matches: bool) -> Result<Vec<AlignmentStep>> {
    if !matches && reference == transcript {
        return Ok(Vec::new());
    }
    let alignment = Alignment::new(reference, transcript, Metric { norm, unit: unit.under(norm) })?;
    let all = alignment.steps();
    let mut causes = cause::among(&alignment, &all)?.into_iter().map(|(_, cause)| cause.name());
    let starts = [reference, transcript].map(|text| Vec::from_iter(text.char_indices().map(|(byte, _)| byte)));
    let (mut places, mut steps) = ([0..0, 0..0], Vec::new());
    for step in all {
        for (place, bytes) in places.iter_mut().zip(alignment.bytes_of(std::slice::from_ref(&step))) {
            // A side with nothing is placed just after what came before.
            *place = if bytes.is_empty() { place.end..place.end } else { bytes };
        }
        if matches || step.edit != Edit::Keep {
            let Column { said, heard, .. } = alignment.column(&step);
            let [said_at, heard_at] = [0, 1].map(|side| {
                let in_characters = |byte| starts[side].partition_point(|&start| start < byte);
                in_characters(places[side].start)..in_characters(places[side].end)
            });
            let edit = ["match", "substitution", "deletion", "insertion"][step.edit as usize];
            let cause = if step.edit == Edit::Keep { None } else { causes.next() };
            steps.push(AlignmentStep { edit, cause, said, heard, said_at, heard_at });
        }
    }
    Ok(steps)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::score::Score;

    proptest::proptest! {
        #![proptest_config(mishear_base::testing::seeded(300))]

        #[test]
        fn the_steps_with_a_cause_are_the_errors_and_point_at_their_text(
            said in "[店電前錢𠀀ab ，]{0,12}", heard in "[店電前錢𠀀ab ，]{0,12}",
        ) {
            let cut = |text: &str, at: &Range<usize>| String::from_iter(text.chars().take(at.end).skip(at.start));
            for (norm, unit) in [(Norm::Strict, ErrorUnit::Char), (Norm::Standard, ErrorUnit::Char), (Norm::Strict, ErrorUnit::Mixed)] {
                let steps = align(&said, &heard, norm, unit).unwrap();
                let errors = Vec::from_iter(steps.iter().filter(|step| step.cause.is_some() && step.edit != "match").cloned());
                assert_eq!(errors, align_errors(&said, &heard, norm, unit).unwrap());
                assert_eq!(errors.len() as u64, Score::in_units(&said, &heard, norm, unit).unwrap().errors);
                for step in steps {
                    assert_eq!((cut(&said, &step.said_at), cut(&heard, &step.heard_at)), (step.said, step.heard));
                }
            }
        }
    }
}
