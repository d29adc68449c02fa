//! A job's two ends: running it, and estimating it.

use std::path::Path;
use std::sync::Arc;

use mishear_base::error::Result;
use mishear_base::threads::blocking;

use super::options::Job;
use super::planning::Planned;
use super::work::{Work, jobs_for};
use crate::engine::Capabilities;
use crate::pipeline::execute::jobs::Jobs;
use crate::pipeline::plan::estimate::Estimate;
use crate::pipeline::plan::recheck::Effort;
use crate::run::{Outcome, Status};
use crate::store::Database;

impl Job {
    /// Makes the takes that the run lacks, and retries those that failed.
    ///
    /// An error means that the work could not start, or that an update has left the run as it was. Otherwise, see
    /// [`Outcome::status`].
    pub async fn run(self, database: &Database) -> Result<Outcome> {
        self.run_until(database, std::future::pending()).await
    }

    /// As [`run`](Self::run), but when `stop` completes, saves the takes in hand and returns.
    pub async fn run_until(mut self, database: &Database, stop: impl Future<Output = ()>) -> Result<Outcome> {
        database.remove_drafts().await?;
        let lock = database.lock_run(&self.name).await?;
        let (jobs, is_update, mix_backends) = (self.jobs, self.update || self.refresh, self.mix_backends);
        let (name, report) = (self.name.clone(), std::mem::replace(&mut self.report, Box::new(|_| {})));
        #[cfg(feature = "queue")]
        let server = Self::connect(self.queue.as_deref()).await?;
        let effort = if self.queue.is_some() {
            Effort::Restore
        } else {
            Effort::Speak(Jobs::new(jobs, true, Capabilities::default()).count)
        };
        let Planned { context, earlier, lost_audio, unwanted, .. } =
            self.plan(database.path(), Some(database), effort).await?;
        if context.plan.changes.any() {
            tracing::info!("updating the run ({})", context.plan.changes);
        } else if earlier.as_ref().is_some_and(|run| run.corpus.sha256 != context.corpus.sha256) {
            tracing::info!(
                "{} has other bytes but the same rows; the run notes its new hash",
                context.corpus.path.display()
            );
        }
        let backends = match &earlier {
            _ if mix_backends => None,
            Some(run) if !context.plan.todo.is_empty() => Some(database.backends(run).await?),
            _ => Some(Vec::new()),
        };
        if let Some(run) = &earlier {
            database.unstage(run, unwanted).await?;
        }

        let context = Arc::new(context);
        let settings = earlier.as_ref().filter(|_| !is_update).map_or(&context.settings, |run| &run.settings);
        let staging = earlier.as_ref().filter(|_| context.plan.is_staged());
        let work = Work { database, name: &name, context: Arc::clone(&context), settings, staging, backends, report };
        #[cfg(not(feature = "queue"))]
        let (run, status) = work.here(jobs, stop).await?;
        #[cfg(feature = "queue")]
        let (run, status) = match server {
            Some(server) => work.on_queue(server, stop).await?,
            None => work.here(jobs, stop).await?,
        };
        let counts = database.counts(&run).await?;
        database.flagged(&run).await?.log(counts.takes - counts.misspoken, counts.score, run.settings.norm.unit());
        if is_update && earlier.is_some() && status == Status::Finished {
            let needed = blocking(move || context.stored_speech()).await?;
            drop(lock);
            database.release_speech(&run, needed).await?;
        }
        Ok(Outcome {
            run: name,
            status,
            takes: counts.takes,
            misspoken: counts.misspoken,
            failed: counts.failed,
            pending: counts.pending,
            lost_audio,
            score: counts.score,
            unit: run.settings.norm.unit(),
        })
    }

    /// The takes that are stored, and those that [`run`](Self::run) would make. It times nothing.
    pub(crate) async fn count(self, path: &Path, database: Option<&Database>) -> Result<[u64; 2]> {
        let Planned { context, .. } = self.plan(path, database, Effort::Look).await?;
        Ok([context.plan.done, context.plan.todo.len() as u64])
    }

    /// What [`run`](Self::run) would cost on the database at `path`, which need not exist. It makes no
    /// take, downloads no model and calls no service. For 50 takes or more, it times the built-in models on a few.
    ///
    /// ```
    /// use mishear::{Corpus, Job};
    ///
    /// # #[tokio::main] async fn main() -> mishear::Result<()> {
    /// let job = Job::new(Corpus::from_texts("shops", ["前面是飲料店", "右邊是銀行"])?);
    /// let estimate = job.conditions(["clean", "white:10"]).estimate("none-yet.db").await?;
    /// assert_eq!((estimate.to_make, estimate.to_synthesise), (4, 2));
    /// # Ok(()) }
    /// ```
    pub async fn estimate(self, path: impl AsRef<Path>) -> Result<Estimate> {
        let path = path.as_ref();
        let database = Database::open_if_made(path).await?;
        let (name, jobs, is_local) = (self.name.clone(), self.jobs, self.queue.is_none());
        let planned = self.plan(path, database.as_ref(), Effort::Look).await;
        if let Some(database) = database {
            database.close().await;
        }
        let Planned { context, needs_update, .. } = planned?;
        blocking(move || Estimate::of(name, &context, jobs_for(&context, jobs).count, is_local, needs_update)).await
    }
}
