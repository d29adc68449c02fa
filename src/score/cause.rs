//! Why an error happened, as far as the two characters can tell.

use std::cell::RefCell;
use std::collections::hash_map::{Entry, HashMap};

use super::Norm;
use super::align::Edit;
use super::diff::{Alignment, Step};
use super::unit::Unit;
use crate::mandarin::{Script, sound};
use crate::util::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Script,
    Numeral,
    Homophone,
    ToneOnly,
    NearSound,
    /// With spaces, case and width: all that `surface` forgives.
    Punctuation,
    Other,
}

/// The greatest [`sound::distance`] that is still near: one close part, and at most a merger besides.
const NEAR: u8 = 3;

impl Cause {
    pub const ALL: [Self; 7] =
        [Self::Script, Self::Numeral, Self::Homophone, Self::ToneOnly, Self::NearSound, Self::Punctuation, Self::Other];

    pub fn name(self) -> &'static str {
        ["script", "numeral", "homophone", "tone_only", "near_sound", "punctuation", "other"][self as usize]
    }

    /// For one character heard as another.
    fn of_substitution(said: char, heard: char, norm: Norm) -> Result<Self> {
        thread_local! {
            static KNOWN: RefCell<HashMap<(char, char, bool), Cause>> = RefCell::default();
        }
        let as_spoken = norm == Norm::Standard;
        KNOWN.with_borrow_mut(|known| match known.entry((said, heard, as_spoken)) {
            Entry::Occupied(entry) => Ok(*entry.get()),
            Entry::Vacant(entry) if as_spoken => {
                // 二 stands for 兩 too.
                let [said, heard] = [said, heard].map(|c| c.to_string().replace('二', "二两"));
                Ok(*entry.insert(Self::by_sound(&said, &heard)))
            }
            Entry::Vacant(entry) => Ok(*entry.insert(Self::work_out(said, heard)?)),
        })
    }

    fn work_out(said: char, heard: char) -> Result<Self> {
        let (said, heard) = (said.to_string(), heard.to_string());
        if let Some(cause) = Self::of_spelling(&said, &heard)? {
            return Ok(cause);
        }
        Ok(Self::by_sound(&Norm::Standard1.text(&said)?, &Norm::Standard1.text(&heard)?))
    }

    /// The likeliest that any character of the one has with any of the other.
    fn by_sound(a: &str, b: &str) -> Self {
        let (a, b): (Vec<_>, Vec<_>) =
            (a.chars().flat_map(sound::readings).collect(), b.chars().flat_map(sound::readings).collect());
        let pairs = a.iter().flat_map(|a| b.iter().map(move |b| (a, b)));
        let causes = pairs.map(|(a, b)| match sound::distance(a, b) {
            0 if a.tone == b.tone => Self::Homophone,
            0 => Self::ToneOnly,
            1..=NEAR => Self::NearSound,
            _ => Self::Other,
        });
        causes.min().unwrap_or(Self::Other)
    }

    /// For texts that differ only in how they are written.
    fn of_spelling(said: &str, heard: &str) -> Result<Option<Self>> {
        let (said, heard) = (Norm::Surface.text(said)?, Norm::Surface.text(heard)?);
        let script = Script::shared()?;
        Ok(if said == heard {
            Some(Self::Punctuation)
        } else if script.fold(&said) == script.fold(&heard) {
            Some(Self::Script)
        } else {
            (Norm::Standard1.text(&said)? == Norm::Standard1.text(&heard)?).then_some(Self::Numeral)
        })
    }
}

/// How unlikely it is that one character became the other.
pub fn unlikeness(a: char, b: char, norm: Norm) -> u32 {
    match Cause::of_substitution(a, b, norm).unwrap_or(Cause::Other) {
        Cause::ToneOnly => 1,
        Cause::NearSound => 2,
        Cause::Other => 4 + u32::from(a.is_alphanumeric() != b.is_alphanumeric()),
        _ => 0,
    }
}

/// Each error of the alignment with its cause.
pub fn of_errors(alignment: &Alignment) -> Result<Vec<(Step, Cause)>> {
    let norm = alignment.norm;
    let mut steps = alignment.steps().into_iter().peekable();
    let mut errors = Vec::new();
    while steps.peek().is_some() {
        let stretch: Vec<Step> = steps.by_ref().take_while(|step| step.edit != Edit::Keep).collect();
        // 二十五 against 25 is a numeral as a whole, though not character by character.
        let (said, heard) = alignment.written_for(&stretch);
        let as_a_whole =
            !norm.is_standard() && stretch.len() > 1 && Cause::of_spelling(said, heard)? == Some(Cause::Numeral);
        for step in stretch {
            let cause = match (&alignment.said[step.said.clone()], &alignment.heard[step.heard.clone()]) {
                ([said], [heard]) => Cause::of_substitution(said.c, heard.c, norm)?,
                (said, heard) => Cause::of_spelling(&Unit::join(said), &Unit::join(heard))?.unwrap_or(Cause::Other),
            };
            let plain = matches!(cause, Cause::Script | Cause::Punctuation);
            errors.push((step, if as_a_whole && !plain { Cause::Numeral } else { cause }));
        }
    }
    Ok(errors)
}

#[cfg(test)]
mod tests {
    use super::*;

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
