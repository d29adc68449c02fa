//! The one writer of a run's takes, wherever they were made.

use super::planned::Planned;
use super::task::Key;
use super::{Progress, Status};
use crate::error::Result;
use crate::store::{Database, Failure, Record, Run, Take};

/// This many utterances that newly fail in a row stop a run. Those that failed before do not count,
/// so that the same command again always gets further.
const LONGEST_STREAK: usize = 25;

pub type Made = (Key, Result<Take, Failure>);
pub type Report = dyn FnMut(&Progress) + Send;

pub struct Writer<'a> {
    pub database: &'a Database,
    pub run: &'a Run,
    planned: &'a Planned,
    report: &'a mut Report,
    progress: Progress,
    /// For each take in the plan.
    saved: Vec<bool>,
    /// The rows that have failed since the last success.
    streak: Vec<u32>,
    halted: Option<Status>,
}

impl<'a> Writer<'a> {
    pub async fn new(
        database: &'a Database,
        run: &'a Run,
        planned: &'a Planned,
        report: &'a mut Report,
    ) -> Result<Self> {
        let total = planned.plan.todo.len();
        let progress = Progress { total: total as u64, done: 0, failed: 0, score: database.counts(run).await?.score };
        report(&progress);
        Ok(Self {
            database,
            run,
            planned,
            report,
            progress,
            saved: vec![false; total],
            streak: Vec::new(),
            halted: None,
        })
    }

    /// Whether the take is in the plan and not yet saved.
    pub fn lacks(&self, key: Key) -> bool {
        self.planned.plan.find(key).is_some_and(|index| !self.saved[index])
    }

    /// Saves, in one transaction, those that it lacks. If that fails, it halts and returns false.
    pub async fn save(&mut self, made: Vec<Made>) -> bool {
        let (mut records, before) = (Vec::new(), self.progress);
        for (key, outcome) in made {
            let Some(index) = self.planned.plan.find(key).filter(|&index| !self.saved[index]) else { continue };
            self.saved[index] = true;
            let (id, part) = self.planned.corpus.name(key.row as usize);
            self.count(index, id, &outcome);
            let (voice, condition) = self.planned.sweep.names(key.variant);
            records.push(Record { id: id.into(), part: part.into(), voice, condition, outcome });
        }
        if records.is_empty() {
            return true;
        }
        if let Err(error) = self.database.save(self.run, &records).await {
            (self.progress, self.halted) = (before, Some(Status::Stopped(error.to_string())));
            return false;
        }
        (self.report)(&self.progress);
        true
    }

    fn count(&mut self, index: usize, id: &str, outcome: &Result<Take, Failure>) {
        self.progress.done += 1;
        let failure = match outcome {
            Ok(take) => {
                self.progress.score += take.score;
                return self.streak.clear();
            }
            Err(failure) => failure,
        };
        tracing::warn!("row {id:?} failed: {}", failure.reason);
        self.progress.failed += 1;
        let todo = self.planned.plan.todo[index];
        if !todo.failed_before && self.streak.len() < LONGEST_STREAK && !self.streak.contains(&todo.key.row) {
            self.streak.push(todo.key.row);
        }
        if self.streak.len() == LONGEST_STREAK {
            let reason = format!("{LONGEST_STREAK} utterances in a row failed; the last: {}", failure.reason);
            self.halt(Status::Stopped(reason));
        }
    }

    /// The first reason given is the one that is kept.
    pub fn halt(&mut self, reason: Status) {
        self.halted.get_or_insert(reason);
    }

    pub fn is_halted(&self) -> bool {
        self.halted.is_some()
    }

    pub fn is_complete(&self) -> bool {
        self.progress.done == self.progress.total
    }

    pub fn finish(self) -> Status {
        match self.halted {
            _ if self.is_complete() => Status::Finished,
            Some(halted) => halted,
            None => Status::Stopped("a worker thread ended early".into()),
        }
    }
}
