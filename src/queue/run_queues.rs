//! One run's three queues. Every call can be repeated after an error.

use std::time::Duration;

use pgmq::Message;
use pgmq::queue::Queue;
use pgmq::types::EMPTY_HEADERS;
use serde_json::Value;

use super::messages::Envelope;
use super::refusal::is_missing;
use super::server::{QueueResult, Server};

const PREFIX: &str = "mishear_";
/// The manifest's queue is made last and dropped first, so a run that has it has all three.
const QUEUES: [&str; 3] = [TASKS, REPLIES, MANIFEST];
const TASKS: &str = "tasks";
const REPLIES: &str = "replies";
const MANIFEST: &str = "offer";

pub struct RunQueues {
    pub server: Server,
    pub name: String,
}

/// A message that was read. Its attempts include each earlier reading.
pub struct Delivery {
    pub id: i64,
    pub envelope: Envelope,
}

/// What a worker has to submit.
#[derive(Default)]
pub struct Outbox {
    pub replies: Vec<Envelope>,
    /// The tasks that these answer.
    pub answered: Vec<i64>,
    /// Tasks for another worker to take.
    pub returned: Vec<Delivery>,
}

impl RunQueues {
    /// `run` tells a run from any other, and `state` its rows and settings from those it had before. Both are hashes.
    pub fn new(server: Server, run: &str, state: &str) -> Self {
        Self { server, name: format!("{PREFIX}{}_{}", &run[..16], &state[..12]) }
    }

    /// Oldest first.
    pub async fn all(server: &Server) -> QueueResult<Vec<Self>> {
        let mut queues = server.pool().list_queues().await?;
        queues.sort_by_key(|queue| queue.created_at);
        let names = queues.iter().filter_map(|queue| queue.queue_name.strip_suffix(MANIFEST)?.strip_suffix('_'));
        let names = names.filter(|name| name.starts_with(PREFIX));
        Ok(names.map(|name| Self { server: server.clone(), name: name.into() }).collect())
    }

    fn queue(&self, kind: &str) -> String {
        format!("{}_{kind}", self.name)
    }

    /// Makes whatever is missing, replaces the manifest, and drops the run's earlier queues.
    pub async fn post(&self, manifest: &Envelope) -> QueueResult<()> {
        self.server.install().await?;
        self.drop_queues(|queue| !queue.starts_with(&self.name)).await?;
        let mut transaction = self.server.pool().begin().await?;
        for kind in QUEUES {
            transaction.create(&*self.queue(kind)).await?;
        }
        transaction.purge_queue(&*self.queue(MANIFEST)).await?;
        transaction.send(&*self.queue(MANIFEST), manifest, (), 0).await?;
        Ok(transaction.commit().await?)
    }

    /// Drops these queues and the run's earlier ones.
    pub async fn remove(&self) -> QueueResult<()> {
        self.drop_queues(|_| true).await
    }

    async fn drop_queues(&self, chosen: impl Fn(&str) -> bool) -> QueueResult<()> {
        let run = self.name.trim_end_matches(|c| c != '_');
        let mut queues = self.server.pool().list_queues().await?;
        queues.retain(|queue| queue.queue_name.starts_with(run) && chosen(&queue.queue_name));
        queues.sort_by_key(|queue| !queue.queue_name.ends_with(MANIFEST));
        for queue in queues {
            self.server.pool().drop_queue(&*queue.queue_name).await?;
        }
        Ok(())
    }

    /// `None` too while another worker is reading it.
    pub async fn manifest(&self) -> QueueResult<Option<Envelope>> {
        Ok(self.read(MANIFEST, Duration::ZERO, 1).await?.pop().map(|delivery| delivery.envelope))
    }

    pub async fn send_tasks(&self, tasks: &[Envelope]) -> QueueResult<()> {
        self.server.pool().send_batch(&*self.queue(TASKS), tasks, EMPTY_HEADERS, 0).await.map(drop)
    }

    pub async fn withdraw_tasks(&self) -> QueueResult<()> {
        self.server.pool().purge_queue(&*self.queue(TASKS)).await.map(drop)
    }

    /// How many tasks wait for a worker, and how many are leased to one.
    pub async fn count_tasks(&self) -> QueueResult<(usize, usize)> {
        let counts = self.server.pool().metrics(&*self.queue(TASKS)).await?;
        Ok((counts.queue_visible_length as usize, (counts.queue_length - counts.queue_visible_length) as usize))
    }

    /// The manifest, if tasks are waiting and the queues have not just been removed.
    pub async fn open_manifest(&self) -> QueueResult<Option<Envelope>> {
        let look = async { if self.count_tasks().await?.0 > 0 { self.manifest().await } else { Ok(None) } };
        look.await.or_else(|cause| if is_missing(&cause) { Ok(None) } else { Err(cause) })
    }

    pub async fn lease_tasks(&self, lease: Duration, most: usize) -> QueueResult<Vec<Delivery>> {
        self.read(TASKS, lease, most).await
    }

    pub async fn extend_leases(&self, ids: &[i64], lease: Duration) -> QueueResult<()> {
        let _: Vec<Message<Value, Value>> = self.server.pool().set_vt(&*self.queue(TASKS), ids, lease).await?;
        Ok(())
    }

    /// One transaction, so that a task is at every moment either queued or answered.
    pub async fn submit(&self, Outbox { replies, answered, returned }: &Outbox) -> QueueResult<()> {
        let ids: Vec<_> = answered.iter().copied().chain(returned.iter().map(|delivery| delivery.id)).collect();
        if ids.is_empty() && replies.is_empty() {
            return Ok(());
        }
        let mut transaction = self.server.pool().begin().await?;
        let deleted = transaction.delete(&*self.queue(TASKS), &ids).await?;
        // One that was withdrawn meanwhile stays so.
        let again =
            returned.iter().filter(|delivery| deleted.contains(&delivery.id)).map(|delivery| &delivery.envelope);
        for (kind, messages) in [(TASKS, again.collect::<Vec<_>>()), (REPLIES, replies.iter().collect())] {
            if !messages.is_empty() {
                transaction.send_batch(&*self.queue(kind), messages, EMPTY_HEADERS, 0).await?;
            }
        }
        Ok(transaction.commit().await?)
    }

    /// They come again until they are acknowledged.
    pub async fn replies(&self, most: usize) -> QueueResult<Vec<Delivery>> {
        self.read(REPLIES, Duration::ZERO, most).await
    }

    pub async fn acknowledge(&self, ids: &[i64]) -> QueueResult<()> {
        self.server.pool().delete(&*self.queue(REPLIES), ids).await.map(drop)
    }

    async fn read(&self, kind: &str, lease: Duration, most: usize) -> QueueResult<Vec<Delivery>> {
        let mut messages: Vec<Message<Envelope, Value>> =
            self.server.pool().read(&*self.queue(kind), lease, most as i32).await?;
        messages.sort_by_key(|message| message.msg_id);
        let delivery = |Message { msg_id, read_ct, message: mut envelope, .. }: Message<Envelope, Value>| {
            envelope.attempts = envelope.attempts.saturating_add(read_ct.unsigned_abs().saturating_sub(1));
            Delivery { id: msg_id, envelope }
        };
        Ok(messages.into_iter().map(delivery).collect())
    }
}
