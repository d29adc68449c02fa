//! A connected worker: looks for runs, takes or refuses each, and works on those that it takes.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use mishear_base::Message;
use mishear_base::Remedy::{JobMixBackends, WhisperDevice};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::threads::blocking;

use super::engines::Engines;
use super::health::Health;
use super::leases::Leases;
use super::messages::{Envelope, PROTOCOL, Reply, Route, RunManifest};
use super::run_queues::{Outbox, RunQueues};
use super::server::{Outage, QueueResult, Server, with_timeout};
use super::session::RunSession;
use crate::pipeline::execute::jobs::Jobs;
use crate::pipeline::execute::pool::Pool;
use crate::pipeline::execute::stages::Stages;
use crate::run::{Status, backend};
use crate::store::audio::MemoryCache;

const POLL_INTERVAL: Duration = Duration::from_millis(500);

pub struct WorkerLoop {
    server: Server,
    name: String,
    health: Health,
    engines: Arc<Engines>,
    /// By the name of each run's queues.
    verdicts: HashMap<String, Verdict>,
    jobs: Option<usize>,
    lease: Duration,
}

/// What a worker made of a manifest: nothing is ready if it refused.
struct Verdict {
    manifest: Option<RunManifest>,
    ready: Option<Ready>,
}

#[derive(Clone)]
struct Ready {
    stages: Arc<Stages>,
    backend: String,
    /// For this run alone: what lies behind a voice may have changed before the next.
    memory: Arc<MemoryCache>,
    jobs: Jobs,
}

impl WorkerLoop {
    pub fn new(server: Server, name: String, engines: Engines, jobs: Option<usize>, lease: Duration) -> Self {
        Self {
            server,
            name,
            health: Health::default(),
            engines: Arc::new(engines),
            verdicts: HashMap::new(),
            jobs,
            lease,
        }
    }

    pub async fn serve(
        mut self,
        idle_exit: Option<Duration>,
        mut stop: Pin<&mut impl Future<Output = ()>>,
    ) -> Result<Status> {
        let (mut outage, mut busy) = (Outage::default(), Instant::now());
        loop {
            let answer = with_timeout(self.open_manifests()).await;
            let manifests = match outage.retry(&self.server, answer).await {
                Ok(manifests) => manifests,
                Err(error) => return Ok(Status::Stopped(Message::of(error))),
            };
            let mut refused = false;
            for (queues, manifest) in manifests.iter().flatten() {
                let Some((ready, manifest)) = self.judge(queues, manifest.as_ref()).await?.zip(manifest.as_ref())
                else {
                    refused = true;
                    continue;
                };
                match self.session(queues, manifest, ready, stop.as_mut()).await? {
                    Status::Finished => busy = Instant::now(),
                    ended => return Ok(ended),
                }
            }
            if manifests.is_some() && idle_exit.is_some_and(|limit| busy.elapsed() >= limit) {
                let unfit = || Error::Conflict("all the work that is left is work that this worker refuses".into());
                let status = self.health.last_fault().map_or(Status::Finished, Status::Stopped);
                return if refused { Err(unfit()) } else { Ok(status) };
            }
            tokio::select! {
                biased;
                () = &mut stop => return Ok(Status::Interrupted),
                () = tokio::time::sleep(POLL_INTERVAL) => {}
            }
        }
    }

    /// The runs with tasks waiting. A manifest is `None` if it is of another protocol.
    async fn open_manifests(&mut self) -> QueueResult<Vec<(RunQueues, Option<RunManifest>)>> {
        let (runs, mut open) = (RunQueues::all(&self.server).await?, Vec::new());
        self.verdicts.retain(|name, _| runs.iter().any(|queues| queues.name == *name));
        for queues in runs {
            if let Some(manifest) = queues.open_manifest().await? {
                open.push((
                    queues,
                    manifest.open().ok().filter(|manifest: &RunManifest| manifest.protocol == PROTOCOL),
                ));
            }
        }
        Ok(open)
    }

