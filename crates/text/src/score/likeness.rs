//! How two characters are alike, and so why one was heard as the other.

use std::cell::RefCell;
use std::collections::hash_map::Entry;

use mishear_base::error::Result;
use rustc_hash::FxHashMap;

use super::norm::Norm;
use crate::lang::zh::{Script, sound};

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
    pub(super) fn of_substitution(said: char, heard: char, norm: Norm) -> Result<Self> {
        thread_local! {
            static KNOWN: RefCell<FxHashMap<(char, char, bool), Cause>> = RefCell::default();
        }
        let as_spoken = norm.is_spoken();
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
    pub(super) fn of_spelling(said: &str, heard: &str) -> Result<Option<Self>> {
        let (said, heard) = (Norm::Surface.text(said)?, Norm::Surface.text(heard)?);
        let script = Script::shared();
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
