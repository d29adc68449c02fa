//! The order in which a job checks, loads, stores and works.

use std::path::Path;
use std::sync::Arc;

use super::options::Job;
use crate::mandarin::G2p;
use crate::pipeline::execute::acoustics::Acoustics;
use crate::pipeline::execute::clock::Clock;
use crate::pipeline::execute::jobs;
use crate::pipeline::execute::stages::Stages;
use crate::pipeline::execute::task::Key;
use crate::pipeline::local;
use crate::pipeline::plan::context::RunContext;
use crate::pipeline::plan::estimate::Estimate;
use crate::pipeline::plan::recheck::Effort;
use crate::pipeline::plan::settings;
use crate::pipeline::plan::sweep::Sweep;
use crate::pipeline::plan::todo::Plan;
use crate::pipeline::plan::upgrade::Upgrade;
use crate::pipeline::writer::{Report, Writer};
use crate::queue::{Coordinator, Server};
use crate::report::counted;
use crate::run::{Outcome, RunSettings, Status, backend};
use crate::score::Norm;
use crate::store::audio::AudioStore;
use crate::store::{Database, NewUtterance, Revision, Run};
use crate::tts::{SpeechDevice, Voice};
use crate::util::error::{Error, Result};
use crate::util::threads::blocking;

/// A job between its plan and its work.
struct Start<'a> {
    database: &'a Database,
    name: &'a str,
    context: Arc<RunContext>,
    /// What the run is to record. Without an update, an earlier run keeps its own.
    settings: &'a RunSettings,
    /// Those that new takes must share: the run's earlier ones. `None` if they may be mixed.
    backends: Option<Vec<String>>,
    report: Box<Report>,
}

impl Job {
    /// Makes the takes that the run lacks, and retries those that failed.
    ///
    /// An error means that the work could not start. Once it has, see [`Outcome::status`].
    pub async fn run(self, database: &Database) -> Result<Outcome> {
        self.run_until(database, std::future::pending()).await
    }

    /// As [`run`](Self::run), but when `stop` completes, saves the takes in hand and returns.
    pub async fn run_until(mut self, database: &Database, stop: impl Future<Output = ()>) -> Result<Outcome> {
        database.remove_drafts().await?;
        let lock = database.lock_run(&self.name).await?;
        let Self { jobs, update, mix_backends, .. } = self;
        let (name, report) = (self.name.clone(), std::mem::replace(&mut self.report, Box::new(|_| {})));
        let server = match &self.queue {
            Some(url) => Some(Server::connect(url).await?),
            None => None,
        };
        let (context, earlier) = self.plan(database.path(), Some(database)).await?;
        let effort = if server.is_some() { Effort::Restore } else { Effort::Speak(jobs::count(jobs)) };
        let (context, lost_audio) = match &earlier {
            Some(run) if update => context.update(database, run, effort).await?,
            Some(run) if let Some(refusal) = context.needs_update(run) => return Err(refusal),
            Some(run) => context.keep(database, run, effort).await?,
            None => (context, 0),
        };
        if context.plan.changes.any() {
            tracing::info!("updating the run ({})", context.plan.changes);
        }
        let backends = match &earlier {
            _ if mix_backends => None,
            Some(run) if !context.plan.todo.is_empty() => Some(database.backends(run).await?),
            _ => Some(Vec::new()),
        };

        let context = Arc::new(context);
        let settings = earlier.as_ref().filter(|_| !update).map_or(&context.settings, |run| &run.settings);
        let start = Start { database, name: &name, context: Arc::clone(&context), settings, backends, report };
        let (run, status) = match server {
            Some(server) => start.on_queue(server, stop).await?,
            None => start.here(jobs, stop).await?,
        };
        let counts = database.counts(&run).await?;
        database.flagged(&run).await?.log(counts.takes, counts.score);
        if update && earlier.is_some() && status == Status::Finished {
            let needed = blocking(move || context.stored_speech()).await?;
            drop(lock);
            database.release_speech(&run, needed).await?;
        }
        Ok(Outcome {
            run: name,
            status,
            takes: counts.takes,
            failed: counts.failed,
            pending: counts.pending,
            lost_audio,
            score: counts.score,
        })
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
        let database = if path.exists() { Some(Database::open(path).await?) } else { None };
        let (name, jobs, update, is_local) = (self.name.clone(), self.jobs, self.update, self.queue.is_none());
        let work = async {
            let (context, earlier) = self.plan(path, database.as_ref()).await?;
            let Some((database, run)) = database.as_ref().zip(earlier) else { return Ok((context, false)) };
            match context.needs_update(&run).is_some() {
                false if !update => Ok((context.keep(database, &run, Effort::Look).await?.0, false)),
                needs_update => Ok((context.update(database, &run, Effort::Look).await?.0, needs_update)),
            }
        };
        let context: Result<_> = work.await;
        if let Some(database) = database {
            database.close().await;
        }
        let (context, needs_update) = context?;
        blocking(move || Estimate::of(name, &context, jobs_for(&context, jobs), is_local, needs_update)).await
    }

