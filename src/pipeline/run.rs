//! The order in which a job checks, loads, stores and works.

use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::acoustics::Acoustics;
use super::estimate::Estimate;
use super::plan::{Plan, Stored};
use super::pool::Pool;
use super::stages::Stages;
use super::sweep::Sweep;
use super::{Job, Outcome, Progress, Status, settings};
use crate::audio::Shelf;
use crate::error::{Error, Result};
use crate::mandarin::Reader;
use crate::store::{Database, NewUtterance, Revision, Run};
use crate::threads::blocking;
use crate::tts::Voice;

impl Job {
    /// Makes the takes that the run lacks, and retries those that failed.
    ///
    /// An error means that the work could not start. Once it has, see [`Outcome::status`].
    pub async fn run(self, database: &Database) -> Result<Outcome> {
        self.run_until(database, std::future::pending()).await
    }

    /// As [`run`](Self::run), but when `stop` completes, saves the takes in hand and returns.
    pub async fn run_until(mut self, database: &Database, stop: impl Future<Output = ()>) -> Result<Outcome> {
        let _lock = database.lock_run(&self.name)?;
        let (name, jobs, update, mix_backends) = (self.name.clone(), self.jobs, self.update, self.mix_backends);
        let shards = self.scope.shards;
        let mut report = std::mem::replace(&mut self.report, Box::new(|_| {}));
        let (stages, earlier) = self.plan(database.path(), Some(database)).await?;
        let changes = &stages.plan.changes;
        if changes.any() && !update {
            return Err(Error::Conflict(format!(
                "{} differs from the corpus of the run {name:?} ({changes}); take it in with --update, or start another run with --name",
                stages.corpus.path.display()
            )));
        } else if changes.any() {
            tracing::info!("updating the run ({changes})");
        }

        // Models first: a run that cannot start leaves the database as it was.
        let backend = if stages.plan.todo.is_empty() { None } else { Some(load(&stages).await?) };
        if let (Some(run), Some(backend), false) = (&earlier, &backend, mix_backends) {
            require_same_backend(database, run, backend).await?;
        }
        let run = store(database, &name, &stages).await?;

        let mut status = Status::Finished;
        if let Some(backend) = backend {
            let mut build =
                json!({ "mishear": env!("CARGO_PKG_VERSION"), "backend": backend, "asr": stages.asr.notes() });
            if shards > 1 {
                build["shards"] = shards.into();
            }
            database.note_build(&run, &build).await?;
            let (total, done) = (stages.plan.todo.len(), stages.plan.done);
            let jobs = workers(jobs, total);
            tracing::info!("run {name:?}: {total} to make, {done} stored; {jobs} at a time, recognising on {backend}");
            let progress =
                Progress { total: total as u64, done: 0, failed: 0, score: database.counts(&run).await?.score };
            status = Pool::start(Arc::clone(&stages), backend, jobs)?
                .write((database, &run), progress, &mut report, stop)
                .await;
            tracing::info!("time, summed over the workers: {}", stages.clock.times());
        }
        let counts = database.counts(&run).await?;
        Ok(Outcome {
            run: name,
            status,
            takes: counts.takes,
            failed: counts.failed,
            pending: counts.pending,
            score: counts.score,
        })
    }

    /// What [`run`](Self::run) would cost on the database at `path`. Loads no model and stores nothing.
    pub(crate) async fn estimate(self, path: &Path) -> Result<Estimate> {
        let database = if path.exists() { Some(Database::open(path).await?) } else { None };
        let (name, jobs) = (self.name.clone(), self.jobs);
        let planned = self.plan(path, database.as_ref()).await;
        if let Some(database) = database {
            database.close().await;
        }
        let stages = planned?.0;
        blocking(move || Estimate::of(name, &stages, workers(jobs, stages.plan.todo.len()))).await
    }

