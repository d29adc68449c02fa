//! What the noise cost a model, with every answer that it flipped.

use mishear_base::error::Result;
use mishear_report::Report;
use mishear_text::score::{Metric, Norm, Score};
use serde_json::{Value, json};

use super::diff;

/// An evaluation, or a comparison of two.
pub struct Accuracy {
    pub report: Report,
    /// An evaluation's, which has its flipped answers with their texts as they were written. Null for a comparison.
    pub json: Value,
}

impl Accuracy {
    pub fn to_json(&self) -> Result<Value> {
        let norm = self.json["norm"].as_str().map(str::parse).transpose()?.unwrap_or_default();
        let flips = listed(&self.json["flipped"]).map(|flip| with_diffs(flip, norm)).collect::<Result<Value>>()?;
        Ok(json!({ "blocks": self.report, "flips": flips, "selection": self.json["selection"] }))
    }
}

/// Of a question's texts, it keeps those that were misheard. If none was, a change of script or punctuation did it.
fn with_diffs(flip: &Value, norm: Norm) -> Result<Value> {
    let mut texts = Vec::new();
    for take in listed(&flip["texts"]) {
        let [text, heard] = ["text", "asr_text"].map(|side| take[side].as_str().unwrap_or_default());
        let rank = (Score::of(text, heard, norm)?.errors > 0, text != heard);
        texts.push((rank, json!({ "part": take["text_column"], "diff": diff::of(text, heard, Metric::from(norm))? })));
    }
    let (highest, mut flip) = (texts.iter().map(|(rank, _)| *rank).max(), flip.clone());
    flip["texts"] = texts.into_iter().filter(|(rank, _)| Some(*rank) == highest).map(|(_, text)| text).collect();
    Ok(flip)
}

fn listed(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
