//! The threads that work on tasks.
//!
//! ```text
//! tasks ─▶ TTS workers ─▶ ASR workers ─▶ finished takes
//!               └─────── failures ──────────▶┘
//! ```
//! Both stages draw on `jobs` cores, so the cores stay busy whichever stage is the slower. An engine
//! whose [`Resources`] need no core leaves them all to the other.

use std::sync::Arc;
use std::thread;

use async_channel::{Receiver, Sender};
use mishear_base::Remedy::JobJobs;
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::threads::with_cores;
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::jobs::Jobs;
use super::stages::{Attempt, Sound, Stages};
use super::task::{Key, SpeechSource, Task};
use crate::run::{NewTake, Resources};
use crate::store::audio::AudioCache;

/// The most takes that wait to be collected, and so about the most that one transaction saves.
const BACKLOG: usize = 256;

/// A task, and where its audio is found and kept.
pub struct WorkItem {
    pub task: Task,
    pub source: Attempt<SpeechSource>,
    pub cache: Arc<dyn AudioCache>,
}

type Spoken = (Key, (String, Sound));
pub type Finished = (Key, Attempt<NewTake>);

struct Shared {
    stages: Arc<Stages>,
    backend: String,
    next: Box<dyn Fn() -> Option<WorkItem> + Send + Sync>,
    /// Closed to stop the pool: work in hand is finished, and no more is begun.
    cores: Semaphore,
    /// What each voice needs, and the calls that it may have under way.
    voices: Vec<(Resources, Semaphore)>,
    runtime: Handle,
}

pub struct Pool {
    shared: Arc<Shared>,
    finished: Receiver<Finished>,
    /// How many tasks keep every thread busy.
    pub threads: usize,
}

impl Pool {
    /// Works until `next`, which may block, has no more.
    pub fn start(
        stages: Arc<Stages>,
        backend: String,
        jobs: Jobs,
        next: impl Fn() -> Option<WorkItem> + Send + Sync + 'static,
    ) -> Result<Self> {
        let (cores_each, jobs) = (jobs.cores_each(), jobs.count);
        let (voices, asr) = (stages.voices.iter().map(|voice| voice.tts.resources()), stages.asr.resources());
        let offloaded = voices.clone().filter(|voice| !voice.takes_core).map(|voice| voice.calls(jobs));
        let (tts_workers, asr_workers) = (jobs + offloaded.sum::<usize>(), asr.calls(jobs));
        let voices = voices.map(|voice| (voice, Semaphore::new(voice.calls(jobs)))).collect();
        let (next, cores, runtime) = (Box::new(next), Semaphore::new(jobs), Handle::current());
        let shared = Arc::new(Shared { stages, backend, next, cores, voices, runtime });
        let (to_asr, spoken) = async_channel::bounded(asr_workers * asr.batch_size);
        let (to_finished, finished) = async_channel::bounded(BACKLOG);
        let pool = Self { shared, finished, threads: tts_workers + asr_workers * asr.batch_size };
        for _ in 0..tts_workers {
            let (shared, to_asr, failures) = (Arc::clone(&pool.shared), to_asr.clone(), to_finished.clone());
            spawn("tts", move || shared.speak(&to_asr, &failures))?;
        }
        for _ in 0..asr_workers {
            let (shared, spoken, to_finished) = (Arc::clone(&pool.shared), spoken.clone(), to_finished.clone());
            spawn("asr", move || with_cores(cores_each, || shared.transcribe(asr, &spoken, &to_finished)))?;
        }
        Ok(pool)
    }

    /// Waits for a take, and returns it with all others that are ready. `None` once every thread has ended.
    pub async fn collect(&self) -> Option<Vec<Finished>> {
        let first = self.finished.recv().await.ok()?;
        let ready = std::iter::from_fn(|| self.finished.try_recv().ok()).take(BACKLOG);
        Some(std::iter::once(first).chain(ready).collect())
    }

    pub fn stop(&self) {
        self.shared.cores.close();
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Shared {
    fn acquire<'a>(&self, semaphore: &'a Semaphore) -> Result<SemaphorePermit<'a>> {
        let permit = self.runtime.block_on(semaphore.acquire()).ok().filter(|_| self.is_going());
        permit.ok_or_else(|| Error::Conflict("the run is stopping".into()))
    }

    fn core_for(&self, engine: Resources) -> Result<Option<SemaphorePermit<'_>>> {
        engine.takes_core.then(|| self.acquire(&self.cores)).transpose()
    }

    /// Waits until the voice may be called. That lasts until the result is dropped.
    fn turn_of(&self, voice: u16) -> Result<impl Sized> {
        let (resources, calls) = &self.voices[usize::from(voice)];
        Ok((self.acquire(calls)?, self.core_for(*resources)?))
    }

    fn is_going(&self) -> bool {
        !self.cores.is_closed()
    }

    /// Ends, with `None`, as soon as the pool is stopped or the next stage is gone.
    fn speak(&self, to_asr: &Sender<Spoken>, to_finished: &Sender<Finished>) -> Option<()> {
        loop {
            let WorkItem { task, source, cache } = (self.next)().filter(|_| self.is_going())?;
            let (_, voice) = task.id;
            let speech = match source {
                Ok(Ok(source)) => self.stages.speak(source, voice, &*cache, || self.turn_of(voice.unwrap_or_default())),
                Ok(Err(failure)) => Ok(Err(failure)),
                Err(fatal) => Err(fatal),
            };
            let speech = match speech {
                Ok(speech) => speech,
                Err(fatal) => return to_finished.send_blocking((task.keys().next()?, Err(fatal))).ok(),
            };
            for (key, &(_, seed)) in task.keys().zip(&task.takes) {
                let sound = match &speech {
                    Ok(speech) => self.stages.condition(speech, key.variant, seed, &*cache),
                    Err(failure) => Ok(Err(failure.clone())),
                };
                match sound {
                    Ok(Ok(sound)) => to_asr.send_blocking((key, (task.text.clone(), sound))).ok()?,
                    Ok(Err(failure)) => to_finished.send_blocking((key, Ok(Err(failure)))).ok()?,
                    Err(fatal) => return to_finished.send_blocking((key, Err(fatal))).ok(),
                }
            }
        }
    }

    fn transcribe(&self, asr: Resources, spoken: &Receiver<Spoken>, to_finished: &Sender<Finished>) -> Option<()> {
        loop {
            let first = spoken.recv_blocking().ok().filter(|_| self.is_going())?;
            let core = self.core_for(asr).ok()?;
            let waiting = std::iter::from_fn(|| spoken.try_recv().ok());
            let (keys, batch): (Vec<_>, _) = std::iter::once(first).chain(waiting).take(asr.batch_size).unzip();
            let attempts = self.stages.hear(batch, &self.backend);
            drop(core);
            keys.into_iter().zip(attempts).try_for_each(|finished| to_finished.send_blocking(finished).ok())?;
        }
    }
}

fn spawn(name: &str, work: impl FnOnce() -> Option<()> + Send + 'static) -> Result<()> {
    let spawned = thread::Builder::new().name(name.into()).spawn(work);
    spawned
        .map(drop)
        .map_err(|cause| Error::Device(message!("cannot start a worker thread: {cause}; try fewer {JobJobs}")))
}
