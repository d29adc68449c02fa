//! The waits within one attempt, for a turn and for a reply. Each long one is logged.

use std::num::NonZero;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::threads::lock;

const LONG_TURN: Duration = Duration::from_secs(1);
const LONG_REPLY: Duration = Duration::from_secs(10);
/// Many threads wait at once, and one line speaks for them all.
const BETWEEN_LINES: Duration = Duration::from_secs(30);

pub struct Waits {
    address: String,
    /// The earliest that the next request may leave.
    next_turn: Mutex<Instant>,
    turn_logged: Throttle,
    reply_logged: Throttle,
}

impl Waits {
    pub fn new(address: String) -> Self {
        let (turn_logged, reply_logged) = Default::default();
        Self { address, next_turn: Mutex::new(Instant::now()), turn_logged, reply_logged }
    }

    pub fn for_turn(&self, per_minute: NonZero<u32>) {
        let wait = take_turn(&mut lock(&self.next_turn), Instant::now(), per_minute.get());
        if wait >= LONG_TURN && self.turn_logged.allows() {
            let seconds = wait.as_secs_f64();
            tracing::info!("{}: waiting {seconds:.0} s, to keep to {per_minute} requests a minute", self.address);
        }
        thread::sleep(wait);
    }

    /// Runs `call`, which ends within `timeout`, and logs that it is still waiting for as long as it is.
    pub fn for_reply<T>(&self, timeout: Duration, call: impl FnOnce() -> T) -> T {
        let (start, (calling, ended)) = (Instant::now(), mpsc::channel::<()>());
        let watch = move || {
            while ended.recv_timeout(LONG_REPLY.min(timeout / 2)) == Err(RecvTimeoutError::Timeout) {
                if self.reply_logged.allows() {
                    let (address, waited, limit) = (&self.address, start.elapsed().as_secs_f64(), timeout.as_secs());
                    tracing::info!(
                        "{address}: still waiting for a reply after {waited:.0} s; the time-out is {limit} s"
                    );
                }
            }
        };
        thread::scope(|scope| {
            let _calling = calling;
            // If no thread can be had, only the line is lost.
            let _ = thread::Builder::new().spawn_scoped(scope, watch);
            call()
        })
    }
}

#[derive(Default)]
struct Throttle(Mutex<Option<Instant>>);

impl Throttle {
    fn allows(&self) -> bool {
        let mut last = lock(&self.0);
        let is_due = last.is_none_or(|last| last.elapsed() >= BETWEEN_LINES);
        if is_due {
            *last = Some(Instant::now());
        }
        is_due
    }
}

/// Books the next free turn, and gives the wait until it. Idle time earns no burst.
fn take_turn(next: &mut Instant, now: Instant, per_minute: u32) -> Duration {
    let turn = now.max(*next);
    *next = turn + Duration::from_secs(60) / per_minute;
    turn - now
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_leave_evenly_spaced_even_after_a_lull() {
        let start = Instant::now();
        let mut next = start;
        let waits = [0, 0, 1, 60, 60].map(|at| take_turn(&mut next, start + Duration::from_secs(at), 20).as_secs());
        assert_eq!(waits, [0, 3, 5, 0, 3]);
    }
}
