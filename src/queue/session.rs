//! A worker's time on one run: tasks go from the queue to the pool, and takes go back.

use std::pin::Pin;
use std::time::{Duration, Instant};

use async_channel::Sender;
use mishear_base::Message;
use mishear_base::message;

use super::leases::Leases;
use super::messages::RunManifest;
use super::refusal::is_missing;
use super::run_queues::{Outbox, RunQueues};
use super::server::{Outage, QueueResult, with_short_timeout, with_timeout};
use crate::pipeline::execute::pool::{Finished, Pool, WorkItem};
use crate::run::{Status, backend};

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// How often the manifest is read again, and how long an idle worker waits for a task.
const RECHECK_INTERVAL: Duration = Duration::from_secs(1);
/// Beyond a task for each thread, a worker holds as many as it finishes in this time.
const AHEAD: Duration = Duration::from_millis(250);
const MOST_AHEAD: usize = 128;
/// How long it takes no task after it has given back all that it got, so that another worker finds those.
const STANDING_BACK: Duration = Duration::from_millis(600);

pub struct RunSession<'a> {
    pub queues: &'a RunQueues,
    pub manifest: &'a RunManifest,
    pub backend: &'a str,
    pub lease: Duration,
    pub pool: Pool,
    pub items: Sender<WorkItem>,
    pub leases: Leases<'a>,
}

/// When each recurring thing was last done.
struct Timing {
    extended: Instant,
    manifest_read: Instant,
    busy: Instant,
    paced: Instant,
    stood_back: Option<Instant>,
    /// The tasks finished since `paced`, and in the span before it.
    finished: (usize, usize),
}

impl RunSession<'_> {
    /// Works until the queue has nothing more for it, which is [`Status::Finished`], or it must stop.
    pub async fn work(mut self, mut stop: Pin<&mut impl Future<Output = ()>>) -> Status {
        let (now, mut outage, mut end) = (Instant::now(), Outage::default(), None);
        let mut timing =
            Timing { extended: now, manifest_read: now, busy: now, paced: now, stood_back: None, finished: (0, 0) };
        loop {
            let answer = match with_timeout(self.exchange(&mut timing)).await {
                Err(cause) if is_missing(&cause) => Ok(Some(Status::Finished)),
                answer => answer,
            };
            match outage.retry(&self.queues.server, answer).await {
                Ok(reason) => end = end.or(reason.flatten()),
                Err(error) => end = end.or(Some(Status::Stopped(Message::of(error)))),
            }
            if end.is_some() {
                self.pool.stop();
                self.items.close();
            }
            tokio::select! {
                biased;
                () = &mut stop, if end.is_none() => end = Some(Status::Interrupted),
                finished = self.pool.collect() => match finished {
                    Some(finished) => timing.finished.0 += self.sort(finished, &mut end),
                    None => break,
                },
                () = tokio::time::sleep(POLL_INTERVAL) => {}
            }
        }
        // If this fails, the leases run out.
        self.leases.release_all();
        let _ = with_short_timeout(self.queues.submit(&self.leases.outbox)).await;
        end.unwrap_or_else(|| Status::Stopped("a worker thread ended early".into()))
    }

    /// Returns how many tasks these takes complete.
    fn sort(&mut self, finished: Vec<Finished>, end: &mut Option<Status>) -> usize {
        let mut tasks = 0;
        for (key, attempt) in finished {
            match attempt {
                Ok(outcome) => tasks += usize::from(self.leases.finish((key, outcome))),
                Err(fatal) if end.is_none() => {
                    self.leases.count_failure(key, fatal.to_string());
                    *end = Some(Status::Stopped(Message::of(fatal)));
                    self.items.close();
                }
                Err(_) => {}
            }
        }
        tasks
    }

    /// Submits results, extends leases and takes more. Returns a reason to leave, if there is one.
    async fn exchange(&mut self, timing: &mut Timing) -> QueueResult<Option<Status>> {
        self.queues.submit(&self.leases.outbox).await?;
        self.leases.outbox = Outbox::default();
        if timing.extended.elapsed() >= self.lease / 3 {
            self.queues.extend_leases(&self.leases.ids(), self.lease).await?;
            timing.extended = Instant::now();
        }
        if self.items.is_closed() {
            return Ok(None);
        } else if let Some(fault) = self.leases.health.fault(false) {
            return Ok(Some(Status::Stopped(fault)));
        }
        if timing.manifest_read.elapsed() >= RECHECK_INTERVAL {
            let manifest = self.queues.manifest().await?;
            if manifest.is_some_and(|manifest| !manifest.open().is_ok_and(|manifest| self.still_suits(&manifest))) {
                return Ok(Some(Status::Finished));
            }
            timing.manifest_read = Instant::now();
        }
        if timing.paced.elapsed() >= AHEAD {
            (timing.finished, timing.paced) = ((0, timing.finished.0), Instant::now());
        }

        let mut items = Vec::from_iter(self.leases.release_suspect());
        let room = self.leases.room(self.pool.threads + timing.finished.0.max(timing.finished.1).min(MOST_AHEAD));
        let may_lease = room > 0 && timing.stood_back.is_none_or(|since| since.elapsed() >= STANDING_BACK);
        let deliveries = if may_lease { self.queues.lease_tasks(self.lease, room).await? } else { Vec::new() };
        let delivered = deliveries.len();
        if delivered > 0 || !self.leases.is_empty() {
            timing.busy = Instant::now();
        }
        for delivery in deliveries {
            match self.leases.take(delivery) {
                Ok(item) => items.extend(item),
                Err(cause) => return Ok(Some(Status::Stopped(message!("a task cannot be read: {cause}")))),
            }
        }
        items.into_iter().for_each(|item| drop(self.items.try_send(item)));
        if delivered > 0 && delivered == self.leases.outbox.returned.len() {
            timing.stood_back = Some(Instant::now());
        }
        let fault = self.leases.health.fault(may_lease && self.leases.is_empty()).map(Status::Stopped);
        Ok(fault.or((timing.busy.elapsed() >= RECHECK_INTERVAL).then_some(Status::Finished)))
    }

    fn still_suits(&self, manifest: &RunManifest) -> bool {
        manifest.voices.is_subset(&self.manifest.voices) && backend::conflict(&manifest.backend, self.backend).is_none()
    }
}
