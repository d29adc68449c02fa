//! The workers as a coordinator knows them: which are alive, and what each has done for its run.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use mishear_base::Remedy::WorkerRun;

use crate::pipeline::writer::Made;

/// Workers that are started with their coordinator get this long to connect.
const BEFORE_FIRST_REMINDER: Duration = Duration::from_secs(3);
const BETWEEN_REPORTS: Duration = Duration::from_secs(60);

pub struct Roster {
    /// By name.
    workers: BTreeMap<String, WorkerRecord>,
    /// When the workers were last listed, and when next to say that there is none.
    reported: Instant,
    reminder: Instant,
}

#[derive(Default)]
struct WorkerRecord {
    is_connected: bool,
    /// Whether it has refused the run, or stopped.
    has_left: bool,
    made: usize,
    failed: usize,
    last_made: Option<Instant>,
}

impl Roster {
    pub fn new() -> Self {
        Self { workers: BTreeMap::new(), reported: Instant::now(), reminder: Instant::now() + BEFORE_FIRST_REMINDER }
    }

    /// Takes in who is connected, and says what has changed. Tasks that are leased show a worker that the list may not.
    pub fn call(&mut self, connected: &[String], are_tasks_leased: bool) {
        for name in connected {
            self.workers.entry(name.clone()).or_default();
        }
        for (name, record) in &mut self.workers {
            let was_connected = std::mem::replace(&mut record.is_connected, connected.contains(name));
            if was_connected != record.is_connected {
                tracing::info!("{name} {}", if was_connected { "is gone" } else { "is connected" });
            }
        }
        let now = Instant::now();
        if are_tasks_leased || self.available().next().is_some() {
            self.reminder = now + BEFORE_FIRST_REMINDER;
        } else if now >= self.reminder {
            tracing::warn!("no worker is on this run; start one with {WorkerRun}");
            self.reminder = now + BETWEEN_REPORTS;
        }
        if self.reported.elapsed() >= BETWEEN_REPORTS {
            self.report();
        }
    }

    pub fn report(&mut self) {
        for (name, WorkerRecord { is_connected, has_left, made, failed, .. }) in &self.workers {
            let state = match (is_connected, has_left) {
                (_, true) => "has left the run",
                (true, _) => "alive",
                (false, _) => "gone",
            };
            tracing::info!("{name}: {made} made, {failed} failed; {state}");
        }
        self.reported = Instant::now();
    }

    pub fn note_takes(&mut self, name: &str, takes: &[Made], now: Instant) {
        let record = self.workers.entry(name.into()).or_default();
        let made = takes.iter().filter(|(_, outcome)| outcome.is_ok()).count();
        record.has_left = false;
        record.made += made;
        record.failed += takes.len() - made;
        if made > 0 {
            record.last_made = Some(now);
        }
    }

    pub fn note_leaving(&mut self, name: &str) {
        self.workers.entry(name.into()).or_default().has_left = true;
    }

    /// Those that may take a task of this run.
    pub fn available(&self) -> impl Iterator<Item = &String> {
        self.workers.iter().filter(|(_, record)| record.is_connected && !record.has_left).map(|(name, _)| name)
    }

    pub fn has_left(&self, name: &str) -> bool {
        self.workers.get(name).is_some_and(|record| record.has_left)
    }

    pub fn last_made(&self, name: &str) -> Option<Instant> {
        self.workers.get(name)?.last_made
    }
}
