//! Audits and comparisons.

use std::path::PathBuf;

use mishear::{Audit, AuditOptions, CompareOptions, Comparison};
use pyo3::prelude::*;
use serde::Deserialize;

use super::findings::Findings;
use super::options::{Names, list, parse, scoring};
use super::task::{wait_for, with_existing};

#[derive(Deserialize)]
struct Auditing {
    by: Option<Names>,
    against: Option<String>,
    html: Option<PathBuf>,
    overwrite: bool,
    filter: mishear::Filter,
    embed_audio: bool,
    top: usize,
    seed: u64,
    norm: Option<String>,
    thresholds: Option<[f64; 3]>,
    unit: String,
}

#[pyfunction]
pub fn audit(
    host: &Bound<'_, PyAny>,
    db: PathBuf,
    run: String,
    options: String,
    evaluations: Vec<PyRef<'_, Findings>>,
) -> PyResult<Findings> {
    let evaluations = evaluations.iter().filter_map(|findings| findings.evaluation.clone()).collect();
    wait_for(host, async move |_| {
        let (asked, mut options) = (parse::<Auditing>(&options)?, AuditOptions::default());
        options.by = Some(list(asked.by).join(",")).filter(|list| !list.is_empty());
        (options.against, options.html, options.embed_audio) = (asked.against, asked.html, asked.embed_audio);
        (options.top, options.seed, options.unit) = (asked.top, asked.seed, asked.unit.parse()?);
        options.scoring = scoring(asked.norm, asked.thresholds)?;
        (options.filter, options.overwrite) = (asked.filter, asked.overwrite);
        options.evaluations = evaluations;
        let audit = with_existing(&db, async |database| database.audit(&[run], &options).await).await?;
        Ok(Findings::new(audit, Audit::to_json, Audit::to_report, Audit::to_figures))
    })
}

#[derive(Deserialize)]
struct Comparing {
    voice: Option<[String; 2]>,
    condition: Option<[String; 2]>,
    unpaired: bool,
    top: usize,
    seed: u64,
    norm: Option<String>,
    thresholds: Option<[f64; 3]>,
    unit: String,
}

#[pyfunction]
pub fn compare(
    host: &Bound<'_, PyAny>,
    db: PathBuf,
    first: String,
    second: String,
    options: String,
) -> PyResult<Findings> {
    wait_for(host, async move |_| {
        let (asked, mut options) = (parse::<Comparing>(&options)?, CompareOptions::default());
        (options.voices, options.conditions, options.unpaired) = (asked.voice, asked.condition, asked.unpaired);
        (options.top, options.seed, options.unit) = (asked.top, asked.seed, asked.unit.parse()?);
        options.scoring = scoring(asked.norm, asked.thresholds)?;
        let comparison = with_existing(&db, async |database| database.compare(&first, &second, &options).await).await?;
        Ok(Findings::new(comparison, Comparison::to_json, Comparison::to_report, Comparison::to_figures))
    })
}
