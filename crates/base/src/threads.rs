//! Small helpers for work that leaves tokio's threads.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;

use rayon::prelude::*;

use super::error::{Error, Result};

/// Locks a mutex whose value stays valid even if a holder panicked.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The cores that this process may use.
pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

thread_local!(static GRANTED: Cell<usize> = const { Cell::new(1) });

/// Lets an engine keep this many cores busy during `work`, on this thread's behalf.
pub fn with_cores<T>(cores: usize, work: impl FnOnce() -> T) -> T {
    let before = GRANTED.replace(cores.max(1));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    GRANTED.set(before);
    outcome.unwrap_or_else(|panic| panic::resume_unwind(panic))
}

/// The cores that [`with_cores`] has given this thread, or else 1.
pub fn granted_cores() -> usize {
    GRANTED.get()
}

/// Runs slow, blocking work without holding up the runtime.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|cause| Error::Engine(cause.to_string()))?
}

/// Maps each item on plain threads, at most `threads` at a time, and stops at the first error.
///
/// For work that takes a lock or runs a model, which must stay off rayon's threads. One of those that
/// waits for another pool starts its next job meanwhile, and that job would wait for ever
/// for a lock that the same thread holds. Filling a `OnceCell` holds such a lock.
pub fn try_map<T: Sync, U: Send>(items: &[T], threads: usize, work: impl Fn(&T) -> Result<U> + Sync) -> Result<Vec<U>> {
    let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let work_through = || {
        while let index = next.fetch_add(1, Ordering::SeqCst)
            && let Some(item) = items.get(index)
        {
            let result = work(item);
            if result.is_err() {
                next.store(items.len(), Ordering::SeqCst);
            }
            lock(&done).push((index, result));
        }
    };
    thread::scope(|scope| {
        // This thread works too, so one that cannot be started only costs time.
        (1..threads.min(items.len())).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work_through)));
        work_through();
    });
    let mut done = done.into_inner().unwrap_or_else(PoisonError::into_inner);
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}

/// Does two things at once, on plain threads as [`try_map`] does.
pub fn join<A, B: Send>(first: impl FnOnce() -> A, second: impl Fn() -> B + Sync) -> (A, B) {
    thread::scope(|scope| {
        let (other, own) = (thread::Builder::new().spawn_scoped(scope, &second), first());
        let finish =
            |other: thread::ScopedJoinHandle<B>| other.join().unwrap_or_else(|panic| panic::resume_unwind(panic));
        (own, other.map_or_else(|_| second(), finish))
    })
}

/// Maps a stream on every core, a few hundred items at a time, while `consume` takes the results in order.
///
/// `consume` gets the new thread, and must not use rayon. The caller may be one of rayon's, and so must do the mapping.
pub fn map_in_parallel<T: Send, U: Send, V: Send>(
    items: impl Iterator<Item = T>,
    work: impl Fn(T) -> U + Sync,
    consume: impl FnOnce(&mut dyn Iterator<Item = U>) -> V + Send,
) -> V {
    let (mut items, (sender, batches)) = (items.fuse(), mpsc::sync_channel::<Vec<U>>(1));
    thread::scope(|scope| {
        let consumer = scope.spawn(move || consume(&mut batches.into_iter().flatten()));
        while let batch = Vec::from_iter(items.by_ref().take(512))
            && !batch.is_empty()
            && sender.send(batch.into_par_iter().map(&work).collect()).is_ok()
        {}
        drop(sender);
        consumer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

pub fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("no message")
}

/// For a library that panics where it should return an error. Gives the panic's message, and does not print it.
pub fn catch_quietly<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    thread_local!(static IS_CAUGHT: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_CAUGHT.get() {
                print(panic);
            }
        }));
    });
    let outer = IS_CAUGHT.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CAUGHT.set(outer);
    outcome.map_err(|panic| panic_message(&*panic).into())
}
