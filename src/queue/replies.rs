//! What a coordinator does with its workers' replies.

use std::sync::Arc;
use std::time::Instant;

use mishear_base::Remedy::JobMixBackends;
use mishear_base::error::{Error, Result};
use mishear_base::threads::blocking;
use rayon::prelude::*;

use super::coordinator::Coordinator;
use super::messages::{Envelope, QUEUE_STAGE, Reply, Route};
use crate::pipeline::writer::Made;
use crate::run::backend;

impl Coordinator<'_, '_> {
    /// Audio first, so that no take names a clip that is not there. Returns whether they were saved.
    pub(super) async fn store(&mut self, envelopes: Vec<Envelope>) -> Result<bool> {
        let open = |envelope: Envelope| (envelope.open(), envelope.route);
        let replies: Vec<_> = blocking(move || Ok(envelopes.into_par_iter().map(open).collect())).await?;
        let (mut made, mut bundles, now) = (Vec::new(), Vec::new(), Instant::now());
        for (reply, Route { worker, round, .. }) in replies {
            let is_current = round == self.manifest.round;
            match reply.map_err(|cause| Error::Engine(format!("a worker's reply cannot be read: {cause}")))? {
                Reply::Notice(notice) => {
                    tracing::warn!("{notice}");
                    if let Some(worker) = &worker {
                        self.roster.note_leaving(worker);
                    }
                }
                Reply::Made { mut takes, audio, build } => {
                    // A resumed run tries again whatever failed before it began.
                    takes.retain(|(key, outcome)| self.writer.lacks(*key) && (is_current || outcome.is_ok()));
                    let heard = takes.iter().any(|(_, outcome)| outcome.is_ok());
                    if takes.is_empty() || heard && !self.accepts(build["backend"].as_str().unwrap_or_default()) {
                        continue;
                    } else if heard && self.builds.insert(build.to_string()) {
                        let build = self.context.plan.scope.noted_in(build);
                        self.writer.database.note_build(self.writer.run, &build).await?;
                    }
                    made.extend(self.without_doubts(takes, &worker.unwrap_or_default(), now));
                    bundles.extend(self.manifest.keep_audio.then_some(audio));
                }
            }
        }
        let audio_store = Arc::clone(&self.context.audio_store);
        blocking(move || bundles.par_iter().try_for_each(|bundle| audio_store.unpack(bundle))).await?;
        Ok(self.writer.save(made).await)
    }

    /// Sets aside those of one task's takes that the worker's own engines failed.
    fn without_doubts(&mut self, takes: Vec<Made>, worker: &str, now: Instant) -> Vec<Made> {
        self.roster.note_takes(worker, &takes, now);
        let task = takes[0].0.task();
        let is_in_doubt = |(_, outcome): &Made| outcome.as_ref().is_err_and(|failure| failure.stage != QUEUE_STAGE);
        let (failures, sure) = takes.into_iter().partition(is_in_doubt);
        self.doubts.note(task, worker, failures, now);
        sure
    }

    /// A run without takes settles on the backend of its first.
    fn accepts(&mut self, backend: &str) -> bool {
        if !self.mixes_backends && self.manifest.backend.is_none() {
            tracing::info!("recognising on {backend}; workers on other backends need {JobMixBackends}");
            (self.manifest.backend, self.posted) = (Some(backend.into()), false);
        }
        backend::conflict(&self.manifest.backend, backend).is_none()
    }
}
