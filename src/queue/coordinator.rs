//! The run's side of the queue: keeps tasks waiting, and saves replies before it acknowledges them.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde_json::json;

use super::batch::Batch;
use super::messages::{Envelope, PROTOCOL, Reply, RunManifest};
use super::run_queues::RunQueues;
use super::server::{Outage, QueueResult, Server, with_short_timeout, with_timeout};
use crate::pipeline::plan::context::RunContext;
use crate::pipeline::writer::Writer;
use crate::run::{Status, backend};
use crate::store::audio::AudioCache;
use crate::util::error::{Error, Result};
use crate::util::files;
use crate::util::threads::blocking;

/// Tasks are sent while fewer than this wait, so the server holds little of a run, however long.
const WAITING: usize = 512;
/// The most messages in one call, and the most of those that may hold audio.
const BATCH: usize = 256;
const AUDIO_BATCH: usize = 32;

const POLL_INTERVAL: Duration = Duration::from_millis(50);
const BETWEEN_COUNTS: Duration = Duration::from_secs(1);
const BETWEEN_REMINDERS: Duration = Duration::from_secs(60);

pub struct Coordinator<'a, 'w> {
    queues: RunQueues,
    manifest: RunManifest,
    context: Arc<RunContext>,
    mixes_backends: bool,
    writer: &'a mut Writer<'w>,
    /// Whether the run's queues are known to be there with this manifest, and to hold no earlier coordinator's tasks.
    posted: bool,
    cleared: bool,
    /// How far into the plan tasks have been sent.
    sent: usize,
    /// About how many tasks wait, and when they were last counted.
    waiting: usize,
    counted: Instant,
    /// When a worker was last seen, or its absence last mentioned.
    attended: Instant,
    builds: HashSet<String>,
}

impl<'a, 'w> Coordinator<'a, 'w> {
    /// `backends` are those of the run's takes, or `None` if any will do.
    pub async fn new(
        server: Server,
        context: &Arc<RunContext>,
        backends: Option<Vec<String>>,
        writer: &'a mut Writer<'w>,
    ) -> Result<Self> {
        let (context, shared, keep_audio) = (Arc::clone(context), Arc::clone(context), context.audio_store.keeps());
        let manifest = RunManifest {
            protocol: PROTOCOL,
            run: writer.run.name.clone(),
            settings: context.settings.clone(),
            voices: blocking(move || shared.voices_needed()).await?,
            keep_audio,
            backend: backends.iter().flatten().next().cloned(),
        };
        // The same after a restart, so that replies made meanwhile are found. Only while all that
        // they depend on is the same, though: a reply names its row by number.
        let path = writer.database.path().canonicalize().unwrap_or_default();
        let scope = context.plan.scope;
        let run = json!([path.to_string_lossy(), writer.run.name, writer.run.created_at, scope.shard, scope.shards]);
        let RunContext { corpus, plan, settings, .. } = &*context;
        let recordings: BTreeMap<_, _> = plan.recordings.iter().collect();
        let state = json!([PROTOCOL, corpus.sha256, corpus.layout, recordings, settings, keep_audio]);
        let queues = RunQueues::new(server, &files::sha256(run.to_string()), &files::sha256(state.to_string()));
        Ok(Self {
            queues,
            manifest,
            context,
            mixes_backends: backends.is_none(),
            writer,
            posted: false,
            cleared: false,
            sent: 0,
            waiting: 0,
            counted: Instant::now(),
            attended: Instant::now(),
            builds: HashSet::new(),
        })
    }

    /// Works until the writer has every take, or halts.
    pub async fn work(mut self, stop: impl Future<Output = ()>) {
        let (mut stop, mut outage, mut pause) = (std::pin::pin!(stop), Outage::default(), false);
        while !self.writer.is_complete() && !self.writer.is_halted() {
            tokio::select! {
                biased;
                () = &mut stop => {
                    self.writer.halt(Status::Interrupted);
                    break;
                }
                () = async { if pause { tokio::time::sleep(POLL_INTERVAL).await } } => {}
            }
            let answer = self.step().await;
            self.posted &= answer.is_ok();
            match outage.retry(&self.queues.server, answer).await {
                Ok(busy) => pause = busy != Some(true),
                Err(error) => self.halt(&error),
            }
        }
        // Replies to the tasks in the workers' hands stay, for when the run is resumed.
        let (queues, is_complete) = (&self.queues, self.writer.is_complete());
        let tidy = async { if is_complete { queues.remove().await } else { queues.withdraw_tasks().await } };
        if with_short_timeout(tidy).await.is_err() {
            tracing::warn!("could not clear the queues {}_*; the same command does", queues.name);
        }
    }

