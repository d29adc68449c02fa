//! A job that leaves its work to the workers on a queue.

use mishear_base::error::Result;

use super::options::Job;
use super::work::Work;
use crate::pipeline::writer::Writer;
use crate::queue::{Coordinator, Server};
use crate::run::Status;
use crate::store::Run;

impl Job {
    /// Leaves the speaking and transcribing to the [`Worker`](crate::Worker)s on this PostgreSQL
    /// database, and stores what they make. The job waits for them, and loads no model itself.
    pub fn queue(self, url: impl Into<String>) -> Self {
        Self { queue: Some(url.into()), ..self }
    }

    pub(super) async fn connect(url: Option<&str>) -> Result<Option<Server>> {
        match url {
            Some(url) => Server::connect(url).await.map(Some),
            None => Ok(None),
        }
    }
}

impl Work<'_> {
    pub async fn on_queue(mut self, server: Server, stop: impl Future<Output = ()>) -> Result<(Run, Status)> {
        self.backends.iter().flatten().try_for_each(|backend| self.require_backend(backend))?;
        let run = self.begin().await?;
        let mut writer = Writer::new(self.database, &run, &self.context, &mut *self.report).await?;
        let (name, total, done) = (self.name, self.context.plan.todo.len(), self.context.plan.done);
        if total > 0 {
            tracing::info!("run {name:?}: {total} to make, {done} stored; the workers on {server} make them");
        }
        // Even with nothing to make, for a coordinator that was killed before it could drop its queues.
        Coordinator::new(server, &self.context, self.backends.take(), &mut writer).await?.work(stop).await;
        let status = writer.finish().await?;
        self.end(run, status).await
    }
}
