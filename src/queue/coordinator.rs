//! The run's side of the queue: keeps tasks waiting, and saves replies before it acknowledges them.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use mishear_base::Message;
use mishear_base::error::{Error, Result};
use mishear_base::files;
use mishear_base::threads::blocking;
use serde_json::json;

use super::batch::Batch;
use super::doubts::{Doubt, Doubts};
use super::messages::{Envelope, PROTOCOL, Route, RunManifest};
use super::roster::Roster;
use super::run_queues::RunQueues;
use super::server::{Outage, QueueResult, Server, with_short_timeout, with_timeout};
use crate::pipeline::plan::context::RunContext;
use crate::pipeline::plan::todo::Todo;
use crate::pipeline::writer::Writer;
use crate::run::{Status, unique_name};
use crate::store::audio::AudioCache;

/// Tasks are sent while fewer than this wait, so the server holds little of a run, however long.
const WAITING: usize = 512;
/// The most messages in one call, and the most of those that may hold audio.
const BATCH: usize = 256;
const AUDIO_BATCH: usize = 32;

const POLL_INTERVAL: Duration = Duration::from_millis(50);
const BETWEEN_COUNTS: Duration = Duration::from_secs(1);

pub struct Coordinator<'a, 'w> {
    queues: RunQueues,
    pub(super) manifest: RunManifest,
    pub(super) context: Arc<RunContext>,
    pub(super) mixes_backends: bool,
    pub(super) writer: &'a mut Writer<'w>,
    /// Whether the run's queues are known to be there with this manifest, and to hold no earlier coordinator's tasks.
    pub(super) posted: bool,
    cleared: bool,
    /// How far into the plan tasks have been sent.
    sent: usize,
    /// About how many tasks wait, and when they were last counted.
    waiting: usize,
    counted: Instant,
    pub(super) roster: Roster,
    pub(super) doubts: Doubts,
    pub(super) builds: HashSet<String>,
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
            round: unique_name(),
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
        let RunContext { corpus, plan, settings, voice_keys, .. } = &*context;
        let recordings: BTreeMap<_, _> = plan.recordings.iter().collect();
        let speech =
            json!([Vec::from_iter(voice_keys.iter().map(|voice_key| &voice_key.tag)), plan.is_staged(), keep_audio]);
        let state = json!([PROTOCOL, corpus.sha256, corpus.layout, recordings, settings, speech]);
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
            roster: Roster::new(),
            doubts: Doubts::default(),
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
        self.roster.report();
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
        let is_due = self.counted.elapsed() >= BETWEEN_COUNTS;
        let no_tasks = is_due && self.count().await? == 0;
        let most = if self.manifest.keep_audio { AUDIO_BATCH } else { BATCH };
        let received = self.receive(most).await?;
        if no_tasks && received == 0 {
            self.sent = 0;
            self.doubts.forget_sending();
        }
        if is_due && received < most && !self.writer.is_halted() {
            self.writer.save(self.doubts.review(&self.roster, self.writer.lacking())).await;
        }
        // While replies pile up, more tasks would only make the pile higher.
        let wanted = received < most && self.waiting + BATCH <= WAITING && !self.writer.is_halted();
        Ok(wanted && self.send().await? || received > 0)
    }

    async fn count(&mut self) -> QueueResult<usize> {
        let (waiting, leased) = with_timeout(self.queues.count_tasks()).await?;
        (self.waiting, self.counted) = (waiting, Instant::now());
        self.roster.call(&with_timeout(self.queues.server.workers()).await?, leased > 0);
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
        self.waiting = self.waiting.saturating_sub(ids.len());
        Ok(ids.len())
    }

    /// Sends the tasks that another worker is to try, and then the next that the writer lacks. Returns whether there were any.
    async fn send(&mut self) -> QueueResult<bool> {
        let (plan, mut end) = (&self.context.plan, self.sent);
        let route = |not_for: &[String], failed_before| Route {
            round: self.manifest.round.clone(),
            failed_before,
            not_for: not_for.into(),
            ..Route::default()
        };
        // Each task with its route, and its id with how far into the plan the sending has come after it.
        let (mut tasks, mut ends) = (Vec::new(), Vec::new());
        for Doubt { failures, workers, .. } in self.doubts.to_send().take(BATCH) {
            let takes = failures.iter().map(|&(key, _)| Todo { key, failed_before: true });
            tasks.push((Vec::from_iter(takes), route(workers, true)));
            ends.push((failures[0].0.task(), end));
        }
        for takes in plan.tasks_from(self.sent) {
            if tasks.len() == BATCH {
                break;
            }
            end += takes.len();
            let (id, lacking) = (takes[0].key.task(), takes.iter().copied().filter(|todo| self.writer.lacks(todo.key)));
            let lacking = Vec::from_iter(lacking);
            if !lacking.is_empty() && self.doubts.get(id).is_none() {
                let route = route(&[], lacking.iter().all(|todo| todo.failed_before));
                tasks.push((lacking, route));
                ends.push((id, end));
            }
        }
        if tasks.is_empty() {
            self.sent = end;
            return Ok(false);
        }
        let context = Arc::clone(&self.context);
        match blocking(move || Batch::of(&context, tasks)).await {
            Ok(Batch { requests, failed, tasks }) => {
                failed.iter().for_each(|(key, _)| self.doubts.forget(key.task()));
                if self.writer.save(failed).await && !requests.is_empty() {
                    with_timeout(self.queues.send_tasks(&requests)).await?;
                }
                ends[..tasks].iter().for_each(|&(id, _)| self.doubts.note_sent(id));
                (self.sent, self.waiting) = (ends[tasks - 1].1, self.waiting + requests.len());
            }
            Err(error) => self.halt(&error),
        }
        Ok(true)
    }

    fn halt(&mut self, error: &Error) {
        self.writer.halt(Status::Stopped(Message::of(error)));
    }
}
