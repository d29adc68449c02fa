//! What a job reports, as it goes and at its end.

use mishear_base::Message;
use mishear_text::score::{ErrorUnit, Score};

/// How far one call of [`Job::run`](crate::Job::run) has come.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Progress {
    /// The takes that this call set out to make.
    pub total: u64,
    /// Those that are saved, failures included.
    pub done: u64,
    /// Those that failed.
    pub failed: u64,
    /// The whole run's score so far, earlier takes included.
    pub score: Score,
    /// What that counts.
    pub unit: ErrorUnit,
}

/// Why a call of [`Job::run`](crate::Job::run) ended.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Every take that was asked for was tried. Some may have failed.
    Finished,
    /// It was told to stop.
    Interrupted,
    /// It could not go on, for this reason. What it had made is saved.
    Stopped(Message),
}

/// Where a run stands after a call of [`Job::run`](crate::Job::run).
#[derive(Debug, Clone)]
#[non_exhaustive]
#[must_use = "a run can end early, or with failed takes"]
pub struct Outcome {
    /// The run's name.
    pub run: String,
    /// Why the call ended.
    pub status: Status,
    /// The run's takes that have a transcript.
    pub takes: u64,
    /// Those of them that were spoken so badly that they are not in [`score`](Self::score).
    pub misspoken: u64,
    /// Its takes that failed.
    pub failed: u64,
    /// Its takes that were not tried.
    pub pending: u64,
    /// Its takes whose audio file is missing or damaged, and could not be made the same again.
    pub lost_audio: u64,
    /// The sum of its scores, whose CER is the corpus CER.
    pub score: Score,
    /// What that score counts.
    pub unit: ErrorUnit,
}
