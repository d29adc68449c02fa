//! Reading runs and takes.

use std::path::PathBuf;

use mishear::{Database, RunSummary, Take};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use super::options::parse;
use super::task::{wait_for, with_existing};

#[pyfunction]
pub fn runs(host: &Bound<'_, PyAny>, db: PathBuf) -> PyResult<String> {
    let describe = |RunSummary { name, takes, failed, pending, misspoken, score, provenance, .. }| {
        json!({
            "name": name, "scored": takes, "failed": failed, "pending": pending, "misspoken": misspoken,
            "cer": score.cer(), "provenance": provenance,
        })
    };
    wait_for(host, async move |_| {
        let runs = with_existing(&db, async |database| database.runs().await).await?;
        Ok(Value::from_iter(runs.into_iter().map(describe)).to_string())
    })
}

#[pyfunction]
pub fn remove(host: &Bound<'_, PyAny>, db: PathBuf, run: String) -> PyResult<()> {
    wait_for(host, async move |_| with_existing(&db, async |database| database.remove_run(&run).await.map(drop)).await)
}

#[derive(Deserialize)]
struct Listing {
    filter: mishear::Filter,
    only_failed: bool,
    limit: Option<usize>,
}

#[pyfunction]
pub fn takes(host: &Bound<'_, PyAny>, db: PathBuf, run: String, options: String) -> PyResult<Vec<String>> {
    let work = async move |database: &Database| {
        let Listing { filter, only_failed, limit } = parse(&options)?;
        let (mut stored, mut takes) = (database.takes(&run, &filter).await?, Vec::new());
        while limit.is_none_or(|limit| takes.len() < limit)
            && let Some(take) = stored.try_next().await?
        {
            takes.extend((take.failure.is_some() || !only_failed).then(|| to_json(take).to_string()));
        }
        Ok(takes)
    };
    wait_for(host, async move |_| with_existing(&db, work).await)
}

fn to_json(take: Take) -> Value {
    json!({
        "id": take.id,
        "position": take.position,
        "text_column": take.text_column,
        "text": take.text,
        "asr_text": take.asr_text,
        "alternatives": take.alternatives,
        "tokens": take.tokens,
        "cer": take.score.and_then(|score| score.cer()),
        "severity": take.score.map(|score| score.severity().to_string()),
        "norm": take.norm.to_string(),
        "voice": take.voice,
        "speaker": take.draws.as_ref().map(|draws| &draws["speaker"]),
        "condition": take.condition,
        "flags": take.flags,
        "audio": take.audio.map(|path| path.to_string_lossy().into_owned()),
        "failure": take.failure.map(|failure| failure.reason),
        "row": take.row,
    })
}
