//! A worker's options.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use mishear_base::error::Result;
use mishear_base::threads::blocking;

use super::engines::Engines;
use super::server::Server;
use super::worker_loop::WorkerLoop;
use crate::asr::{Asr, Whisper};
use crate::run::{Status, unique_name};
use crate::tts::{SpeechDevice, Voice};

/// Speaks and transcribes for the [`Job`](crate::Job)s on a PostgreSQL queue. It needs neither
/// their corpora nor their databases, and may join or leave at any time.
///
/// It takes a run only if its own engines have the run's settings, model hashes included.
#[must_use]
pub struct Worker {
    url: String,
    engines: Engines,
    jobs: Option<usize>,
    lease: Duration,
    idle_exit: Option<Duration>,
}

impl Worker {
    /// A worker on the database at this `postgres://` URL, with the built-in voices and Whisper-base.
    pub fn new(url: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            engines: Engines::default(),
            jobs: None,
            lease: Duration::from_secs(60),
            idle_exit: None,
        }
    }

    /// Adds voices that runs may call for.
    pub fn voices(mut self, voices: impl IntoIterator<Item = Voice>) -> Self {
        self.engines.voices.extend(voices);
        self
    }

    /// Takes only the runs whose built-in voices speak there. By default it speaks wherever a run calls for, if it can.
    pub fn speech_device(mut self, device: SpeechDevice) -> Self {
        self.engines.speech.device = device;
        self
    }

    /// If they speak on a GPU, uses these in place of the first. The numbers are CUDA's.
    pub fn speech_gpus(mut self, numbers: impl IntoIterator<Item = usize>) -> Self {
        self.engines.speech.gpus = numbers.into_iter().collect();
        self
    }

    /// Adds a recogniser that runs may call for. A worker with any has no other.
    pub fn asr(self, asr: impl Asr + 'static) -> Self {
        self.shared_asr(Arc::new(asr))
    }

    /// As [`asr`](Self::asr), for a recogniser that is shared.
    pub fn shared_asr(mut self, asr: Arc<dyn Asr>) -> Self {
        self.engines.recognisers.push(asr);
        self
    }

    /// Names this machine's copy of a run's [`noise_dir`](crate::Job::noise_dir).
    pub fn noise_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.engines.folders.noises = Some(folder.into());
        self
    }

    /// Names this machine's copy of a run's [`impulse_dir`](crate::Job::impulse_dir).
    pub fn impulse_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.engines.folders.impulses = Some(folder.into());
        self
    }

    /// Keeps this many cores busy. By default: all, as far as memory allows.
    pub fn jobs(self, jobs: usize) -> Self {
        Self { jobs: Some(jobs), ..self }
    }

    /// Sets how long after its last sign of life its tasks go to other workers: from a second to a
    /// day, and a minute by default. A take may last longer, since a live worker extends its leases.
    pub fn lease(self, lease: Duration) -> Self {
        Self { lease: lease.clamp(Duration::from_secs(1), Duration::from_secs(86_400)), ..self }
    }

    /// Ends when it has had nothing to do for this long. By default it waits for ever.
    pub fn idle_exit(self, after: Duration) -> Self {
        Self { idle_exit: Some(after), ..self }
    }

    /// Works until it has been [idle](Self::idle_exit) long enough, or cannot go on, as when all its takes fail.
    ///
    /// An error means that it could not start, or that it ended with only work that it refuses left.
    pub async fn run(self) -> Result<Status> {
        self.run_until(std::future::pending()).await
    }

    /// As [`run`](Self::run), but when `stop` completes, hands in what is finished, gives the other tasks back and returns.
    pub async fn run_until(self, stop: impl Future<Output = ()>) -> Result<Status> {
        let Self { url, mut engines, jobs, lease, idle_exit } = self;
        let name = name();
        let server = Server::connect_as(&url, &name).await?;
        engines.voices.extend(Voice::built_in()?);
        if engines.recognisers.is_empty() {
            engines.recognisers = [false, true].map(|trim| Arc::new(Whisper::default().trim_encoder(trim)) as _).into();
        }
        let engines = blocking(move || engines.check().map(|()| engines)).await?;
        tracing::info!("waiting for work on {server}, as {name}");
        WorkerLoop::new(server, name, engines, jobs, lease).serve(idle_exit, std::pin::pin!(stop)).await
    }
}

/// As PostgreSQL will list it: ASCII, and short. Its last part tells apart two that have one process's number.
fn name() -> String {
    let host = whoami::hostname().unwrap_or_else(|_| "a machine".into());
    let host = String::from_iter(host.chars().filter(char::is_ascii_graphic).take(26));
    format!("worker {} on {host} ({})", std::process::id(), &unique_name()[..4])
}
