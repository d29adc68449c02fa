//! How alike two characters sound, as the cause of an error.

use super::{normalisers, sound};
use crate::score::Unit;
use crate::score::cause::Cause;

/// The greatest [`sound::distance`] that is still near: one close part, and at most a merger besides.
const NEAR: u8 = 3;

/// The closest that any reading of the one has with any of the other.
pub fn by_sound(said: &str, heard: &str, version: u32) -> Cause {
    let readings = |text: &str| {
        let folded = match version {
            1 => Unit::join(&normalisers::one(text, version)),
            // 二 stands for 兩 too.
            _ => text.replace('二', "二两"),
        };
        Vec::from_iter(folded.chars().flat_map(sound::readings))
    };
    let (said, heard) = (readings(said), readings(heard));
    let pairs = said.iter().flat_map(|a| heard.iter().map(move |b| (a, b)));
    let causes = pairs.map(|(a, b)| match sound::distance(a, b) {
        0 if a.tone == b.tone => Cause::Homophone,
        0 => Cause::ToneOnly,
        1..=NEAR => Cause::NearSound,
        _ => Cause::Other,
    });
    causes.min().unwrap_or(Cause::Other)
}
