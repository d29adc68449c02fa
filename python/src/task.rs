//! Runs the library's work on a thread of its own, while the Python thread that asked for it waits without the GIL.
//!
//! That thread wakes to hear Ctrl-C, to log, and to make the calls into Python that the work needs. No other thread
//! runs Python code, so a user's model keeps its thread's settings, and Ctrl-C can break into it.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{process, thread};

use mishear::{Database, Error, Result};
use pyo3::prelude::*;
use tokio::sync::Notify;

use super::errors::exception;
use super::logging;

const BETWEEN_CHECKS: Duration = Duration::from_millis(50);
/// How long abandoned work is given to let go of its database.
const GRACE: Duration = Duration::from_secs(1);

/// It is given the package's `Host`. An error interrupts the task.
type Call = Box<dyn FnOnce(&Bound<'_, PyAny>) -> PyResult<()> + Send>;

/// The work's way to the waiting thread.
#[derive(Clone)]
pub struct Task {
    /// `None` says that the work has ended.
    calls: Sender<Option<Call>>,
    stopping: Arc<Stopping>,
}

#[derive(Default)]
struct Stopping {
    /// Whether the work listens for `finish`, and then saves what it has in hand.
    has_work_to_save: AtomicBool,
    finish: Notify,
    abandon: Notify,
}

impl Task {
    /// Has the waiting thread make a call, and does not wait for it.
    pub fn post(&self, call: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<()> + Send + 'static) {
        let _ = self.calls.send(Some(Box::new(call)));
    }

    /// Waits for the call's result. Once the task is interrupted, the error is one that leaves a take pending.
    pub fn call<T: Send + 'static>(
        &self,
        call: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, result) = mpsc::channel();
        self.post(move |host| call(host).map(|value| drop(sender.send(value))));
        result.recv().map_err(|_| interrupted())
    }

    /// Completes at the first interruption. Until it is first polled, an interruption abandons the work.
    pub async fn stop_request(&self) {
        self.stopping.has_work_to_save.store(true, Ordering::SeqCst);
        self.stopping.finish.notified().await;
    }
}

pub fn wait_for<T: Send + 'static>(
    host: &Bound<'_, PyAny>,
    work: impl AsyncFnOnce(Task) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let py = host.py();
    require_first_process().map_err(|error| exception(py, error))?;
    logging::start();
    let ((calls, mut requests), stopping) = (mpsc::channel(), Arc::<Stopping>::default());
    let task = Task { calls, stopping: Arc::clone(&stopping) };
    let worker = thread::Builder::new().stack_size(8 << 20).spawn(move || to_its_end(task, work))?;
    let serve = |call: Option<Call>| {
        logging::pass_on(host)?;
        call.map_or(Ok(()), |call| call(host))?;
        py.check_signals()
    };
    loop {
        let (call, has_ended) = next(py, &mut requests);
        if let Err(interruption) = serve(call) {
            let stopped = if has_ended { Ok(()) } else { stop(host, &mut requests, &stopping) };
            stopping.abandon.notify_one();
            return stopped.and(Err(interruption));
        } else if has_ended {
            let result = py.detach(|| worker.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            return result.map_err(|error| exception(py, error));
        }
    }
}

fn to_its_end<T>(task: Task, work: impl AsyncFnOnce(Task) -> Result<T>) -> Result<T> {
    /// Says so even after a panic.
    struct End(Task);
    impl Drop for End {
        fn drop(&mut self) {
            let _ = self.0.calls.send(None);
        }
    }
    let End(task) = &End(task);
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
    runtime.map_err(|cause| Error::Engine(format!("cannot start a thread: {cause}")))?.block_on(async {
        tokio::select! {
            biased;
            () = task.stopping.abandon.notified() => Err(interrupted()),
            result = work(task.clone()) => result,
        }
    })
}

/// Any call that comes within a moment, and whether the work has ended.
fn next(py: Python<'_>, requests: &mut Receiver<Option<Call>>) -> (Option<Call>, bool) {
    match py.detach(move || requests.recv_timeout(BETWEEN_CHECKS)) {
        Ok(Some(call)) => (Some(call), false),
        Err(mpsc::RecvTimeoutError::Timeout) => (None, false),
        _ => (None, true),
    }
}

/// Refuses further calls, and waits for the takes in hand to be saved. A second interruption ends the wait.
fn stop(host: &Bound<'_, PyAny>, requests: &mut Receiver<Option<Call>>, stopping: &Stopping) -> PyResult<()> {
    let (is_saving, start) = (stopping.has_work_to_save.load(Ordering::SeqCst), Instant::now());
    if is_saving { &stopping.finish } else { &stopping.abandon }.notify_one();
    while !next(host.py(), requests).1 && (is_saving || start.elapsed() < GRACE) {
        host.py().check_signals()?;
    }
    logging::pass_on(host)
}

fn interrupted() -> Error {
    Error::Conflict("it was interrupted".into())
}

/// A forked process has none of its parent's threads, and would wait for them for ever.
fn require_first_process() -> Result<()> {
    static FIRST: OnceLock<u32> = OnceLock::new();
    if *FIRST.get_or_init(process::id) == process::id() {
        return Ok(());
    }
    Err(Error::Conflict(
        "this process was forked from one that had used mishear; start it with multiprocessing's \"spawn\" method"
            .into(),
    ))
}

/// Closes the database however the work ends, so that none is open between two calls.
pub async fn lend<T>(database: Database, work: impl AsyncFnOnce(&Database) -> Result<T>) -> Result<T> {
    let result = work(&database).await;
    database.close().await;
    result
}

pub async fn with_existing<T>(path: &Path, work: impl AsyncFnOnce(&Database) -> Result<T>) -> Result<T> {
    lend(Database::open_existing(path).await?, work).await
}