    /// Returns whether there was anything to do.
    async fn step(&mut self) -> QueueResult<bool> {
        if !self.posted {
            let Ok(manifest) = Envelope::seal(&self.manifest) else {
                self.halt(&Error::Input("the run's settings are too large for the queue".into()));
                return Ok(false);
            };
            with_timeout(self.queues.post(&manifest)).await?;
            self.posted = true;
        }
        if !self.cleared {
            with_timeout(self.queues.withdraw_tasks()).await?;
            self.cleared = true;
        }
        // Counted before replies are read: with neither tasks nor then replies, nothing is under way.
        let no_tasks = self.counted.elapsed() >= BETWEEN_COUNTS && self.count().await? == 0;
        let most = if self.manifest.keep_audio { AUDIO_BATCH } else { BATCH };
        let received = self.receive(most).await?;
        if no_tasks && received == 0 {
            self.sent = 0;
        }
        // While replies pile up, more tasks would only make the pile higher.
        let wanted = received < most && self.waiting + BATCH <= WAITING && !self.writer.is_halted();
        Ok(wanted && self.send().await? || received > 0)
    }

    async fn count(&mut self) -> QueueResult<usize> {
        let (waiting, leased) = with_timeout(self.queues.count_tasks()).await?;
        (self.waiting, self.counted) = (waiting, Instant::now());
        if leased > 0 {
            self.attended = self.counted;
        } else if self.attended.elapsed() >= BETWEEN_REMINDERS {
            tracing::warn!("no worker is on this run; start one with `Worker::run`");
            self.attended = self.counted;
        }
        Ok(waiting + leased)
    }

    async fn receive(&mut self, most: usize) -> QueueResult<usize> {
        let deliveries = with_timeout(self.queues.replies(most)).await?;
        if deliveries.is_empty() {
            return Ok(0);
        }
        let (ids, envelopes): (Vec<_>, Vec<_>) =
            deliveries.into_iter().map(|delivery| (delivery.id, delivery.envelope)).unzip();
        match self.store(envelopes).await {
            Ok(true) => with_timeout(self.queues.acknowledge(&ids)).await?,
            Ok(false) => {}
            Err(error) => self.halt(&error),
        }
        (self.waiting, self.attended) = (self.waiting.saturating_sub(ids.len()), Instant::now());
        Ok(ids.len())
    }

    /// Audio first, so that no take names a clip that is not there. Returns whether they were saved.
    async fn store(&mut self, envelopes: Vec<Envelope>) -> Result<bool> {
        let replies: Vec<_> = blocking(move || Ok(envelopes.par_iter().map(Envelope::open).collect())).await?;
        let (mut made, mut bundles) = (Vec::new(), Vec::new());
        for reply in replies {
            match reply.map_err(|cause| Error::Engine(format!("a worker's reply cannot be read: {cause}")))? {
                Reply::Notice(notice) => tracing::warn!("{notice}"),
                Reply::Made { mut takes, audio, build } => {
                    takes.retain(|(key, _)| self.writer.lacks(*key));
                    let heard = takes.iter().any(|(_, outcome)| outcome.is_ok());
                    if takes.is_empty() || heard && !self.accepts(build["backend"].as_str().unwrap_or_default()) {
                        continue;
                    } else if heard && self.builds.insert(build.to_string()) {
                        self.writer
                            .database
                            .note_build(self.writer.run, &self.context.plan.scope.noted_in(build))
                            .await?;
                    }
                    made.extend(takes);
                    bundles.extend(self.manifest.keep_audio.then_some(audio));
                }
            }
        }
        let audio_store = Arc::clone(&self.context.audio_store);
        blocking(move || bundles.par_iter().try_for_each(|bundle| audio_store.unpack(bundle))).await?;
        Ok(self.writer.save(made).await)
    }

    /// A run without takes settles on the backend of its first.
    fn accepts(&mut self, backend: &str) -> bool {
        if !self.mixes_backends && self.manifest.backend.is_none() {
            tracing::info!("recognising on {backend}; workers on other backends need `Job::mix_backends`");
            (self.manifest.backend, self.posted) = (Some(backend.into()), false);
        }
        backend::conflict(&self.manifest.backend, backend).is_none()
    }

    /// Sends the next tasks that the writer lacks, and returns whether there were any.
    async fn send(&mut self) -> QueueResult<bool> {
        let (plan, mut end, mut tasks) = (&self.context.plan, self.sent, Vec::new());
        for takes in plan.tasks_from(self.sent) {
            end += takes.len();
            let lacking: Vec<_> = takes.iter().copied().filter(|todo| self.writer.lacks(todo.key)).collect();
            tasks.extend((!lacking.is_empty()).then_some((lacking, end)));
            if tasks.len() == BATCH {
                break;
            }
        }
        if tasks.is_empty() {
            self.sent = end;
            return Ok(false);
        }
        let context = Arc::clone(&self.context);
        match blocking(move || Batch::of(&context, &tasks)).await {
            Ok(Batch { requests, failed, end }) => {
                if self.writer.save(failed).await && !requests.is_empty() {
                    with_timeout(self.queues.send_tasks(&requests)).await?;
                }
                (self.sent, self.waiting) = (end, self.waiting + requests.len());
            }
            Err(error) => self.halt(&error),
        }
        Ok(true)
    }

    fn halt(&mut self, error: &Error) {
        self.writer.halt(Status::Stopped(error.to_string()));
    }
}
