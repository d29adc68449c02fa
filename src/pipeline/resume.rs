//! Sets a plan against the run that is stored: what is left to make, and what needs `--update`.

use super::planned::Planned;
use super::recheck::{self, Effort};
use super::upgrade::Upgrade;
use crate::error::{Error, Result};
use crate::report::counted;
use crate::store::{Database, Run};
use crate::threads::blocking;

impl Planned {
    /// Takes out of the plan what the run has, and notes how the run differs.
    pub async fn subtract(&mut self, database: &Database, run: &Run) -> Result<()> {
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
        Some(Error::Conflict(format!("{cause} with --update, or start another run with --name")))
    }

    /// Leaves every stored take as it is. Returns the number whose lost audio could not be put back.
    pub async fn keep(mut self, database: &Database, run: &Run, effort: Effort) -> Result<(Self, u64)> {
        if self.upgrade.any() {
            // Retrying a failure would mix two versions.
            self.plan.todo.clear();
            tracing::info!(
                "the run {:?} is finished, and stays as it is. Its engines have changed since:{}\n--update makes again the takes that this changes, and retries failures",
                run.name,
                self.upgrade
            );
        }
        let lost = recheck::find(&self, database, run, false).await?;
        let (left, planned) = blocking(move || Ok((recheck::settle(&self, lost, effort), self))).await?;
        let left = match left {
            Ok(left) => left.len(),
            Err(error) => {
                tracing::warn!("{error}");
                recheck::find(&planned, database, run, false).await?.len()
            }
        };
        Ok((planned, left as u64))
    }

    /// Plans to make again each stored take whose audio would now be other, or be heard otherwise.
    pub async fn update(mut self, database: &Database, run: &Run, effort: Effort) -> Result<Self> {
        let doubtful = recheck::find(&self, database, run, true).await?;
        blocking(move || {
            let stale = match self.upgrade.changes_hearing() {
                true => doubtful,
                false => recheck::settle(&self, doubtful, effort)?,
            };
            if effort != Effort::Look && (self.upgrade.any() || !stale.is_empty()) {
                let (stale, kept) = (counted(stale.len(), "take"), self.plan.done - stale.len() as u64);
                tracing::info!("updating the run: {stale} to make again, {kept} unchanged{}", self.upgrade);
            }
            self.plan.discard(stale.into_iter().map(|take| take.key).collect(), &self.corpus);
            Ok(self)
        })
        .await
    }
}
