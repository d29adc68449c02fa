//! Where a run's time goes.

use std::fmt;
use std::sync::Mutex;
use std::time::Instant;

use mishear_base::threads::lock;

/// Seconds, each summed over all workers.
#[derive(Debug, Clone, Copy, Default)]
pub struct Times {
    pub loading: f64,
    pub speaking: f64,
    /// The length of what was synthesised.
    pub speech: f64,
    pub transcribing: f64,
    pub decoding: f64,
    pub conditions: f64,
}

#[derive(Default)]
pub struct Clock(Mutex<Times>);

impl Clock {
    /// Counts the time that `work` takes towards `stage`.
    pub fn time<T>(&self, stage: fn(&mut Times) -> &mut f64, work: impl FnOnce() -> T) -> T {
        let (start, result) = (Instant::now(), work());
        self.add(stage, start.elapsed().as_secs_f64());
        result
    }

    pub fn add(&self, stage: fn(&mut Times) -> &mut f64, seconds: f64) {
        *stage(&mut lock(&self.0)) += seconds;
    }

    pub fn times(&self) -> Times {
        *lock(&self.0)
    }
}

impl fmt::Display for Times {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { loading, speaking, speech, transcribing, decoding, conditions } = self;
        write!(
            f,
            "{loading:.1} s loading, {speaking:.1} s making {speech:.1} s of speech, {transcribing:.1} s transcribing"
        )?;
        let others = [(decoding, "decoding recordings"), (conditions, "applying conditions")];
        let mut done = others.into_iter().filter(|(seconds, _)| **seconds > 0.0);
        done.try_for_each(|(seconds, work)| write!(f, ", {seconds:.1} s {work}"))
    }
}
