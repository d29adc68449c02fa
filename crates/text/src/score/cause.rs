//! Why each error of an alignment happened.

use mishear_base::error::Result;

use super::align::Edit;
use super::diff::{Alignment, Column, Step};
pub use super::likeness::Cause;
use super::unit::Unit;

/// The most errors that one misplaced boundary between words explains.
const MOST_CUT_OTHERWISE: usize = 3;

/// Each error of the alignment with its cause.
pub fn of_errors(alignment: &Alignment) -> Result<Vec<(Step, Cause)>> {
    among(alignment, &alignment.steps())
}

/// As [`of_errors`], where the alignment's steps are at hand.
pub(super) fn among(alignment: &Alignment, steps: &[Step]) -> Result<Vec<(Step, Cause)>> {
    let norm = alignment.norm;
    let mut steps = steps.iter().cloned().peekable();
    let mut errors = Vec::new();
    while steps.peek().is_some() {
        let stretch: Vec<Step> = steps.by_ref().take_while(|step| step.edit != Edit::Keep).collect();
        if stretch.is_empty() {
            continue;
        } else if alignment.has_own_words {
            errors.extend(of_words(alignment, &stretch)?.into_iter().zip(stretch).map(|(cause, step)| (step, cause)));
            continue;
        }
        // 二十五 against 25 is a numeral as a whole, though not character by character.
        let (said, heard) = alignment.written_for(&stretch);
        let as_a_whole =
            !norm.is_standard() && stretch.len() > 1 && Cause::of_spelling(said, heard, norm)? == Some(Cause::Numeral);
        for step in stretch {
            let cause = match (&alignment.said[step.said.clone()], &alignment.heard[step.heard.clone()]) {
                (said, heard) if said.iter().chain(heard).any(|unit| alignment.word(unit).is_some()) => {
                    let (said, heard) = alignment.written_for(std::slice::from_ref(&step));
                    Cause::of_spelling(said, heard, norm)?.unwrap_or(Cause::Other)
                }
                ([said], [heard]) => Cause::of_substitution(said.c, heard.c, norm)?,
                (said, heard) => {
                    Cause::of_spelling(&Unit::join(said), &Unit::join(heard), norm)?.unwrap_or(Cause::Other)
                }
            };
            let plain = matches!(cause, Cause::Script | Cause::Punctuation);
            errors.push((step, if as_a_whole && !plain { Cause::Numeral } else { cause }));
        }
    }
    Ok(errors)
}

/// For errors in a row, in a language that counts words and so knows how they sound.
fn of_words(alignment: &Alignment, stretch: &[Step]) -> Result<Vec<Cause>> {
    let (language, mut causes) = (alignment.norm.language(), Vec::new());
    let columns = Vec::from_iter(stretch.iter().map(|step| alignment.column(step)));
    while let rest @ [first, ..] = &columns[causes.len()..] {
        let is_cut_otherwise = |length: &usize| {
            let words = |side: fn(&Column) -> &String| {
                Vec::from_iter(rest[..*length].iter().map(side).filter(|word| !word.is_empty()).cloned())
            };
            let (said, heard) = (words(|column| &column.said), words(|column| &column.heard));
            !said.is_empty() && !heard.is_empty() && language.is_same_but_for_boundaries(&said, &heard)
        };
        match (2..=rest.len().min(MOST_CUT_OTHERWISE)).find(is_cut_otherwise) {
            Some(length) => causes.extend(vec![Cause::WordBoundary; length]),
            None => causes.push(language.sound_distance(&first.said, &first.heard, alignment.norm.version())?),
        }
    }
    Ok(causes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::score::Norm;

    fn causes((said, heard, norm): (&str, &str, Norm)) -> String {
        let errors = of_errors(&Alignment::new(said, heard, norm).unwrap()).unwrap();
        errors.iter().map(|(_, cause)| cause.name()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_error_gets_the_cause_that_a_reader_would_give() {
        let cases = [
            (("書店", "書電", Norm::Standard), "homophone"),
            (("酒吧1", "981", Norm::Standard), "homophone homophone"),
            (("餐廳五", "餐廳舞", Norm::Standard), "homophone"),
            (("15個", "食物個", Norm::Standard), "homophone tone_only"),
            (("2個", "亮個", Norm::Standard), "tone_only"),
            (("銀行", "銀航", Norm::Standard), "homophone"),
            (("買東西", "賣東西", Norm::Standard), "tone_only"),
            (("麵包", "念包", Norm::Standard), "near_sound"),
            (("書店", "書電啊", Norm::Standard), "homophone other"),
            (("前面是", "後面", Norm::Standard), "other other"),
            (("麵包五號", "面包5號", Norm::Surface), "script numeral"),
            (("二十五號", "25號", Norm::Surface), "numeral numeral numeral"),
            (("好，OK", "好,Ok。", Norm::Strict), "punctuation punctuation punctuation"),
        ];
        assert_eq!(cases.map(|case| causes(case.0)), cases.map(|case| case.1));
    }
}
