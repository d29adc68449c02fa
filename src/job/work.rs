//! The order in which a planned job loads, stores and works.

use std::sync::Arc;

use mishear_base::Remedy::{JobMixBackends, WhisperDevice};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::threads::blocking;

use crate::pipeline::execute::jobs::Jobs;
use crate::pipeline::execute::task::Key;
use crate::pipeline::local;
use crate::pipeline::plan::context::RunContext;
use crate::pipeline::writer::{Report, Writer};
use crate::run::{RunSettings, Status, backend};
use crate::store::{CorpusFile, Database, NewUtterance, Revision, Run};

pub struct Work<'a> {
    pub database: &'a Database,
    pub name: &'a str,
    pub context: Arc<RunContext>,
    /// What the run is to record. Without an update, an earlier run keeps its own.
    pub settings: &'a RunSettings,
    /// The stored run, if it is to stay as it is until the work is done.
    pub staging: Option<&'a Run>,
    /// Those that new takes must share: the run's earlier ones. `None` if they may be mixed.
    pub backends: Option<Vec<String>>,
    pub report: Box<Report>,
}

impl Work<'_> {
    pub async fn here(mut self, jobs: Option<usize>, stop: impl Future<Output = ()>) -> Result<(Run, Status)> {
        let (name, context) = (self.name, Arc::clone(&self.context));
        if context.plan.todo.is_empty() {
            return Ok((self.store().await?, Status::Finished));
        }
        // Before the models have taken their memory.
        let jobs = jobs_for(&context, jobs);
        // Models first: a run that cannot start leaves the database as it was.
        let load = move || {
            std::thread::scope(|scope| {
                if context.stages.voices.iter().any(|voice| voice.capabilities().warms_up) {
                    // A thread that cannot be started only costs time.
                    drop(std::thread::Builder::new().spawn_scoped(scope, || context.warm_up()));
                }
                context.stages.load(&context.voices_needed()?, &*context.audio_store, jobs.count)
            })
        };
        let backend = blocking(load).await?;
        self.require_backend(&backend)?;
        let (run, context) = (self.begin().await?, &self.context);
        self.database.note_build(&run, &context.plan.scope.noted_in(context.stages.build(&backend))).await?;

        let (total, done, count) = (context.plan.todo.len(), context.plan.done, jobs.count);
        let speaking = context.stages.voices.iter().find_map(|voice| voice.tts.compute_backend());
        let speaking = speaking.map(|backend| format!("speaking on {backend}, ")).unwrap_or_default();
        tracing::info!(
            "run {name:?}: {total} to make, {done} stored; {count} at a time, {speaking}recognising on {backend}"
        );
        let mut writer = Writer::new(self.database, &run, context, &mut *self.report).await?;
        local::work(context, backend, jobs, &mut writer, stop).await?;
        tracing::info!("time, summed over the workers: {}", context.stages.clock.times());
        let status = writer.finish().await?;
        self.end(run, status).await
    }

    pub fn require_backend(&self, backend: &str) -> Result<()> {
        backend::conflict(self.backends.iter().flatten(), backend).map_or(Ok(()), |cause| {
            let name = self.name;
            Err(Error::Conflict(message!(
                "the run {name:?} {cause}; choose the same with {WhisperDevice}, or pass {JobMixBackends}"
            )))
        })
    }

    pub async fn begin(&mut self) -> Result<Run> {
        match self.staging {
            Some(run) => Ok(run.clone()),
            None => self.store().await,
        }
    }

    pub async fn end(&mut self, run: Run, status: Status) -> Result<(Run, Status)> {
        match self.staging {
            Some(_) if status == Status::Finished => return Ok((self.store().await?, status)),
            Some(_) => tracing::info!("the run stays as it was until its update ends; what that has made is kept"),
            None => {}
        }
        Ok((run, status))
    }

    async fn store(&mut self) -> Result<Run> {
        let RunContext { corpus, plan, sweep, voice_keys, .. } = &*self.context;
        let new = |row: usize| {
            let utterance = corpus.utterance(row)?;
            let drawn = sweep.drawn(&utterance);
            Ok(NewUtterance { utterance, recording_sha256: plan.recordings.get(&row).cloned(), drawn })
        };
        let put: Box<dyn Iterator<Item = _> + Send> =
            Box::new((0..plan.put.len()).filter(|&row| plan.put[row]).map(new));
        let take = |key: &Key| {
            let ((id, part), (voice, condition)) = (corpus.name(key.row as usize), sweep.names(key.variant));
            [id.into(), part.into(), voice.unwrap_or_default(), condition]
        };
        let revision = Revision {
            name: self.name,
            settings: self.settings,
            voices: sweep.voices.iter().zip(voice_keys).map(|(name, voice_key)| (&**name, &*voice_key.tag)).collect(),
            corpus: CorpusFile::new(corpus, self.database.path()),
            drop: &plan.drop,
            discard: plan.stale.iter().map(take).collect(),
            put,
            adopts_staged: plan.is_staged(),
        };
        self.database.revise(revision).await
    }
}

pub fn jobs_for(context: &RunContext, asked: Option<usize>) -> Jobs {
    let todo = &context.plan.todo;
    context.stages.jobs(asked, todo.iter().any(|todo| todo.key.variant.voice.is_some())).for_takes(todo.len())
}