    async fn plan(self, path: &Path, database: Option<&Database>) -> Result<(Arc<Stages>, Option<Run>)> {
        let (name, scope, shelf) = (self.name.clone(), self.scope, Database::shelf_beside(path));
        if scope.shard >= scope.shards {
            return Err(Error::Input(format!(
                "there is no shard {} of {}: shards count from 0",
                scope.shard, scope.shards
            )));
        }
        let shelf = if self.keep_audio { shelf } else { shelf.without_keeping() };
        let mut stages = blocking(move || self.into_stages(shelf)).await?;
        let earlier = match database {
            Some(database) => database.find_run(&name).await?,
            None => None,
        };
        earlier.iter().try_for_each(|run| settings::require_same(run, &stages.settings))?;
        let stored = Stored::read(database.zip(earlier.as_ref()), &stages.sweep).await?;
        let stages = blocking(move || {
            stages.plan = Plan::new(&stages.corpus, stored, &stages.sweep, scope);
            Ok(stages)
        });
        Ok((Arc::new(stages.await?), earlier))
    }

    /// Reads the files that the options name. The plan is left empty.
    fn into_stages(self, shelf: Shelf) -> Result<Stages> {
        let Self { corpus, voices, asr, accent, lexicon, reuse_clauses, acoustics, draw_one, seed, .. } = self;
        let mut voices = voices.map_or_else(|| Voice::find(Voice::DEFAULT).map(|voice| vec![voice]), Ok)?;
        voices.sort_by(|a, b| a.name.cmp(&b.name));
        let (reader, acoustics) = (Reader::new(accent, lexicon.as_deref())?, Acoustics::new(&acoustics)?);
        let conditions = acoustics.conditions.iter().map(|condition| condition.name.clone()).collect();
        let sweep =
            Sweep { voices: voices.iter().map(|voice| voice.name.clone()).collect(), conditions, draw_one, seed };
        let settings = settings::of(&voices, &*asr, &reader, reuse_clauses, &sweep, &acoustics)?;
        let (plan, clock, warned) = Default::default();
        Ok(Stages { corpus, plan, sweep, voices, acoustics, asr, reader, settings, shelf, clock, warned })
    }
}

/// Loads the engines that the plan needs, and returns the recogniser's backend.
async fn load(stages: &Arc<Stages>) -> Result<String> {
    let stages = Arc::clone(stages);
    blocking(move || {
        stages.clock.time(
            |times| &mut times.loading,
            || {
                let backend = stages.asr.load()?;
                stages.voices_needed()?.iter().try_for_each(|voice| voice.tts.load())?;
                stages.acoustics.talk(&stages.shelf).map(|_| backend)
            },
        )
    })
    .await
}

async fn require_same_backend(database: &Database, run: &Run, backend: &str) -> Result<()> {
    match database.backends(run).await?.into_iter().find(|earlier| earlier != backend) {
        Some(earlier) => Err(Error::Conflict(format!(
            "the run {:?} has takes made on {earlier}, and {backend} may transcribe differently; choose the same with --device, or pass --mix-backends",
            run.name
        ))),
        None => Ok(()),
    }
}

async fn store(database: &Database, name: &str, stages: &Stages) -> Result<Run> {
    let Stages { corpus, plan, sweep, voices, settings, .. } = stages;
    let new = |row: &usize| {
        let utterance = corpus.utterance(*row);
        let drawn = sweep.draw_one.then(|| sweep.names(sweep.variants(&utterance)[0]));
        NewUtterance { utterance, recording_sha256: plan.recordings.get(row).cloned(), drawn }
    };
    let put: Box<dyn Iterator<Item = _> + Send> = Box::new(plan.put.iter().map(new));
    let voices = voices.iter().map(|voice| voice.name.as_str()).collect();
    database.revise(Revision { name, settings, voices, corpus: corpus.into(), drop: &plan.drop, put }).await
}

/// The number of takes to work on at once.
fn workers(asked: Option<usize>, takes: usize) -> usize {
    /// A little more than one more worker costs with the built-in models.
    const KIB_EACH: usize = 800 * 1024;
    let by_memory = || {
        let info = std::fs::read_to_string("/proc/meminfo").ok()?;
        let kib: usize = info
            .lines()
            .find_map(|line| line.strip_prefix("MemAvailable:"))?
            .split_whitespace()
            .next()?
            .parse()
            .ok()?;
        Some(kib / KIB_EACH)
    };
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    asked.unwrap_or_else(|| cores.min(by_memory().unwrap_or(cores))).min(takes).max(1)
}
