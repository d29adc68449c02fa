//! The audit for programs.

use super::errors::causes;
use mishear_text::score::Severity;
use mishear_text::score::align::Edit;
use mishear_text::score::stats::{self, RESAMPLES};
use serde_json::{Map, Value, json};

use super::confidence::Confidence;
use super::curves::Curve;
use super::oracle::Oracle;
use super::selection::selection;
use super::sets::Set;
use super::spans::Spans;
use super::summary::{Audit, NormTotal, QUANTILES};
use crate::store::{Pair, Run};

impl Audit {
    /// Every figure, with the failures and the provenance. `docs/auditing.md` lists the fields.
    pub fn to_json(&self) -> Value {
        let (options, tally) = (&self.options, &self.total.tally);
        let run = |index: &usize| &self.runs[*index].name;
        let norm = |NormTotal { norm, score, misspoken }: &NormTotal| {
            let misspoken = self.total.misspoken + misspoken;
            (
                norm.name(),
                json!({ "corpus_cer": score.cer(), "errors": score.errors, "ref_chars": score.ref_chars, "misspoken": misspoken }),
            )
        };
        let against = options.against.map(|profile| {
            let distance =
                (tally.takes > 0).then(|| stats::distance(tally.severity(options.thresholds), profile.counts));
            json!({ "name": profile.name, "severity": buckets(profile.counts), "distance": distance })
        });
        let names: Vec<_> = self.runs.iter().map(|run| run.name.as_str()).collect();
        let head = json!({ "run": names.join(","), "norm": options.metric.norm.to_string(), "unit": options.metric.unit.to_string() });
        let details = json!({
            "pooled": self.is_pooled(),
            "selection": selection(&options.filter, options.metric.unit),
            "simulated": self.runs.iter().any(Run::is_simulated),
            "bootstrap": { "seed": options.seed, "resamples": RESAMPLES, "level": 0.95 },
            "thresholds": options.thresholds.edges(),
            "too_short": object(self.too_short().map(|(severity, takes)| (severity, json!(takes)))),
            "quantiles": object(QUANTILES.map(|share| (share, json!(tally.quantile(share))))),
            "histogram": (0..).zip(tally.histogram()).map(|(bin, takes)| json!({ "up_to": (bin <= 10).then(|| f64::from(bin) / 10.0), "takes": takes })).collect::<Value>(),
            "substitutions": self.errors.substitutions(),
            "deletions": self.errors.edits[Edit::Delete as usize],
            "insertions": self.errors.edits[Edit::Insert as usize],
            "norms": object(self.norms.iter().map(norm)),
            "causes": causes(self.errors.causes, options.metric),
            "confusions": self.errors.commonest(options.top).map(|each| {
                json!({ "said": each.said, "heard": each.heard, "count": each.count, "cause": each.cause.name() })
            }).collect::<Value>(),
            "flags": self.flags,
            "looping_or_empty": { "takes": self.flagged.takes, "corpus_cer_without": self.flagged.without(tally.score).cer() },
            "left_as_written": self.left,
            "spans": self.spans.as_ref().map(Spans::to_json),
            "oracle": self.oracle.as_ref().map(Oracle::to_json),
            "confidence": self.confidence.as_ref().map(Confidence::to_json),
            "against": against,
            "runs": self.by_run().map(|(run, set)| join([json!({ "run": run.name }), self.set(set), json!({ "provenance": run.provenance() })])).collect::<Value>(),
            "by": options.by,
            "by_columns": self.by,
            "groups": self.groups.iter().map(|group| join([json!({ "value": group.name, "values": group.values }), self.set(&group.set)])).collect::<Value>(),
            "conditions": self.conditions.iter().map(|(value, set)| join([json!({ "value": value }), self.set(set)])).collect::<Value>(),
            "curves": self.curves().iter().map(Curve::to_json).collect::<Value>(),
            "worst": self.worst.iter().map(|(index, pair, score)| {
                join([json!({ "run": run(index) }), identify(pair), json!({ "asr_text": pair.asr_text, "cer": score.cer() })])
            }).collect::<Value>(),
            "failures": self.failures.iter().map(|(index, pair, failure)| {
                join([json!({ "run": run(index) }), identify(pair), json!({ "row": pair.position, "stage": failure.stage, "reason": failure.reason })])
            }).collect::<Value>(),
        });
        join([head, self.set(&self.total), details])
    }

    fn set(&self, set: &Set) -> Value {
        let [corpus, mean] = set.rates;
        json!({
            "takes": set.tally.takes,
            "misspoken": set.misspoken,
            "failed": set.failed,
            "pending": set.pending,
            "unfinished": set.pending > 0,
            "distinct_texts": set.tally.texts(),
            "corpus_cer": corpus.value,
            "corpus_cer_interval": corpus.interval,
            "mean_cer": mean.value,
            "mean_cer_interval": mean.interval,
            "errors": set.tally.score.errors,
            "ref_chars": set.tally.score.ref_chars,
            "severity": buckets(set.tally.severity(self.options.thresholds)),
        })
    }
}

pub(super) fn identify(pair: &Pair) -> Value {
    json!({ "id": pair.id, "text_column": pair.text_column, "voice": pair.voice, "condition": pair.condition, "text": pair.text })
}

pub(super) fn buckets<T: serde::Serialize>(values: [T; 5]) -> Value {
    object(Severity::ALL.into_iter().zip(values.map(|value| json!(value))))
}

pub(super) fn object(entries: impl IntoIterator<Item = (impl ToString, Value)>) -> Value {
    entries.into_iter().map(|(key, value)| (key.to_string(), value)).collect::<Map<_, _>>().into()
}

/// One object with the entries of all.
pub(super) fn join<const N: usize>(objects: [Value; N]) -> Value {
    object(objects.into_iter().flat_map(|value| if let Value::Object(entries) = value { entries } else { Map::new() }))
}
