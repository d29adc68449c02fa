//! The exit statuses, which scripts rely on.

use mishear::Status;

#[derive(Clone, Copy)]
pub enum Exit {
    Done = 0,
    SomeFailed = 1,
    Refused = 2,
    Stopped = 3,
    Above = 4,
    Interrupted = 130,
}

impl Exit {
    pub fn stopped_early(reason: impl std::fmt::Display) -> Self {
        tracing::error!("stopped early: {reason}\nOnce that is mended, the same command resumes");
        Self::Stopped
    }

    /// For work that did not come to its end.
    pub fn ended_early(status: &Status) -> Self {
        match status {
            Status::Interrupted => Self::interrupted(),
            Status::Stopped(reason) => Self::stopped_early(reason),
            other => Self::stopped_early(format!("{other:?}")),
        }
    }

    fn interrupted() -> Self {
        tracing::info!("interrupted; the same command resumes");
        Self::Interrupted
    }

    pub fn after_replies(failed: u64) -> Self {
        if failed == 0 {
            return Self::Done;
        }
        tracing::warn!("{failed} of the questions have no reply, and are in no figure");
        Self::SomeFailed
    }
}
