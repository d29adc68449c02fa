//! The one writer of a run's takes, wherever they were made.

use std::collections::HashSet;

use mishear_base::Message;
use mishear_base::error::{Error, Result};
use mishear_text::score::Score;

use super::execute::task::Key;
use super::losses::no_successor;
use super::plan::context::RunContext;
use crate::run::{Failure, NewTake, Progress, Status};
use crate::store::{Database, Run, TakeRecord, privacy};

/// This many utterances that newly fail in a row stop a run. It is their order in the plan that
/// counts, since failures tend to arrive first. Those that failed before do not count, so that the
/// same command again always gets further.
pub const LONGEST_STREAK: usize = 25;

pub type Made = (Key, Result<NewTake, Failure>);
pub type Report = dyn FnMut(&Progress) + Send;

pub struct Writer<'a> {
    pub database: &'a Database,
    pub run: &'a Run,
    context: &'a RunContext,
    report: &'a mut Report,
    progress: Progress,
    /// For each take in the plan.
    states: Vec<State>,
    halted: Option<Status>,
    /// The first failure of a take that is to replace a stored one.
    refusal: Option<Error>,
    /// Audio that was made for the run, and that no stored take names.
    loose_clips: HashSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Lacking,
    Made,
    Failed,
}

impl<'a> Writer<'a> {
    pub async fn new(
        database: &'a Database,
        run: &'a Run,
        context: &'a RunContext,
        report: &'a mut Report,
    ) -> Result<Self> {
        let total = context.plan.todo.len();
        // The run's own score is that of takes which are about to go.
        let score = if context.plan.is_staged() { Score::default() } else { database.counts(run).await?.score };
        let progress = Progress { total: total as u64, done: 0, failed: 0, score, unit: context.settings.norm.unit() };
        if total > 0 {
            report(&progress);
        }
        // Such as the talkers of babble, who are of no one run.
        context.audio_store.take_added();
        Ok(Self {
            database,
            run,
            context,
            report,
            progress,
            states: vec![State::Lacking; total],
            halted: None,
            refusal: None,
            loose_clips: HashSet::new(),
        })
    }

    /// Whether the take is in the plan and not yet saved.
    pub fn lacks(&self, key: Key) -> bool {
        self.find_lacking(key).is_some()
    }

    fn find_lacking(&self, key: Key) -> Option<usize> {
        self.context.plan.find(key).filter(|&index| self.states[index] == State::Lacking)
    }

    /// Saves, in one transaction, those that it lacks. If that fails, it halts and returns false.
    pub async fn save(&mut self, made: Vec<Made>) -> bool {
        let (mut records, mut keys, before) = (Vec::new(), Vec::new(), self.progress);
        for (key, mut outcome) in made {
            let Some(index) = self.find_lacking(key) else { continue };
            self.states[index] = if outcome.is_ok() { State::Made } else { State::Failed };
            let (id, part) = self.context.corpus.name(key.row as usize);
            self.count(index, &outcome);
            let (voice, condition) = self.context.sweep.names(key.variant);
            if let Err(Failure { reason, .. }) = &mut outcome {
                *reason = privacy::without_folder(reason, &self.context.corpus.path);
            }
            keys.push(key);
            records.push(TakeRecord { id: id.into(), part: part.into(), voice, condition, outcome });
        }
        if records.is_empty() {
            return true;
        }
        if let Err(error) = self.store(&keys, &records).await {
            (self.progress, self.halted) = (before, Some(Status::Stopped(Message::of(error))));
            return false;
        }
        (self.report)(&self.progress);
        true
    }

    async fn store(&mut self, keys: &[Key], records: &[TakeRecord]) -> Result<()> {
        self.loose_clips.extend(self.context.audio_store.take_added());
        for clip in records.iter().flat_map(TakeRecord::clips) {
            self.loose_clips.remove(clip);
        }
        if records.iter().any(|record| record.outcome.is_err()) {
            self.hold_loose_clips().await?;
        }
        if !self.context.plan.is_staged() {
            return self.database.save(self.run, records).await;
        }
        let recipes = keys.iter().map(|&key| self.context.recipe(key)).collect::<Result<Vec<_>>>()?;
        self.database.stage(self.run, records, &recipes).await
    }

    /// What was spoken for a take that failed, or was cut off, says the run's text too.
    async fn hold_loose_clips(&mut self) -> Result<()> {
        match std::mem::take(&mut self.loose_clips) {
            clips if clips.is_empty() => Ok(()),
            clips => self.database.hold(self.run, &clips).await,
        }
    }

    fn count(&mut self, index: usize, outcome: &Result<NewTake, Failure>) {
        self.progress.done += 1;
        let failure = match outcome {
            Ok(take) if self.run.is_misspoken(&take.flags) => return,
            Ok(take) => return self.progress.score += take.score,
            Err(failure) => failure,
        };
        let key = self.context.plan.todo[index].key;
        let row = key.row as usize;
        if self.refusal.is_none() && self.context.plan.successors.contains(&key) {
            self.refusal = Some(no_successor(&self.context.corpus, row, &failure.reason));
        }
        tracing::warn!("{}", self.context.corpus.about(row, " failed:", &failure.reason));
        self.progress.failed += 1;
        if !self.is_halted() && !self.context.plan.todo[index].failed_before && self.streak_at(index) >= LONGEST_STREAK
        {
            let reason = format!("{LONGEST_STREAK} utterances in a row failed; the last: {}", failure.reason);
            self.halt(Status::Stopped(reason.into()));
        }
    }

    /// How many utterances have newly failed around this failed take, with nothing else between them.
    fn streak_at(&self, index: usize) -> usize {
        let has_failed = |index: &usize| self.states[*index] == State::Failed;
        let around = (0..index).rev().take_while(has_failed).chain((index..self.states.len()).take_while(has_failed));
        let new = around.map(|index| self.context.plan.todo[index]).filter(|todo| !todo.failed_before);
        new.map(|todo| todo.key.row).collect::<HashSet<_>>().len()
    }

    /// The first reason given is the one that is kept.
    pub fn halt(&mut self, reason: Status) {
        self.halted.get_or_insert(reason);
    }

    pub fn is_halted(&self) -> bool {
        self.halted.is_some()
    }

    pub fn is_complete(&self) -> bool {
        self.lacking() == 0
    }

    pub fn lacking(&self) -> usize {
        (self.progress.total - self.progress.done) as usize
    }

    /// An error if all was tried, and a take that is to replace a stored one has failed.
    pub async fn finish(mut self) -> Result<Status> {
        self.loose_clips.extend(self.context.audio_store.take_added());
        // A run that has halted may have done so because nothing can be written.
        self.hold_loose_clips().await.or_else(|error| if self.is_complete() { Err(error) } else { Ok(()) })?;
        match self.halted {
            _ if self.is_complete() => self.refusal.map_or(Ok(Status::Finished), Err),
            Some(halted) => Ok(halted),
            None => Ok(Status::Stopped("a worker thread ended early".into())),
        }
    }
}
