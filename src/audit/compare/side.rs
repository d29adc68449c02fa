//! One side of a comparison.

use std::collections::BTreeSet;

use mishear_base::error::Result;

use crate::store::{Column, Database, Filter, Matcher, Pair, Run, TakeState};

/// A run, or its takes in one voice or under one condition.
pub struct ComparedRun {
    pub run: Run,
    pub filter: Filter,
    matcher: Matcher,
}

impl ComparedRun {
    pub async fn new(database: &Database, name: &str, filter: Filter) -> Result<Self> {
        let run = database.run(Some(name)).await?;
        Ok(Self { matcher: Matcher::new(&filter, &run, true)?, filter, run })
    }

    pub fn name(&self) -> String {
        [std::slice::from_ref(&self.run.name), &self.filter.voices, &self.filter.conditions].concat().join(" ")
    }

    /// Its voices and its conditions.
    pub fn variants(&self) -> [BTreeSet<&str>; 2] {
        let choices =
            [(&self.filter.voices, self.run.voices_of_each()), (&self.filter.conditions, self.run.conditions())];
        choices.map(|(one, all)| one.first().map_or(all.into_iter().collect(), |one| [one.as_str()].into()))
    }

    /// Visits its finished takes, and returns the number of the others.
    pub async fn each(
        &self,
        database: &Database,
        recordings: bool,
        mut visit: impl FnMut(Pair) -> Result<()>,
    ) -> Result<u64> {
        let (mut missing, voice) = (0, Column::voice(&self.run));
        let chosen = |pair: &Pair| {
            self.matcher.covers(pair) && (recordings || !voice.value(pair, pair.score.severity()).is_empty())
        };
        let state = |state| match state {
            TakeState::Done(pair) if chosen(&pair) => visit(Pair { fields: Default::default(), audio: None, ..pair }),
            TakeState::Done(pair) | TakeState::Failed(pair, _) | TakeState::Pending(pair) => {
                missing += u64::from(chosen(&pair));
                Ok(())
            }
        };
        database.each_take(&self.run, state).await?;
        Ok(missing)
    }
}
