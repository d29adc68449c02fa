//! Whether a worker's failures look like its own fault, and not that of the rows.

use std::collections::HashSet;

use mishear_base::Message;
use mishear_base::message;

use crate::pipeline::writer::{LONGEST_STREAK, Made};

/// A worker that has never made a take leaves after this many, once it finds no other task to prove itself on.
const FEWEST_TO_JUDGE: usize = 3;

#[derive(Default)]
pub struct Health {
    pub made: usize,
    pub failed: usize,
    /// The rows that have failed since its last take, and had not failed for anyone before.
    streak: HashSet<u32>,
    last_reason: String,
}

impl Health {
    /// `takes` are those of one task.
    pub fn note(&mut self, takes: &[Made], failed_before: bool) {
        for (key, outcome) in takes {
            let Err(failure) = outcome else { continue };
            self.failed += 1;
            self.streak.extend((!failed_before).then_some(key.row));
            self.last_reason.clone_from(&failure.reason);
        }
        let made = takes.iter().filter(|(_, outcome)| outcome.is_ok()).count();
        if made > 0 {
            self.made += made;
            self.streak.clear();
        }
    }

    /// Why it must leave the work to others, if it must.
    pub fn fault(&self, is_idle: bool) -> Option<Message> {
        self.fault_from(if is_idle && self.made == 0 { FEWEST_TO_JUDGE } else { LONGEST_STREAK })
    }

    /// Why it cannot end as one that has done its work, if it cannot.
    pub fn last_fault(&self) -> Option<Message> {
        self.fault_from(1).filter(|_| self.made == 0)
    }

    fn fault_from(&self, streak: usize) -> Option<Message> {
        let (count, reason) = (self.streak.len(), &self.last_reason);
        (count >= streak).then(|| match count {
            1 => message!("its only utterance failed: {reason}"),
            _ => message!("{count} utterances in a row failed on it; the last: {reason}"),
        })
    }
}
