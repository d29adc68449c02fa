//! Failures that may be the fault of a worker, and not of their rows. Another worker tries each before it is stored.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use super::roster::Roster;
use crate::pipeline::execute::task::TaskId;
use crate::pipeline::writer::Made;

/// The failures of one task after which no other worker is waited for.
const MOST_TRIES: usize = 4;
/// How long the last tasks wait for another worker, if theirs has made no take; and if it has left too.
const WAIT_IF_UNPROVEN: Duration = Duration::from_secs(3);
const WAIT_IF_LEFT: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Doubts(BTreeMap<TaskId, Doubt>);

pub struct Doubt {
    pub failures: Vec<Made>,
    /// Whom it failed on, once for each time.
    pub workers: Vec<String>,
    since: Instant,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Waiting,
    ToSend,
    Sent,
}

impl Doubts {
    /// Takes in a worker's answer to a task: those of its takes that failed, if any.
    pub fn note(&mut self, task: TaskId, worker: &str, failures: Vec<Made>, now: Instant) {
        let mut workers = self.0.remove(&task).map(|doubt| doubt.workers).unwrap_or_default();
        if !failures.is_empty() {
            workers.push(worker.into());
            self.0.insert(task, Doubt { failures, workers, since: now, state: State::Waiting });
        }
    }

    pub fn forget(&mut self, task: TaskId) {
        self.0.remove(&task);
    }

    pub fn get(&self, task: TaskId) -> Option<&Doubt> {
        self.0.get(&task)
    }

    /// Chooses those to send again, and returns the failures that stand. `lacking` is the number of takes that the run lacks.
    pub fn review(&mut self, roster: &Roster, lacking: usize) -> Vec<Made> {
        let are_last = self.0.values().map(|doubt| doubt.failures.len()).sum::<usize>() >= lacking;
        let stands = |_: &TaskId, doubt: &mut Doubt| doubt.review(roster, are_last);
        self.0.extract_if(.., stands).flat_map(|(_, doubt)| doubt.failures).collect()
    }

    pub fn to_send(&self) -> impl Iterator<Item = &Doubt> {
        self.0.values().filter(|doubt| doubt.state == State::ToSend)
    }

    pub fn note_sent(&mut self, task: TaskId) {
        if let Some(doubt) = self.0.get_mut(&task) {
            doubt.state = State::Sent;
        }
    }

    /// For when the queue is empty, and so has lost those that were sent.
    pub fn forget_sending(&mut self) {
        self.0.values_mut().for_each(|doubt| doubt.state = State::Waiting);
    }
}

impl Doubt {
    /// Returns whether its failures stand.
    fn review(&mut self, roster: &Roster, are_last: bool) -> bool {
        let credible = Vec::from_iter(self.workers.iter().filter(|worker| !roster.has_left(worker)));
        let proven = BTreeSet::from_iter(credible.iter().filter(|worker| roster.last_made(worker).is_some()));
        let has_another = roster.available().any(|worker| !self.workers.contains(worker));
        if proven.len() > 1 {
            return true;
        } else if has_another && credible.len() < MOST_TRIES {
            if self.state == State::Waiting {
                self.state = State::ToSend;
            }
            return false;
        } else if self.state == State::Sent && roster.available().next().is_some() {
            return false;
        }
        let works_since = credible.iter().any(|worker| roster.last_made(worker) >= Some(self.since));
        let wait = match (proven.len(), credible.len()) {
            (0, 0) => WAIT_IF_LEFT,
            (0, _) => WAIT_IF_UNPROVEN,
            _ => Duration::ZERO,
        };
        works_since || are_last && self.since.elapsed() >= wait
    }
}
