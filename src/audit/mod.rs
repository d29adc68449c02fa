//! What a run's noise looks like.

mod text;

use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

use crate::error::Result;
use crate::score::align::{Edit, align};
use crate::score::{Norm, Score, Severity, Thresholds};
use crate::store::{Database, Failure, Run, Slot};

pub struct Audit {
    run: Run,
    norm: Norm,
    thresholds: Thresholds,
    takes: u64,
    pending: u64,
    score: Score,
    cer_sum: f64,
    /// Counted by [`Edit`].
    edits: [u64; 4],
    severity: [u64; 5],
    flags: BTreeMap<String, u64>,
    failures: Vec<(String, Failure)>,
}

impl Audit {
    pub async fn of(database: &Database, run: Run, norm: Norm, thresholds: Thresholds) -> Result<Self> {
        let mut audit = Self {
            run: run.clone(),
            norm,
            thresholds,
            takes: 0,
            pending: 0,
            score: Score::default(),
            cer_sum: 0.0,
            edits: [0; 4],
            severity: [0; 5],
            flags: BTreeMap::new(),
            failures: Vec::new(),
        };
        database.each_slot(&run, |slot| audit.add(slot)).await?;
        Ok(audit)
    }

    fn add(&mut self, slot: Slot) -> Result<()> {
        match slot {
            Slot::Pending => self.pending += 1,
            Slot::Failed(pair, failure) => self.failures.push((pair.id, failure)),
            Slot::Done(pair) => {
                let score = pair.score_under(self.norm)?;
                self.takes += 1;
                for edit in align(&self.norm.apply(&pair.text)?, &self.norm.apply(&pair.asr_text)?) {
                    self.edits[edit as usize] += 1;
                }
                self.score += score;
                self.cer_sum += score.cer().unwrap_or(0.0);
                self.severity[self.thresholds.bucket(score) as usize] += 1;
                pair.flags.into_iter().for_each(|flag| *self.flags.entry(flag).or_default() += 1);
            }
        }
        Ok(())
    }

    fn mean_cer(&self) -> Option<f64> {
        (self.takes > 0).then(|| self.cer_sum / self.takes as f64)
    }

    pub fn to_json(&self) -> Value {
        let severity: Map<_, _> =
            Severity::ALL.iter().zip(self.severity).map(|(name, count)| (name.to_string(), count.into())).collect();
        let failure =
            |(id, failure): &(String, Failure)| json!({ "id": id, "stage": failure.stage, "reason": failure.reason });
        json!({
            "run": self.run.name,
            "norm": self.norm.to_string(),
            "takes": self.takes,
            "failed": self.failures.len(),
            "pending": self.pending,
            "corpus_cer": self.score.cer(),
            "mean_cer": self.mean_cer(),
            "errors": self.score.errors,
            "ref_chars": self.score.ref_chars,
            "substitutions": self.edits[Edit::Substitute as usize],
            "deletions": self.edits[Edit::Delete as usize],
            "insertions": self.edits[Edit::Insert as usize],
            "thresholds": self.thresholds.edges(),
            "severity": severity,
            "flags": self.flags,
            "failures": self.failures.iter().map(failure).collect::<Vec<_>>(),
            "provenance": self.run.provenance(),
        })
    }
}
