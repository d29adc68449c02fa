//! The tasks that a worker has leased, from their arrival to what it submits for them.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::health::Health;
use super::messages::{Envelope, Reply, Request, Route, fail, failure};
use super::run_queues::{Delivery, Outbox};
use crate::pipeline::execute::pool::WorkItem;
use crate::pipeline::execute::task::{Key, Task, TaskId};
use crate::pipeline::writer::Made;
use crate::store::audio::{AudioBundle, MemoryCache, TaskAudioCache};

/// A task with this many failed attempts may be what kills its workers. It is run alone, so that no other fails with it.
const SUSPECT: u32 = 2;
/// And with this many it has failed.
const MOST_ATTEMPTS: u32 = 5;
/// A task that has failed on a worker is left to others this often. Then that worker tries it again itself.
const MOST_PASSES: u32 = 15;

pub struct Leases<'a> {
    held: HashMap<TaskId, Held>,
    /// A suspect that is held, and its work item until the others are finished.
    suspect: Option<(TaskId, Option<WorkItem>)>,
    pub outbox: Outbox,
    pub health: &'a mut Health,
    worker: &'a str,
    build: Value,
    memory: Arc<MemoryCache>,
    keep_audio: bool,
}

struct Held {
    delivery: Delivery,
    task: Task,
    cache: Arc<TaskAudioCache>,
    made: Vec<Made>,
}

impl<'a> Leases<'a> {
    pub fn new(
        worker: &'a str,
        health: &'a mut Health,
        build: Value,
        memory: Arc<MemoryCache>,
        keep_audio: bool,
    ) -> Self {
        Self {
            held: HashMap::new(),
            suspect: None,
            outbox: Outbox::default(),
            health,
            worker,
            build,
            memory,
            keep_audio,
        }
    }

    pub fn ids(&self) -> Vec<i64> {
        self.held.values().map(|held| held.delivery.id).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    /// How many more tasks it can take, if it should hold `most`.
    pub fn room(&self, most: usize) -> usize {
        if self.suspect.is_some() { 0 } else { most.saturating_sub(self.held.len()) }
    }

    /// Returns the task's work item, if it is to be begun now.
    pub fn take(&mut self, mut delivery: Delivery) -> serde_json::Result<Option<WorkItem>> {
        let Route { not_for, passes, .. } = &mut delivery.envelope.route;
        let is_for_others = *passes < MOST_PASSES && not_for.iter().any(|worker| worker == self.worker);
        *passes += u32::from(is_for_others);
        if is_for_others || self.suspect.is_some() {
            self.outbox.returned.push(delivery);
            return Ok(None);
        }
        let (Request { task, source, stored }, attempts) = (delivery.envelope.open()?, delivery.envelope.attempts);
        if let Some(held) = self.held.get_mut(&task.id) {
            // Its lease ran out during an outage, or a new coordinator has sent it again.
            let earlier = std::mem::replace(&mut held.delivery, delivery).id;
            self.outbox.answered.extend((earlier != held.delivery.id).then_some(earlier));
            return Ok(None);
        } else if attempts >= MOST_ATTEMPTS {
            let cause = delivery.envelope.cause.as_deref().unwrap_or("they died, or lost the queue");
            let failure = failure(format!("{attempts} workers took it and none finished it: {cause}"));
            self.answer(&delivery, &task, fail(&task, &failure), AudioBundle::default());
            return Ok(None);
        }
        let cache = Arc::new(TaskAudioCache::new(stored, Arc::clone(&self.memory), self.keep_audio));
        let item = WorkItem { task: task.clone(), source: Ok(Ok(source)), cache: cache.clone() };
        self.held.insert(task.id, Held { delivery, task, cache, made: Vec::new() });
        if attempts >= SUSPECT {
            self.suspect = Some((item.task.id, Some(item)));
            return Ok(None);
        }
        Ok(Some(item))
    }

    /// The suspect's work item, once it is all that is held. Call this when the outbox is empty.
    pub fn release_suspect(&mut self) -> Option<WorkItem> {
        self.suspect.as_mut().filter(|_| self.held.len() == 1)?.1.take()
    }

    /// Returns whether that was its task's last take.
    pub fn finish(&mut self, made: Made) -> bool {
        let id = made.0.task();
        let Some(held) = self.held.get_mut(&id) else { return false };
        held.made.push(made);
        let is_whole = held.made.len() == held.task.takes.len();
        if is_whole && let Some(Held { delivery, task, cache, made }) = self.held.remove(&id) {
            self.suspect.take_if(|(suspect, _)| *suspect == id);
            self.health.note(&made, delivery.envelope.route.failed_before);
            self.answer(&delivery, &task, made, cache.take_made());
        }
        is_whole
    }

    fn answer(&mut self, delivery: &Delivery, task: &Task, takes: Vec<Made>, audio: AudioBundle) {
        let seal = |takes, audio| Envelope::seal(&Reply::Made { takes, audio, build: self.build.clone() });
        let reply = seal(takes, audio).or_else(|failure| seal(fail(task, &failure), AudioBundle::default()));
        let (round, worker) = (delivery.envelope.route.round.clone(), Some(self.worker.into()));
        self.outbox.replies.extend(reply.map(|reply| reply.routed(Route { round, worker, ..Route::default() })));
        self.outbox.answered.push(delivery.id);
    }

    /// Counts a failed attempt at the task that stopped this worker.
    pub fn count_failure(&mut self, key: Key, cause: String) {
        if let Some(Held { delivery, .. }) = self.held.get_mut(&key.task()) {
            delivery.envelope.attempts += 1;
            delivery.envelope.cause = Some(cause.replace('\0', " "));
        }
    }

    pub fn release_all(&mut self) {
        self.outbox.returned.extend(self.held.drain().map(|(_, held)| held.delivery));
    }
}
