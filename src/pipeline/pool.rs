//! The worker pool.
//!
//! ```text
//! plan ─▶ speakers ─▶ listeners ─▶ the one writer
//!             └──── failures ─────────▶┘
//! ```
//! Each stage has `jobs` threads, and both draw on `jobs` cores. So the cores stay busy whichever
//! stage is the slower, and a recogniser on a GPU leaves them all to the speakers.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use async_channel::{Receiver, Sender};
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::plan::Todo;
use super::stages::{Attempt, Sound, Stages};
use super::{Progress, Status};
use crate::corpus::Utterance;
use crate::error::{Error, Result};
use crate::store::{Database, Record, Run, Take};

/// This many new failures in a row stop a run. Rows that failed before do not count, so that the
/// same command again always gets further.
const LONGEST_STREAK: usize = 25;

/// The most records that wait for the writer, and so the most that one transaction saves.
const BACKLOG: usize = 256;

type Spoken = (Todo, Utterance, Sound);
type Finished = (Todo, Utterance, Attempt<Take>);

struct Shared {
    stages: Arc<Stages>,
    backend: String,
    next: AtomicUsize,
    /// Closed to stop the pool: work in hand is finished, and no more is begun.
    cores: Semaphore,
    /// For each voice that runs elsewhere, its own limit in place of the cores.
    lines: Vec<Option<Semaphore>>,
    runtime: Handle,
}

pub struct Pool {
    shared: Arc<Shared>,
    finished: Receiver<Finished>,
}

impl Pool {
    pub fn start(stages: Arc<Stages>, backend: String, jobs: usize) -> Result<Self> {
        let elsewhere: Vec<_> =
            stages.voices.iter().map(|voice| voice.tts.concurrency().map(|calls| calls.max(1))).collect();
        let lines = elsewhere.iter().map(|calls| calls.map(Semaphore::new)).collect();
        let shared = Shared {
            stages,
            backend,
            lines,
            next: AtomicUsize::new(0),
            cores: Semaphore::new(jobs),
            runtime: Handle::current(),
        };
        let (to_listeners, spoken) = async_channel::bounded(jobs);
        let (to_writer, finished) = async_channel::bounded(BACKLOG);
        let pool = Self { shared: Arc::new(shared), finished };
        for _ in 0..jobs + elsewhere.iter().flatten().sum::<usize>() {
            let (shared, to_listeners, failures) = (Arc::clone(&pool.shared), to_listeners.clone(), to_writer.clone());
            spawn("speaker", move || shared.speak(&to_listeners, &failures))?;
        }
        for _ in 0..jobs {
            let (shared, spoken, to_writer) = (Arc::clone(&pool.shared), spoken.clone(), to_writer.clone());
            spawn("listener", move || shared.listen(&spoken, &to_writer))?;
        }
        Ok(pool)
    }

    /// Saves what the workers make until they end, or until `stop` and then their work in hand.
    pub async fn write(
        self,
        (database, run): (&Database, &Run),
        mut progress: Progress,
        report: &mut (dyn FnMut(&Progress) + Send),
        stop: impl Future<Output = ()>,
    ) -> Status {
        let mut stop = std::pin::pin!(stop);
        let (mut status, mut streak) = (Status::Finished, 0);
        report(&progress);
        loop {
            let first = tokio::select! {
                biased;
                () = &mut stop, if status == Status::Finished => {
                    self.halt(&mut status, Status::Interrupted);
                    continue;
                }
                first = self.finished.recv() => first,
            };
            let Ok(first) = first else { break };
            let waiting = std::iter::from_fn(|| self.finished.try_recv().ok()).take(BACKLOG);
            let mut records = Vec::new();
            for (todo, utterance, attempt) in std::iter::once(first).chain(waiting) {
                let outcome = match attempt {
                    Ok(outcome) => outcome,
                    Err(fatal) => {
                        self.halt(&mut status, Status::Stopped(fatal.to_string()));
                        continue;
                    }
                };
                progress.done += 1;
                match &outcome {
                    Ok(take) => {
                        progress.score += take.score;
                        streak = 0;
                    }
                    Err(failure) => {
                        tracing::warn!("row {:?} failed: {}", utterance.id, failure.reason);
                        progress.failed += 1;
                        streak += usize::from(!todo.failed_before);
                        if streak == LONGEST_STREAK {
                            let reason = format!("{streak} takes in a row failed; the last: {}", failure.reason);
                            self.halt(&mut status, Status::Stopped(reason));
                        }
                    }
                }
                let (voice, condition) = self.shared.stages.sweep.names(todo.variant);
                records.push(Record { id: utterance.id, part: utterance.part, voice, condition, outcome });
            }
            if let Err(error) = database.save(run, &records).await {
                return Status::Stopped(error.to_string());
            }
            report(&progress);
        }
        match status {
            _ if progress.done == progress.total => Status::Finished,
            Status::Finished => Status::Stopped("a worker thread ended early".into()),
            halted => halted,
        }
    }

    /// Stops the pool. The first reason given is the one that is kept.
    fn halt(&self, status: &mut Status, reason: Status) {
        self.shared.cores.close();
        if *status == Status::Finished {
            *status = reason;
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shared.cores.close();
    }
}

impl Shared {
    /// Waits for a core, or for a free line to `voice` if that runs elsewhere.
    fn turn(&self, voice: Option<u16>) -> Result<SemaphorePermit<'_>> {
        let line = voice.and_then(|voice| self.lines[usize::from(voice)].as_ref());
        let permit =
            self.runtime.block_on(line.unwrap_or(&self.cores).acquire()).ok().filter(|_| !self.cores.is_closed());
        permit.ok_or_else(|| Error::Conflict("the run is stopping".into()))
    }

    /// Ends, with `None`, as soon as the pool is stopped or the next stage is gone.
    fn speak(&self, to_listeners: &Sender<Spoken>, to_writer: &Sender<Finished>) -> Option<()> {
        while !self.cores.is_closed() {
            let todo = *self.stages.plan.todo.get(self.next.fetch_add(1, Ordering::Relaxed))?;
            let utterance = self.stages.corpus.utterance(todo.row);
            match self.stages.sound(todo, &utterance, || self.turn(todo.variant.voice)) {
                Ok(Ok(sound)) => to_listeners.send_blocking((todo, utterance, sound)).ok()?,
                Ok(Err(failure)) => to_writer.send_blocking((todo, utterance, Ok(Err(failure)))).ok()?,
                Err(fatal) => to_writer.send_blocking((todo, utterance, Err(fatal))).ok()?,
            }
        }
        None
    }

    fn listen(&self, spoken: &Receiver<Spoken>, to_writer: &Sender<Finished>) -> Option<()> {
        loop {
            let (todo, utterance, sound) = spoken.recv_blocking().ok().filter(|_| !self.cores.is_closed())?;
            let core = if self.backend == "cpu" { Some(self.turn(None).ok()?) } else { None };
            let attempt = self.stages.hear(&utterance, sound, &self.backend);
            drop(core);
            to_writer.send_blocking((todo, utterance, attempt)).ok()?;
        }
    }
}

fn spawn(name: &str, work: impl FnOnce() -> Option<()> + Send + 'static) -> Result<()> {
    let spawned = thread::Builder::new().name(name.into()).spawn(work);
    spawned.map(drop).map_err(|cause| Error::Engine(format!("cannot start a worker thread: {cause}; try fewer --jobs")))
}
