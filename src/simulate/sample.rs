//! The pairs of a run that are learnt from.

use std::collections::BTreeMap;

use mishear_base::error::Result;
use mishear_base::random::Random;
use rayon::prelude::*;

use super::example::Example;
use super::imitator::Imitator;
use crate::store::{Database, Filter, Matcher, Run, TakeState};

/// More than these would cost time and memory, and add little.
const MOST_PAIRS: usize = 20_000;
const MOST_CHARACTERS: u64 = 500_000;

/// Those whose texts have the lowest hashes, so that the takes of one text stay together.
#[derive(Default)]
pub struct Sample {
    /// By that hash and the order of arrival: the text, the transcript and the text's length.
    pairs: BTreeMap<(u64, u64), (String, String, u64)>,
    characters: u64,
    /// The first that there was no room for.
    limit: Option<(u64, u64)>,
    /// How many pairs it was chosen from.
    pub offered: u64,
    /// Takes that failed or are still to make.
    pub missing: u64,
}

impl Sample {
    pub async fn of(database: &Database, run: &Run, filter: &Filter) -> Result<Self> {
        let (matcher, mut sample) = (Matcher::new(filter, run, false)?, Self::default());
        let visit = |state: TakeState| {
            match state {
                _ if !matcher.covers(state.pair()) => {}
                TakeState::Done(pair) if matcher.accepts(&pair, pair.score, Default::default()) => {
                    sample.offer(pair.text, pair.asr_text, pair.score.ref_chars)
                }
                TakeState::Done(_) => {}
                _ => sample.missing += 1,
            }
            Ok(())
        };
        database.each_take(run, visit).await?;
        Ok(sample)
    }

    pub fn offer(&mut self, text: String, transcript: String, length: u64) {
        let key = (Random::new(0, &text).bits(), self.offered);
        self.offered += 1;
        if self.limit.is_none_or(|limit| key < limit) {
            self.pairs.insert(key, (text, transcript, length));
            self.characters += length;
        }
        while (self.pairs.len() > MOST_PAIRS || self.characters > MOST_CHARACTERS)
            && let Some((key, (.., length))) = self.pairs.pop_last()
        {
            (self.characters, self.limit) = (self.characters - length, Some(key));
        }
    }

    /// Each has a token, and those of one text are neighbours.
    pub(super) fn examples<Noise: Imitator>(&self) -> Result<Vec<Example<Noise::Text<'_>>>> {
        let pairs = Vec::from_iter(self.pairs.values());
        let examples: Vec<_> =
            pairs.par_iter().map(|(text, heard, _)| Noise::example(text, heard)).collect::<Result<_>>()?;
        Ok(examples.into_iter().filter(|example| !example.fates.is_empty()).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_run_gives_the_same_texts_in_any_order() {
        let texts = |numbers: Vec<u64>| {
            let mut sample = Sample::default();
            numbers.into_iter().for_each(|number| sample.offer(number.to_string(), String::new(), 1 + number * 50));
            assert!((MOST_CHARACTERS * 9 / 10..=MOST_CHARACTERS).contains(&sample.characters));
            Vec::from_iter(sample.pairs.into_values())
        };
        assert_eq!(texts((0..500).collect()), texts((0..500).rev().collect()));
    }
}
