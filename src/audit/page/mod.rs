//! The audit as one HTML page that needs no network.
//!
//! All data reaches the page as JSON, and its script sets only text: nothing of a user's is parsed as HTML.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::Audit;
use crate::error::{FileContext, Result};
use crate::files;
use crate::report::Report;
use crate::score::diff::Alignment;
use crate::store::{Database, Pair, Slot};

/// Tells a page that may be replaced from a file that may not.
pub const GENERATOR: &str = r#"<meta name="generator" content="mishear">"#;

const IN_A_LINK: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Audio is linked relative to `path`, where the page will lie, unless it is embedded.
pub async fn render(audit: &Audit, database: &Database, path: &Path, embed_audio: bool) -> Result<String> {
    let folder = files::create_folder_of(path)?;
    let (mut rows, mut lost) = (Vec::new(), 0);
    for run in &audit.runs {
        let visit = |slot| {
            let Slot::Done(pair) = slot else { return Ok(()) };
            let audio = pair.audio.as_deref().filter(|audio| audio.is_file());
            lost += u64::from(audio.is_none() && pair.audio.is_some());
            let source = audio.map(|audio| source(audio, folder, embed_audio)).transpose()?;
            rows.push(row(audit, &run.name, &pair, source)?.to_string());
            Ok(())
        };
        database.each_slot(run, visit).await?;
    }
    if lost > 0 {
        tracing::warn!("the audio of {lost} takes is gone, so they have no play button");
    }

    let mut report = Report::default();
    audit.overview(&mut report);
    audit.severity(&mut report);
    audit.quantiles(&mut report);
    audit.explanation(&mut report);
    audit.mishaps(&mut report);
    let data = format!(r#"{{"audit":{},"report":{},"rows":[{}]}}"#, audit.to_json(), json!(report), rows.join(","));
    // The data goes in last, so that no marker is looked for in it.
    let page = include_str!("page.html")
        .replace("{generator}", GENERATOR)
        .replace("{style}", include_str!("page.css"))
        .replace("{script}", include_str!("page.js"));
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
    let score = pair.score_under(audit.options.norm)?;
    // Where both sides are spelt alike, a string stands for a column for each of its characters.
    let mut diff: Vec<Value> = Vec::new();
    for column in Alignment::new(&pair.text, &pair.asr_text, audit.options.norm)?.columns() {
        match diff.last_mut() {
            _ if column.wrong || column.said != column.heard => {
                diff.push(json!([column.said, column.heard, column.wrong]))
            }
            Some(Value::String(same)) => same.push_str(&column.said),
            _ => diff.push(column.said.into()),
        }
    }
    Ok(json!({
        "run": run,
        "id": pair.id,
        "part": pair.text_column,
        "voice": pair.voice,
        "condition": pair.condition,
        "text": pair.text,
        "heard": pair.asr_text,
        "cer": score.cer(),
        "errors": score.errors,
        "severity": audit.options.thresholds.bucket(score).name(),
        "flags": pair.flags,
        "diff": diff,
        "audio": audio,
    }))
}
