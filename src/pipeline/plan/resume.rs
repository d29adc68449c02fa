//! Sets a plan against the run that is stored: what is left to make, and what needs an update.

use super::context::RunContext;
use super::recheck::{self, Effort, Verdict};
use super::settings;
use super::upgrade::Upgrade;
use crate::report::counted;
use crate::store::{Database, Run};
use crate::util::error::{Error, Result};
use crate::util::threads::blocking;

impl RunContext {
    /// Takes out of the plan what the run has, and notes how the run differs.
    pub async fn subtract(&mut self, database: &Database, run: &Run) -> Result<()> {
        for voice in settings::omit_unrecorded_files(&run.settings, &mut self.settings) {
            tracing::warn!(
                "the run {:?} did not record the files of the voice {voice:?}; if they have changed, start another run with `Job::name`",
                run.name
            );
        }
        self.upgrade = Upgrade::of(run, &self.settings)?;
        self.plan.subtract(database, run, &self.corpus, &self.sweep).await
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
        Some(Error::Conflict(format!("{cause} with `Job::update`, or start another run with `Job::name`")))
    }

    /// Leaves every stored take as it is. Returns the number whose lost audio could not be put back.
    pub async fn keep(mut self, database: &Database, run: &Run, effort: Effort) -> Result<(Self, u64)> {
        if self.upgrade.any() {
            // Retrying a failure would mix two versions.
            self.plan.todo.clear();
            tracing::info!(
                "the run {:?} is finished, and stays as it is. Its engines have changed since:{}\n`Job::update` makes again the takes that this changes, and retries failures",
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

    /// Plans to make again each stored take whose audio would now be other, or be heard otherwise.
    /// Returns the number of takes whose audio stays lost. Refuses to delete one that it could not replace.
    pub async fn update(mut self, database: &Database, run: &Run, effort: Effort) -> Result<(Self, u64)> {
        let doubtful = recheck::find(&self, database, run, true).await?;
        let refuse = |cause: String| Err(Error::Conflict(format!("the run is left as it was, because {cause}")));
        blocking(move || {
            let (mut stale, mut lost) = (Vec::new(), 0);
            for (take, verdict) in doubtful.iter().zip(recheck::settle(&self, &doubtful, effort)?) {
                match verdict {
                    Verdict::Same if !self.upgrade.changes_hearing() => {}
                    Verdict::Same | Verdict::Other => stale.push(take.key),
                    Verdict::Unavailable(_) if !take.is_outdated => lost += 1,
                    Verdict::Unavailable(reason) => {
                        return refuse(self.corpus.about(take.key.row as usize, " cannot be made again:", &reason));
                    }
                }
            }
            let outside =
                stale.iter().filter(|key| !self.plan.scope.holds(self.corpus.position(key.row as usize))).count();
            if outside > 0 {
                let takes = counted(outside, "take");
                return refuse(format!(
                    "`Job::limit` or `Job::shard` leaves out {takes} that the update must make again"
                ));
            } else if let Effort::Speak(_) = effort
                && let Some(reason) = recheck::broken_voice(&self, &stale)?
            {
                return refuse(format!("a voice cannot speak: {reason}"));
            } else if effort != Effort::Look && (self.upgrade.any() || !stale.is_empty()) {
                let (stale, kept) = (counted(stale.len(), "take"), self.plan.done - stale.len() as u64);
                tracing::info!("updating the run: {stale} to make again, {kept} unchanged{}", self.upgrade);
            }
            self.plan.discard(stale);
            Ok((self, lost))
        })
        .await
    }
}