    async fn plan(self, path: &Path, database: Option<&Database>) -> Result<(RunContext, Option<Run>)> {
        let (name, scope, audio_store) = (self.name.clone(), self.scope, Database::audio_store_beside(path));
        if scope.shard >= scope.shards {
            return Err(Error::Input(format!(
                "there is no shard {} of {}: shards count from 0",
                scope.shard, scope.shards
            )));
        }
        let audio_store = if self.keep_audio { audio_store } else { audio_store.without_keeping() };
        let earlier = match database {
            Some(database) => database.find_run(&name).await?,
            None => None,
        };
        if earlier.as_ref().is_some_and(Run::is_simulated) {
            return Err(Error::Conflict(format!("the run {name:?} is simulated; start another run with `Job::name`")));
        }
        let norm = settings::norm(self.norm, earlier.as_ref())?;
        let recorded = earlier.as_ref().map(|run| run.settings.clone());
        let mut context = blocking(move || self.plan_afresh(audio_store, norm, recorded)).await?;
        if let Some((database, run)) = database.zip(earlier.as_ref()) {
            context.subtract(database, run).await?;
        }
        Ok((context, earlier))
    }

    /// In the order of their names, with the built-in ones on their device.
    fn placed_voices(&self, recorded: Option<&RunSettings>) -> Result<Vec<Voice>> {
        let mut voices =
            self.voices.clone().map_or_else(|| Voice::find(Voice::DEFAULT).map(|voice| vec![voice]), Ok)?;
        voices.sort_by(|a, b| a.name.cmp(&b.name));
        // What this machine has says nothing of the workers' machines.
        let is_left_to_workers = self.queue.is_some() && recorded.is_none() && self.speech.device == SpeechDevice::Auto;
        if is_left_to_workers || !voices.iter().any(Voice::is_built_in) {
            return Ok(voices);
        }
        let runtime = self.speech.runtime(recorded.map(|settings| &settings.voices));
        if self.queue.is_none() && self.speech.device != SpeechDevice::Auto {
            // Before any download.
            runtime.check()?;
        }
        Ok(voices.into_iter().map(|voice| voice.on_runtime(&runtime)).collect())
    }

    /// Reads the files that the options name, and plans as if nothing were stored.
    fn plan_afresh(self, audio_store: AudioStore, norm: Norm, recorded: Option<RunSettings>) -> Result<RunContext> {
        let voices = self.placed_voices(recorded.as_ref())?;
        let Self { corpus, asr, accent, lexicon, reuse_clauses, acoustics, draw_one, seed, scope, .. } = self;
        let (g2p, acoustics) = (G2p::new(accent, lexicon.as_deref())?, Acoustics::new(&acoustics)?);
        let conditions = acoustics.conditions.iter().map(|condition| condition.name.clone()).collect();
        let sweep =
            Sweep { voices: voices.iter().map(|voice| voice.name.clone()).collect(), conditions, draw_one, seed };
        let stages = Arc::new(Stages { voices, acoustics, asr, norm, clock: Clock::default() });
        let whole_sentences = recorded.is_none_or(|recorded| recorded.whole_sentences);
        let settings = RunSettings { whole_sentences, ..settings::of(&stages, &g2p, reuse_clauses, &sweep)? };
        let plan = Plan::new(&corpus, &sweep, scope)?;
        if corpus.layout.leave.is_some() {
            tracing::info!("left as written: {}", counted(plan.left, "text"));
        }
        Ok(RunContext {
            corpus,
            plan,
            sweep,
            g2p,
            settings,
            upgrade: Upgrade::default(),
            stages,
            audio_store: audio_store.into(),
            warned: Default::default(),
        })
    }
}

