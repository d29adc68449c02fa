//! Where the jobs of a file run. The file does not say, so that it means the same on any machine.

use std::sync::Arc;

use crate::asr::RecogniserOptions;
use crate::job::Job;

/// How this machine runs the jobs of an [`Experiment`](crate::Experiment) or a [`Reproduction`](crate::Reproduction).
#[derive(Clone)]
pub struct Machine {
    pub(super) recogniser: RecogniserOptions,
    prepare: Arc<dyn Fn(Job) -> Job + Send + Sync>,
}

impl Default for Machine {
    fn default() -> Self {
        Self::new(RecogniserOptions::default(), |job| job)
    }
}

impl Machine {
    /// `prepare` is given each job, to set such things as its cores, its speech device and who hears of its progress.
    pub fn new(recogniser: RecogniserOptions, prepare: impl Fn(Job) -> Job + Send + Sync + 'static) -> Self {
        Self { recogniser, prepare: Arc::new(prepare) }
    }

    pub(super) fn prepare(&self, job: Job) -> Job {
        (self.prepare)(job)
    }
}
