//! What an engine needs of the machine, so that a run can keep it busy.

/// What a [`Tts`](crate::Tts) or an [`Asr`](crate::Asr) needs while it works.
///
/// ```
/// use mishear::Resources;
///
/// // A model on a GPU, which is given one batch of up to 16 clips at a time.
/// let on_a_card = Resources::OFFLOADED.concurrency(1).batch_size(16);
/// assert_ne!(on_a_card, Resources::CPU);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Resources {
    pub(crate) takes_core: bool,
    pub(crate) concurrency: Option<usize>,
    pub(crate) batch_size: usize,
}

impl Resources {
    /// Each call takes one of the job's cores.
    pub const CPU: Self = Self { takes_core: true, concurrency: None, batch_size: 1 };

    /// The work is done on a GPU or by a service, and leaves the job's cores to other work.
    pub const OFFLOADED: Self = Self { takes_core: false, ..Self::CPU };

    /// Allows this many calls at once. By default there is one for each of the job's cores.
    pub fn concurrency(self, calls: usize) -> Self {
        Self { concurrency: Some(calls.max(1)), ..self }
    }

    /// Gives a recogniser up to this many clips in a call. A run never waits to fill a batch.
    pub fn batch_size(self, clips: usize) -> Self {
        Self { batch_size: clips.max(1), ..self }
    }

    /// The most calls to have under way in a job with this many cores.
    pub(crate) fn calls(self, cores: usize) -> usize {
        let calls = self.concurrency.unwrap_or(cores);
        if self.takes_core { calls.min(cores) } else { calls }
    }
}
