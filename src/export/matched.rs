//! How near a matched export came to its target, and what would bring it nearer.

use std::collections::BTreeMap;

use mishear_report::counted;
use mishear_text::score::{Severity, stats};
use serde_json::{Map, Value, json};

use super::matching::Target;

pub struct Matched {
    pub target: Target,
    pub counts: [u64; 5],

    /// The buckets of all the takes that were on offer.
    pub by_condition: BTreeMap<String, [u64; 5]>,
    /// Utterances that had no take to offer.
    pub left_out: u64,
}

impl Matched {
    pub fn to_json(&self) -> Value {
        let buckets = |values: [Value; 5]| {
            Severity::ALL.map(|each| each.to_string()).into_iter().zip(values).collect::<Map<_, _>>()
        };
        json!({
            "note": "One take of each utterance was selected to match the target, so the shares are chosen and not measured. No transcript was edited.",
            "target": self.target.name,
            "target_shares": buckets(self.target.shares().map(Value::from)),
            "severity": buckets(self.counts.map(Value::from)),
            "distance": stats::distance(self.counts, self.target.weights),
            "short": self.short().map(Severity::name).collect::<Value>(),
            "utterances_left_out": self.left_out,
        })
    }

    fn total(&self) -> f64 {
        self.counts.iter().sum::<u64>() as f64
    }

    fn wanted(&self, bucket: Severity) -> f64 {
        self.target.shares()[bucket as usize] * self.total()
    }

    /// The buckets that lack more than rounding explains.
    fn short(&self) -> impl Iterator<Item = Severity> {
        Severity::ALL
            .into_iter()
            .filter(|&bucket| self.wanted(bucket) - self.counts[bucket as usize] as f64 > 1.0 - 1e-9)
    }

    fn over(&self) -> impl Iterator<Item = Severity> {
        Severity::ALL.into_iter().filter(|&bucket| self.counts[bucket as usize] as f64 > self.wanted(bucket) + 0.5)
    }

    pub fn log(&self) {
        let share = |bucket: Severity| {
            let (count, wanted) = (self.counts[bucket as usize] as f64, self.wanted(bucket));
            format!(
                "{bucket} {:.1}% ({:.1}%)",
                100.0 * count / self.total().max(1.0),
                100.0 * wanted / self.total().max(1.0)
            )
        };
        tracing::info!(
            "matched to {}, whose shares are in brackets: {}",
            self.target.name,
            Severity::ALL.map(share).join(", ")
        );
        if self.left_out > 0 {
            tracing::warn!(
                "{} left out, for lack of a finished take that passes the filter",
                counted(self.left_out, "utterance")
            );
        }
        for bucket in self.short() {
            let (count, wanted) = (counted(self.counts[bucket as usize], "utterance"), self.wanted(bucket));
            tracing::warn!("{bucket} is short, with {count} of {wanted:.0}. {}", self.advice(bucket));
        }
        for bucket in self.over().filter(|_| self.short().next().is_some()) {
            let (count, wanted) = (counted(self.counts[bucket as usize], "utterance"), self.wanted(bucket));
            tracing::warn!(
                "{bucket} is over, with {count} for {wanted:.0}: they have no take in a bucket that is short"
            );
        }
    }

    fn advice(&self, bucket: Severity) -> String {
        let yield_of = |counts: &[u64; 5]| counts[bucket as usize] as f64 / counts.iter().sum::<u64>() as f64;
        let best =
            self.by_condition.iter().map(|(name, counts)| (name, yield_of(counts))).max_by(|a, b| a.1.total_cmp(&b.1));
        let general = match bucket {
            _ if self.over().all(|over| over > bucket) => {
                "Add voices, or a milder condition such as clean or speed:0.9"
            }
            Severity::Perfect | Severity::Minor => "Add voices, or a mild condition such as speed:0.9",
            Severity::Moderate => "Add voices, or a condition such as white:15",
            Severity::Major => "Add a harsher condition, such as white:5",
            _ => "Add a harsh condition, such as white:0",
        };
        match best.filter(|(_, share)| *share > 0.0 && self.by_condition.len() > 1) {
            Some((name, share)) => {
                format!("{general}; so far {name} gives the most, {:.0}% of its takes", 100.0 * share)
            }
            None => general.into(),
        }
    }
}
