//! The tasks that a worker has leased, from their arrival to what it hands in for them.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::messages::{Envelope, Reply, Request, fail, failure};
use super::run_queues::{Letter, Outbox};
use crate::pipeline::execute::pool::Order;
use crate::pipeline::execute::task::{Key, Task, TaskId};
use crate::pipeline::writer::Made;
use crate::store::audio::{Courier, Parcel, Recent};

/// A task with this many strikes may be what kills its workers. It is run alone, so that no other shares the blame.
const SUSPECT: u32 = 2;
/// And with this many it has failed.
const MOST_STRIKES: u32 = 5;

pub struct Hand {
    held: HashMap<TaskId, Held>,
    /// A suspect that is held, and its order until the others are finished.
    suspect: Option<(TaskId, Option<Order>)>,
    pub outbox: Outbox,
    /// How many takes it has finished.
    pub takes: usize,
    build: Value,
    recent: Arc<Recent>,
    keep_audio: bool,
}

struct Held {
    letter: Letter,
    task: Task,
    courier: Arc<Courier>,
    made: Vec<Made>,
}

impl Hand {
    pub fn new(build: Value, recent: Arc<Recent>, keep_audio: bool) -> Self {
        Self { held: HashMap::new(), suspect: None, outbox: Outbox::default(), takes: 0, build, recent, keep_audio }
    }

    pub fn ids(&self) -> Vec<i64> {
        self.held.values().map(|held| held.letter.id).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    /// How many more tasks it can take, if it should hold `most`.
    pub fn room(&self, most: usize) -> usize {
        if self.suspect.is_some() { 0 } else { most.saturating_sub(self.held.len()) }
    }

    /// Returns the task's order, if it is to be begun now.
    pub fn take(&mut self, letter: Letter) -> serde_json::Result<Option<Order>> {
        if self.suspect.is_some() {
            self.outbox.returned.push(letter);
            return Ok(None);
        }
        let (Request { task, source, stored }, strikes) = (letter.envelope.open()?, letter.envelope.strikes);
        if let Some(held) = self.held.get_mut(&task.id) {
            // Its lease ran out during an outage, or a new coordinator has sent it again.
            let earlier = std::mem::replace(&mut held.letter, letter).id;
            self.outbox.answered.extend((earlier != held.letter.id).then_some(earlier));
            return Ok(None);
        } else if strikes >= MOST_STRIKES {
            let cause = letter.envelope.cause.as_deref().unwrap_or("they died, or lost the queue");
            let failure = failure(format!("{strikes} workers took it and none finished it: {cause}"));
            self.answer(letter.id, &task, fail(&task, &failure), Parcel::default());
            return Ok(None);
        }
        let courier = Arc::new(Courier::new(stored, Arc::clone(&self.recent), self.keep_audio));
        let order = Order { task: task.clone(), source: Ok(Ok(source)), keeper: courier.clone() };
        self.held.insert(task.id, Held { letter, task, courier, made: Vec::new() });
        if strikes >= SUSPECT {
            self.suspect = Some((order.task.id, Some(order)));
            return Ok(None);
        }
        Ok(Some(order))
    }

    /// The suspect's order, once it is all that is held. Call this when the outbox is empty.
    pub fn release_suspect(&mut self) -> Option<Order> {
        self.suspect.as_mut().filter(|_| self.held.len() == 1)?.1.take()
    }

    /// Returns whether that was its task's last take.
    pub fn finish(&mut self, made: Made) -> bool {
        let id = made.0.task();
        let Some(held) = self.held.get_mut(&id) else { return false };
        held.made.push(made);
        let is_whole = held.made.len() == held.task.takes.len();
        if is_whole && let Some(Held { letter, task, courier, made }) = self.held.remove(&id) {
            self.suspect.take_if(|(suspect, _)| *suspect == id);
            self.answer(letter.id, &task, made, courier.take_made());
        }
        is_whole
    }

    fn answer(&mut self, id: i64, task: &Task, takes: Vec<Made>, audio: Parcel) {
        self.takes += takes.len();
        let seal = |takes, audio| Envelope::seal(&Reply::Made { takes, audio, build: self.build.clone() });
        self.outbox.replies.extend(seal(takes, audio).or_else(|failure| seal(fail(task, &failure), Parcel::default())));
        self.outbox.answered.push(id);
    }

    /// Counts a strike against the task that stopped this worker.
    pub fn blame(&mut self, key: Key, cause: String) {
        if let Some(Held { letter, .. }) = self.held.get_mut(&key.task()) {
            letter.envelope.strikes += 1;
            letter.envelope.cause = Some(cause.replace('\0', " "));
        }
    }

    pub fn give_all_back(&mut self) {
        self.outbox.returned.extend(self.held.drain().map(|(_, held)| held.letter));
    }
}