    /// Loads what a run needs, or refuses it. Either is done once for a manifest.
    async fn judge(&mut self, queues: &RunQueues, manifest: Option<&RunManifest>) -> Result<Option<Ready>> {
        if let Some(verdict) = self.verdicts.get(&queues.name).filter(|verdict| verdict.manifest.as_ref() == manifest) {
            return Ok(verdict.ready.clone());
        }
        let earlier = self.verdicts.remove(&queues.name).and_then(|verdict| verdict.ready);
        let memory = earlier.map(|ready| ready.memory).unwrap_or_default();
        let (engines, wanted, jobs) = (Arc::clone(&self.engines), manifest.cloned(), self.jobs);
        let run = manifest.map_or("a run".into(), |manifest| format!("the run {:?}", manifest.run));
        let ready = match blocking(move || prepare(&engines, wanted.as_ref(), memory, jobs)).await {
            Ok(Ok(ready)) => Some(ready),
            Ok(Err(reason)) => {
                let notice = message!("{} refuses {run}: {reason}", self.name);
                tracing::warn!("{notice}");
                send_notice(queues, &self.name, notice).await;
                None
            }
            Err(error) => {
                send_notice(queues, &self.name, message!("{} cannot start on {run}: {error}", self.name)).await;
                return Err(error);
            }
        };
        self.verdicts.insert(queues.name.clone(), Verdict { manifest: manifest.cloned(), ready: ready.clone() });
        Ok(ready)
    }

    async fn session(
        &mut self,
        queues: &RunQueues,
        manifest: &RunManifest,
        Ready { stages, backend, memory, jobs }: Ready,
        stop: Pin<&mut impl Future<Output = ()>>,
    ) -> Result<Status> {
        tracing::info!("run {:?}: {} at a time, recognising on {backend}", manifest.run, jobs.count);
        let before = (self.health.made, self.health.failed);
        let leases = Leases::new(&self.name, &mut self.health, stages.build(&backend), memory, manifest.keep_audio);
        let (items, waiting) = async_channel::unbounded();
        let pool = Pool::start(stages, backend.clone(), jobs, move || waiting.recv_blocking().ok())?;
        let session = RunSession { queues, manifest, backend: &backend, lease: self.lease, pool, items, leases };
        let status = session.work(stop).await;
        let (made, failed) = (self.health.made - before.0, self.health.failed - before.1);
        tracing::info!("run {:?}: {made} made, {failed} failed", manifest.run);
        if let Status::Stopped(reason) = &status {
            send_notice(queues, &self.name, message!("{} has stopped: {reason}", self.name)).await;
        }
        Ok(status)
    }
}

/// The inner error is a reason to refuse this run. The outer one stops the worker.
fn prepare(
    engines: &Engines,
    manifest: Option<&RunManifest>,
    memory: Arc<MemoryCache>,
    jobs: Option<usize>,
) -> Result<Result<Ready, Message>> {
    let Some(manifest) = manifest else { return Ok(Err("its coordinator is another version of mishear".into())) };
    let stages = match engines.fit(manifest) {
        Ok(stages) => stages,
        Err(reason) => return Ok(Err(Message::of(reason))),
    };
    let jobs = stages.jobs(jobs, !manifest.voices.is_empty());
    let backend = stages.load(&manifest.voices, &*memory, jobs.count)?;
    Ok(match backend::conflict(&manifest.backend, &backend) {
        Some(cause) => {
            Err(message!("it {cause}; choose the same with {WhisperDevice}, or give the run {JobMixBackends}"))
        }
        None => Ok(Ready { stages: Arc::new(stages), backend, memory, jobs }),
    })
}

/// Has the coordinator print why this worker leaves its run, if the queue will take that.
async fn send_notice(queues: &RunQueues, worker: &str, notice: Message) {
    let route = Route { worker: Some(worker.into()), ..Route::default() };
    let replies = Envelope::seal(&Reply::Notice(notice)).map(|notice| notice.routed(route)).into_iter().collect();
    let _ = with_timeout(queues.submit(&Outbox { replies, ..Outbox::default() })).await;
}
