//! How well the recogniser's confidence finds its errors.
//!
//! Each unit of a transcript has the probability of the token that it is in. A deletion is in no token.

use std::collections::BTreeMap;

use mishear_base::error::Result;
use mishear_report::{Series, Table, percent, rate};
use mishear_text::score::Metric;
use mishear_text::score::steps::align;
use serde_json::{Value, json};

use crate::store::Pair;

const BINS: usize = 10;
/// Log probabilities are stored to this part of 1.
const PARTS: f64 = 1e6;

#[derive(Default)]
pub struct Confidence {
    /// How many units were right and how many wrong, by their log probability in parts.
    counts: BTreeMap<i64, [u64; 2]>,
    deletions: u64,
}

#[derive(Clone, Copy, Default)]
struct Bin {
    units: u64,
    right: u64,
    confidence: f64,
}

impl Bin {
    /// Its mean confidence, and the share of it that is right.
    fn shares(self) -> [f64; 2] {
        [self.confidence, self.right as f64].map(|sum| sum / self.units as f64)
    }
}

impl Confidence {
    /// That of one take. `None` if no token has a log probability.
    pub fn of(pair: &Pair, Metric { norm, unit }: Metric) -> Result<Option<Self>> {
        let by_character = Vec::from_iter(pair.tokens.iter().flat_map(|word| word.text.chars().map(|_| word.logprob)));
        if by_character.iter().all(Option::is_none) {
            return Ok(None);
        }
        let mut own = Self::default();
        for step in align(&pair.text, &pair.asr_text, norm, unit)? {
            let is_wrong = step.cause.is_some();
            // A unit of several tokens is as sure as the least sure of them.
            match by_character[step.heard_at].iter().flatten().copied().reduce(f64::min) {
                _ if step.edit == "deletion" => own.deletions += 1,
                Some(logprob) => {
                    own.counts.entry((logprob * PARTS).round() as i64).or_default()[usize::from(is_wrong)] += 1
                }
                None => {}
            }
        }
        Ok(Some(own))
    }

    pub fn add(&mut self, other: Self) {
        self.deletions += other.deletions;
        for (logprob, [right, wrong]) in other.counts {
            let counts = self.counts.entry(logprob).or_default();
            *counts = [counts[0] + right, counts[1] + wrong];
        }
    }

    /// The units, and the wrong ones among them.
    fn totals(&self) -> (u64, u64) {
        self.counts.values().fold((0, 0), |(all, errors), [right, wrong]| (all + right + wrong, errors + wrong))
    }

    /// The area under the precision-recall curve of calling the least sure units wrong, as average precision.
    fn average_precision(&self) -> Option<f64> {
        let (mut called, mut found, mut area) = (0, 0, 0.0);
        for [right, wrong] in self.counts.values() {
            (called, found) = (called + right + wrong, found + wrong);
            area += *wrong as f64 * found as f64 / called as f64;
        }
        (found > 0).then(|| area / found as f64)
    }

    /// Those that have a unit, each with its ends.
    fn bins(&self) -> Vec<([f64; 2], Bin)> {
        let mut bins = [Bin::default(); BINS];
        for (&logprob, &[right, wrong]) in &self.counts {
            let confidence = (logprob as f64 / PARTS).exp();
            let bin = &mut bins[((confidence * BINS as f64) as usize).min(BINS - 1)];
            (bin.units, bin.right) = (bin.units + right + wrong, bin.right + right);
            bin.confidence += confidence * (right + wrong) as f64;
        }
        let ends = |index: usize| [index, index + 1].map(|end| end as f64 / BINS as f64);
        bins.into_iter().enumerate().filter(|(_, bin)| bin.units > 0).map(|(index, bin)| (ends(index), bin)).collect()
    }

    /// The mean gap between a bin's confidence and its share that is right.
    fn calibration_error(&self) -> Option<f64> {
        let (gaps, (all, _)) =
            (self.bins().into_iter().map(|(_, bin)| (bin.confidence - bin.right as f64).abs()), self.totals());
        (all > 0).then(|| gaps.sum::<f64>() / all as f64)
    }

    pub fn to_table(&self, units: &str) -> Table {
        let mut table = Table::new(["confidence", &format!(">{units}"), ">mean confidence", ">right"]);
        for ([from, to], bin) in self.bins() {
            let [confidence, right] = bin.shares();
            let cells = [format!("{from:.1} to {to:.1}"), bin.units.to_string(), format!("{:.1}%", 100.0 * confidence)];
            table.bar_row(cells.into_iter().chain([percent(bin.right, bin.units)]), right);
        }
        table
    }

    pub fn note(&self) -> String {
        let ((all, wrong), area, gap) = (self.totals(), rate(self.average_precision()), rate(self.calibration_error()));
        format!(
            "For finding errors, the area under the precision-recall curve is {area}; guessing gives {}. \
             The calibration error is {gap}. Deletions have no token, and are left out: {}.",
            rate((all > 0).then(|| wrong as f64 / all as f64)),
            self.deletions
        )
    }

    /// The calibration curve, in percent.
    pub fn to_bars(&self) -> (Vec<String>, Vec<Series>) {
        let bins = self.bins();
        let series = |(which, name): (usize, &str)| {
            (name.into(), bins.iter().map(|(_, bin)| 100.0 * bin.shares()[which]).collect())
        };
        (
            bins.iter().map(|([_, to], _)| format!("{to:.1}")).collect(),
            [(1, "right"), (0, "mean confidence")].map(series).into(),
        )
    }

    pub fn to_json(&self) -> Value {
        let bin = |([from, to], bin): ([f64; 2], Bin)| json!({ "from": from, "to": to, "units": bin.units, "confidence": bin.shares()[0], "accuracy": bin.shares()[1] });
        let (units, wrong) = self.totals();
        json!({
            "units": units, "wrong": wrong, "deletions": self.deletions, "average_precision": self.average_precision(),
            "calibration_error": self.calibration_error(), "calibration": Value::from_iter(self.bins().into_iter().map(bin)),
        })
    }
}
