//! The audit as one HTML page that needs no network.
//!
//! All data reaches the page as JSON, and its script sets it as text. Only the charts' drawings are parsed, and they
//! hold nothing of a user's.

mod charts;
mod diff;
mod flips;

use std::path::{Path, PathBuf};

use mishear_base::error::{FileContext, Result};
use mishear_base::files;
use mishear_base::output::{Output, resolved};
use mishear_report::{PAGE_START, Page, Report};
use mishear_text::score::{Metric, Score};
use mishear_text::transcript::Alternative;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::compare::Comparison;
use super::json::join;
use super::selection::is_misspoken;
use super::summary::Audit;
use crate::run::Failure;
use crate::store::{Database, Pair, TakeState};
pub use flips::Accuracy;

/// One script, in which each file uses only those before it.
const SCRIPT: &str = concat!(
    include_str!("common.js"),
    include_str!("summary.js"),
    include_str!("charts.js"),
    include_str!("likeness.js"),
    include_str!("search.js"),
    include_str!("row.js"),
    include_str!("takes.js"),
    include_str!("accuracy.js"),
    include_str!("page.js"),
);

const IN_A_LINK: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Audio is linked relative to `output`, where the page will lie, unless it is embedded. `accuracy` is what the noise
/// cost any models.
pub async fn render(
    audit: &Audit,
    comparison: Option<&Comparison>,
    accuracy: &[Accuracy],
    database: &Database,
    output: Output,
    embed_audio: bool,
) -> Result<Page> {
    let folder = resolved(files::folder_of(output.path()));
    let (mut rows, mut lost) = (Rows::default(), 0);
    for (run, chooser) in audit.runs.iter().zip(&audit.choosers) {
        let visit = |state| {
            let pair = match chooser.choose(state)? {
                Some(TakeState::Done(pair)) => pair,
                Some(TakeState::Failed(pair, failure)) => {
                    rows.push(&failed_row(&run.name, &pair, &failure));
                    return Ok(());
                }
                Some(TakeState::Pending(_)) | None => return Ok(()),
            };
            let audio = pair.audio.as_deref().filter(|audio| audio.is_file());
            lost += u64::from(audio.is_none() && pair.audio.is_some());
            let row = row(audit, &run.name, &pair)?;
            match audio {
                Some(audio) if embed_audio => rows.push_with_audio(&row, audio),
                _ => rows.push(&join([row, json!({ "audio": audio.map(|audio| link(audio, &folder)).transpose()? })])),
            }
            Ok(())
        };
        database.each_take(run, visit).await?;
    }
    if lost > 0 {
        tracing::warn!("the audio of {lost} takes is gone, so they have no play button");
    }

    let (mut overview, mut report) = (Report::default(), Report::default());
    audit.counts(&mut overview);
    audit.breakdowns(&mut overview);
    audit.error_rate(&mut report);
    audit.severity(&mut report);
    audit.quantiles(&mut report);
    audit.explanation(&mut report);
    audit.mishaps(&mut report);
    let language = audit.options.metric.norm.language();
    let summary = json!({
        "audit": audit.to_json(),
        "rateName": audit.options.metric.unit.rate(),
        "units": audit.options.metric.unit.plural(),
        "pooledRuns": audit.pooled_runs(),
        "voices": audit.voices,
        "overview": overview,
        "charts": charts::of(audit)?,
        "report": report,
        "likeness": comparison.map(likeness).transpose()?,
        "accuracy": accuracy.iter().map(Accuracy::to_json).collect::<Result<Value>>()?,
        "language": language.tag(),
        "variants": language.search_variants(),
    });
    // The data goes in last, so that no marker is looked for in it.
    let page = include_str!("page.html")
        .replace("{start}", PAGE_START)
        .replace("{rate}", audit.options.metric.unit.rate())
        .replace("{style}", include_str!("page.css"))
        .replace("{fonts}", language.fonts())
        .replace("{script}", SCRIPT);
    let (before, after) = page.split_once("{data}").unwrap_or_default();
    let start = format!(r#"{before}{{"summary":{},"rows":["#, in_a_script(&summary));
    let Rows { json: mut html, mut embedded } = rows;
    html.insert_str(0, &start);
    html.extend(["]}", after]);
    embedded.iter_mut().for_each(|(at, _)| *at += start.len());
    Ok(Page::new(output, html).embedding(embedded))
}

/// The members of a JSON list, and the places in them that audio files will fill.
#[derive(Default)]
struct Rows {
    json: String,
    embedded: Vec<(usize, PathBuf)>,
}

impl Rows {
    fn push(&mut self, row: &Value) {
        let comma = if self.json.is_empty() { "" } else { "," };
        self.json.extend([comma, &in_a_script(row)]);
    }

    fn push_with_audio(&mut self, row: &Value, audio: &Path) {
        self.push(row);
        self.json.pop();
        self.json.push_str(r#","audio":"data:audio/wav;base64,"#);
        self.embedded.push((self.json.len(), audio.into()));
        self.json.push_str(r#""}"#);
    }
}

fn in_a_script(data: &Value) -> String {
    data.to_string().replace('<', "\\u003c")
}

fn likeness(comparison: &Comparison) -> Result<Value> {
    let mut report = Report::default();
    comparison.likeness.add_figures_to(&mut report, &comparison.marked_names(), comparison.metric);
    Ok(json!({ "report": report, "charts": charts::side_by_side(comparison)? }))
}

fn link(audio: &Path, page_folder: &Path) -> Result<String> {
    let audio = audio.canonicalize().cannot("find", audio)?;
    let link = pathdiff::diff_paths(&audio, page_folder).unwrap_or(audio);
    Ok(percent_encode(link.as_os_str().as_encoded_bytes(), IN_A_LINK).to_string())
}

fn row(audit: &Audit, run: &str, pair: &Pair) -> Result<Value> {
    let metric = audit.options.metric;
    let texts = json!({ "heard": pair.asr_text, "diff": diff::of(&pair.text, &pair.asr_text, metric)? });
    let outcome = if is_misspoken(pair, metric) {
        json!({ "severity": "misspoken" })
    } else {
        let score = pair.score_under(metric)?;
        let severity = audit.options.thresholds.bucket(score).name();
        json!({ "cer": score.cer(), "errors": score.errors, "length": score.ref_chars, "severity": severity })
    };
    Ok(join([identify(run, pair), texts, outcome, details(pair, metric)?]))
}

/// Only those that the take has. A token is its length in characters, its probability and its start.
fn details(pair: &Pair, metric: Metric) -> Result<Value> {
    let mut details = json!({});
    if !pair.tokens.is_empty() {
        let probability = |logprob: f64| (logprob.exp() * 1e3).round() / 1e3;
        let tokens = pair
            .tokens
            .iter()
            .map(|word| json!([word.text.chars().count(), word.logprob.map(probability), word.start]));
        details["tokens"] = tokens.collect();
    }
    if !pair.alternatives.is_empty() {
        let listed = |Alternative { text, score, .. }: &Alternative| {
            let errors = Score::in_units(&pair.text, text, metric.norm, metric.unit)?.errors;
            Ok(
                json!({ "diff": diff::of(&pair.text, text, metric)?, "score": score, "errors": errors, "isHeard": *text == pair.asr_text }),
            )
        };
        details["alternatives"] = pair.alternatives.iter().map(listed).collect::<Result<_>>()?;
    }
    Ok(details)
}

fn failed_row(run: &str, pair: &Pair, failure: &Failure) -> Value {
    let failure = json!({ "row": pair.position, "stage": failure.stage, "reason": failure.reason });
    join([identify(run, pair), json!({ "severity": "failed", "failure": failure })])
}

fn identify(run: &str, pair: &Pair) -> Value {
    json!({
        "run": run,
        "id": pair.id,
        "part": pair.text_column,
        "voice": pair.voice,
        "condition": pair.condition,
        "text": pair.text,
        "flags": pair.flags,
    })
}
