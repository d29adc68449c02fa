//! The audit as one HTML page that needs no network.
//!
//! All data reaches the page as JSON, and its script sets only text: nothing of a user's is parsed as HTML.

mod diff;
mod variants;

use std::io::Read;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::json::join;
use super::summary::Audit;
use crate::report::Report;
use crate::run::Failure;
use crate::score::diff::Alignment;
use crate::store::{Database, Pair, TakeState};
use crate::util::error::{Error, FileContext, Result};
use crate::util::files;

/// Tells a page that may be replaced from a file that may not.
const GENERATOR: &str = r#"<meta name="generator" content="mishear">"#;

/// One script, in which each file uses only those before it.
const SCRIPT: &str = concat!(
    include_str!("common.js"),
    include_str!("summary.js"),
    include_str!("charts.js"),
    include_str!("search.js"),
    include_str!("row.js"),
    include_str!("takes.js"),
    include_str!("accuracy.js"),
    include_str!("page.js"),
);

const IN_A_LINK: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// An earlier page is replaced without asking. No other file is.
pub fn require_replaceable(path: &Path) -> Result<()> {
    let mut start = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(500).read_to_end(&mut start));
    if read.is_ok_and(|length| length > 0) && !String::from_utf8_lossy(&start).contains(GENERATOR) {
        let path = path.display();
        return Err(Error::Input(format!("{path} exists and is not an audit page; remove it, or name another file")));
    }
    Ok(())
}

/// Audio is linked relative to `path`, where the page will lie, unless it is embedded. `accuracy` is what the noise
/// cost any models.
pub async fn render(
    audit: &Audit,
    accuracy: &[Report],
    database: &Database,
    path: &Path,
    embed_audio: bool,
) -> Result<String> {
    let folder = files::create_folder_of(path)?;
    let (mut rows, mut lost) = (Vec::new(), 0);
    for run in &audit.runs {
        let visit = |state| {
            let pair = match state {
                TakeState::Done(pair) => pair,
                TakeState::Failed(pair, failure) => {
                    rows.push(failed_row(&run.name, &pair, &failure).to_string());
                    return Ok(());
                }
                TakeState::Pending(_) => return Ok(()),
            };
            let audio = pair.audio.as_deref().filter(|audio| audio.is_file());
            lost += u64::from(audio.is_none() && pair.audio.is_some());
            let source = audio.map(|audio| source(audio, folder, embed_audio)).transpose()?;
            rows.push(row(audit, &run.name, &pair, source)?.to_string());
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
    let summary = json!({
        "audit": audit.to_json(),
        "rateName": audit.options.metric.unit.rate(),
        "units": audit.options.metric.unit.plural(),
        "pooledRuns": audit.pooled_runs(),
        "overview": overview.blocks,
        "report": report.blocks,
        "accuracy": Vec::from_iter(accuracy.iter().map(|report| &report.blocks)),
        "variants": variants::table(),
    });
    let data = format!(r#"{{"summary":{summary},"rows":[{}]}}"#, rows.join(","));
    // The data goes in last, so that no marker is looked for in it.
    let page = include_str!("page.html")
        .replace("{generator}", GENERATOR)
        .replace("{rate}", audit.options.metric.unit.rate())
        .replace("{style}", include_str!("page.css"))
        .replace("{script}", SCRIPT);
    Ok(page.replacen("{data}", &data.replace('<', "\\u003c"), 1))
}

fn source(audio: &Path, page_folder: &Path, embed: bool) -> Result<String> {
    if embed {
        return Ok(format!("data:audio/wav;base64,{}", STANDARD.encode(std::fs::read(audio).cannot("read", audio)?)));
    }
    let link = files::relative_to(audio, page_folder)?;
    Ok(percent_encode(link.as_os_str().as_encoded_bytes(), IN_A_LINK).to_string())
}

fn row(audit: &Audit, run: &str, pair: &Pair, audio: Option<String>) -> Result<Value> {
    let score = pair.score_under(audit.options.metric)?;
    let columns = Alignment::new(&pair.text, &pair.asr_text, audit.options.metric)?.columns();
    let outcome = json!({
        "heard": pair.asr_text,
        "cer": score.cer(),
        "errors": score.errors,
        "severity": audit.options.thresholds.bucket(score).name(),
        "diff": diff::to_json(&pair.text, &pair.asr_text, &columns),
        "audio": audio,
    });
    Ok(join([identify(run, pair), outcome]))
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
