//! Sets a plan against the run that is stored: what is left to make, and what needs an update.

use std::collections::BTreeSet;

use mishear_base::Remedy;
use mishear_base::Remedy::{JobLimit, JobName, JobShard, JobUpdate};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::threads::blocking;
use mishear_report::counted;

use super::context::{RunContext, check};
use super::recheck::{self, Effort, Verdict};
use super::upgrade::Upgrade;
use crate::pipeline::execute::task::Key;
use crate::pipeline::losses::{Asked, Successor, left_as_it_was, no_successor};
use crate::pipeline::reading::Rereading;
use crate::store::{Database, Run};

pub const NAMING: Remedy = JobName;

impl RunContext {
    /// Takes out of the plan what the run has, and notes how the run differs. Refuses what no update could take in.
    pub async fn subtract(&mut self, database: &Database, run: &Run, asked: Asked) -> Result<()> {
        self.upgrade = Upgrade::of(run, &self.settings, &self.stages)?;
        self.plan.subtract(database, run, &self.corpus, &self.sweep).await?;
        self.plan.losses.require_same_corpus(run, &self.corpus, database.path(), asked)?;
        self.plan.changes.rereading = Rereading::of(run, &self.corpus.layout, NAMING)?;
        Ok(())
    }

    /// Why the run cannot go on as it is, if it cannot.
    pub fn needs_update(&self, run: &Run) -> Option<Error> {
        let (name, changes, upgrade) = (&run.name, &self.plan.changes, &self.upgrade);
        let is_unfinished = self.plan.todo.iter().any(|todo| !todo.failed_before);
        let cause = if changes.any() {
            let too = if upgrade.any() { format!(", and so do its engines:{upgrade}\n") } else { "; ".into() };
            format!(
                "{} differs from the corpus of the run {name:?} ({changes}){too}take it in",
                self.corpus.path.display()
            )
        } else if upgrade.has_edits() || upgrade.any() && is_unfinished {
            format!(
                "the engines have changed since the run {name:?} was begun:{upgrade}\nMake again only the takes that this changes"
            )
        } else {
            return None;
        };
        Some(Error::Conflict(message!("{cause} with {JobUpdate}, or start another run with {JobName}")))
    }

    /// Leaves every stored take as it is. Returns the number whose lost audio could not be put back.
    pub async fn keep(mut self, database: &Database, run: &Run, effort: Effort) -> Result<(Self, u64)> {
        if self.upgrade.any() {
            // Retrying a failure would mix two versions.
            self.plan.todo.clear();
            tracing::info!(
                "the run {:?} is finished, and stays as it is. Its engines have changed since:{}\n{JobUpdate} makes again the takes that this changes, and retries failures",
                run.name,
                self.upgrade
            );
        }
        let lost = recheck::find(&self, database, run, false).await?;
        let (left, context) = blocking(move || Ok((recheck::settle(&self, &lost, effort), self))).await?;
        let left = match left {
            Ok(verdicts) => verdicts.iter().filter(|verdict| !matches!(verdict, Verdict::Same)).count(),
            Err(error) => {
                tracing::warn!("{error}");
                recheck::find(&context, database, run, false).await?.len()
            }
        };
        Ok((context, left as u64))
    }

    /// Plans to make again each stored take whose audio would now be other, or be heard otherwise; with `refresh`, every
    /// one. Returns the number of takes whose audio stays lost. Refuses at once what it can tell would lose a take.
    pub async fn update(
        mut self,
        database: &Database,
        run: &Run,
        effort: Effort,
        refresh: bool,
    ) -> Result<(Self, u64)> {
        let (mut stale, doubtful) = match refresh {
            true => (recheck::every_take(&self, database, run).await?, Vec::new()),
            false => (Vec::new(), recheck::find(&self, database, run, true).await?),
        };
        let run = run.clone();
        blocking(move || {
            let (mut successors, mut lost) = (self.successors_of_rows(&run)?, 0);
            for (take, verdict) in doubtful.iter().zip(recheck::settle(&self, &doubtful, effort)?) {
                match verdict {
                    Verdict::Same if !self.upgrade.changes_hearing() => {}
                    Verdict::Same | Verdict::Other => stale.push(take.key),
                    Verdict::Unavailable(_) if !take.is_outdated => lost += 1,
                    Verdict::Unavailable(reason) => {
                        return Err(no_successor(&self.corpus, take.key.row as usize, &reason));
                    }
                }
            }
            successors.extend(&stale);
            self.require_makeable(&successors)?;
            if effort != Effort::Look && (self.upgrade.any() || !stale.is_empty()) {
                let (stale, kept) = (counted(stale.len(), "take"), self.plan.done - stale.len() as u64);
                tracing::info!("updating the run: {stale} to make again, {kept} unchanged{}", self.upgrade);
            }
            self.plan.replace(stale, successors);
            Ok((self, lost))
        })
        .await
    }

    /// The takes that are to stand for those of edited rows. Refuses to take a row for gone that may not be.
    fn successors_of_rows(&self, run: &Run) -> Result<BTreeSet<Key>> {
        let Self { corpus, plan, sweep, .. } = self;
        let fault = |row| self.fault(row).map(|fault| fault.map(|fault| (row, fault))).transpose();
        let faults = (0..plan.put.len()).filter_map(fault);
        plan.losses.require_rows_gone(run, corpus, &plan.changes.rereading, faults, NAMING)?;
        let mut keys = BTreeSet::new();
        for Successor { index, excused, is_certain } in plan.losses.successors(corpus)? {
            if is_certain || plan.scope.holds(corpus.position(index)) {
                let excused = Vec::from_iter(excused.iter().map(|[voice, condition]| sweep.find(voice, condition)));
                let variants = sweep.variants(&corpus.utterance(index)?).into_iter();
                let required = variants.filter(|&variant| !excused.contains(&Some(variant)));
                keys.extend(required.map(|variant| Key { row: index as u32, variant }));
            }
        }
        Ok(keys)
    }

    fn require_makeable(&self, takes: &BTreeSet<Key>) -> Result<()> {
        let outside = takes.iter().filter(|key| !self.plan.scope.holds(self.corpus.position(key.row as usize))).count();
        if outside > 0 {
            let takes = counted(outside, "take");
            return Err(left_as_it_was(&message!("{JobLimit} or {JobShard} leaves out {takes} to make again")));
        }
        for row in BTreeSet::from_iter(takes.iter().map(|key| key.row as usize)) {
            self.fault(row)?.map_or(Ok(()), |fault| Err(no_successor(&self.corpus, row, &fault)))?;
        }
        Ok(())
    }

    /// Why the utterance at this index cannot be read, or its recording cannot.
    fn fault(&self, row: usize) -> Result<Option<String>> {
        let utterance = self.corpus.utterance(row)?;
        Ok(match check(&utterance) {
            _ if utterance.is_left => None,
            Err(cause) => Some(cause.to_string()),
            Ok(()) if self.plan.lacks_recording.contains(&row) => {
                Some(format!("the recording {} is missing", utterance.recording.unwrap_or_default()))
            }
            Ok(()) => None,
        })
    }
}
