//! One take, with its errors found.

use mishear_base::error::Result;
use mishear_text::score::{Metric, Score, Thresholds};

use super::profile::Profile;
use crate::audit::errors::{self, Finding};
use crate::store::Pair;

pub struct Judged<'a> {
    pub pair: &'a Pair,
    pub score: Score,
    pub(in crate::audit) findings: Vec<Finding>,
    pub is_looping: bool,
    /// With its errors, even if it loops.
    pub profile: Profile,
}

impl<'a> Judged<'a> {
    pub fn new(pair: &'a Pair, metric: Metric, thresholds: Thresholds) -> Result<Self> {
        let score = pair.score_under(metric)?;
        let findings = if score.errors > 0 { errors::find(pair, metric)? } else { Vec::new() };
        let mut profile = Profile { length: score.ref_chars, ..Profile::default() };
        profile.severity[thresholds.bucket(score) as usize] = 1;
        for finding in &findings {
            profile.causes[finding.cause as usize] += 1;
            profile.edits[finding.edit as usize] += 1;
        }
        Ok(Self { pair, score, findings, is_looping: pair.flags.iter().any(|flag| flag == "looping"), profile })
    }
}