impl Start<'_> {
    async fn here(mut self, jobs: Option<usize>, stop: impl Future<Output = ()>) -> Result<(Run, Status)> {
        let (name, context) = (self.name, Arc::clone(&self.context));
        if context.plan.todo.is_empty() {
            return Ok((self.store().await?, Status::Finished));
        }
        // Models first: a run that cannot start leaves the database as it was.
        let load = move || {
            std::thread::scope(|scope| {
                if context.stages.voices.iter().any(Voice::is_built_in) {
                    // A thread that cannot be started only costs time.
                    drop(std::thread::Builder::new().spawn_scoped(scope, || context.warm_up()));
                }
                context.stages.load(&context.voices_needed()?, &*context.audio_store, jobs::count(jobs))
            })
        };
        let backend = blocking(load).await?;
        self.require_backend(&backend)?;
        let (run, context) = (self.store().await?, &self.context);
        self.database.note_build(&run, &context.plan.scope.noted_in(context.stages.build(&backend))).await?;

        let (total, done, jobs) = (context.plan.todo.len(), context.plan.done, jobs_for(context, jobs));
        let speaking = context.stages.voices.iter().find_map(|voice| voice.tts.compute_backend());
        let speaking = speaking.map(|backend| format!("speaking on {backend}, ")).unwrap_or_default();
        tracing::info!(
            "run {name:?}: {total} to make, {done} stored; {jobs} at a time, {speaking}recognising on {backend}"
        );
        let mut writer = Writer::new(self.database, &run, context, &mut *self.report).await?;
        local::work(context, backend, jobs, &mut writer, stop).await?;
        tracing::info!("time, summed over the workers: {}", context.stages.clock.times());
        let status = writer.finish();
        Ok((run, status))
    }

    async fn on_queue(mut self, server: Server, stop: impl Future<Output = ()>) -> Result<(Run, Status)> {
        self.backends.iter().flatten().try_for_each(|backend| self.require_backend(backend))?;
        let run = self.store().await?;
        let mut writer = Writer::new(self.database, &run, &self.context, &mut *self.report).await?;
        let (name, total, done) = (self.name, self.context.plan.todo.len(), self.context.plan.done);
        if total > 0 {
            tracing::info!("run {name:?}: {total} to make, {done} stored; the workers on {server} make them");
        }
        // Even with nothing to make, for a coordinator that was killed before it could drop its queues.
        Coordinator::new(server, &self.context, self.backends, &mut writer).await?.work(stop).await;
        let status = writer.finish();
        Ok((run, status))
    }

    fn require_backend(&self, backend: &str) -> Result<()> {
        backend::conflict(self.backends.iter().flatten(), backend).map_or(Ok(()), |cause| {
            let name = self.name;
            Err(Error::Conflict(format!(
                "the run {name:?} {cause}; choose the same with `Whisper::device`, or pass `Job::mix_backends`"
            )))
        })
    }

    async fn store(&mut self) -> Result<Run> {
        let RunContext { corpus, plan, sweep, .. } = &*self.context;
        // A row that cannot be fetched ends the list. The run then differs from its corpus until it is updated.
        let mut outcome = Ok(());
        let new = |row: usize| {
            let utterance = corpus.utterance(row).map_err(|error| outcome = Err(error)).ok()?;
            let drawn = (sweep.draw_one && !utterance.is_left).then(|| sweep.names(sweep.variants(&utterance)[0]));
            Some(NewUtterance { utterance, recording_sha256: plan.recordings.get(&row).cloned(), drawn })
        };
        let put: Box<dyn Iterator<Item = _> + Send> =
            Box::new((0..plan.put.len()).filter(|&row| plan.put[row]).map_while(new));
        let (name, voices) = (self.name, sweep.voices.iter().map(String::as_str).collect());
        let take = |key: &Key| {
            let ((id, part), (voice, condition)) = (corpus.name(key.row as usize), sweep.names(key.variant));
            [id.into(), part.into(), voice.unwrap_or_default(), condition]
        };
        let (settings, drop, discard) = (self.settings, &plan.drop, plan.stale.iter().map(take).collect());
        let run =
            self.database.revise(Revision { name, settings, voices, corpus: corpus.into(), drop, discard, put }).await;
        outcome.and(run)
    }
}

fn jobs_for(context: &RunContext, asked: Option<usize>) -> usize {
    jobs::count(asked).min(context.plan.todo.len()).max(1)
}
