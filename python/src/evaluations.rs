//! What the noise costs a model.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use mishear::eval::{EvalOptions, Evaluation, ModelComparison, Predictions, Questions, Side, Template};
use mishear::{Chat, Database, Endpoint, Error, Result, Temperature};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::findings::Findings;
use super::options::{Choice, Names, list, named, parse, scoring};
use super::task::{wait_for, with_existing};
use crate::errors::keyword;

#[derive(Deserialize)]
struct Evaluating {
    label_column: String,
    question_list: Option<String>,
    metric: Option<String>,
    choices: Option<Vec<String>>,
    filter: Choice,
    limit: Option<usize>,
    by: Option<Names>,
    top: usize,
    seed: u64,
    norm: Option<String>,
    thresholds: Option<[f64; 3]>,
}

async fn questions(database: &Database, run: &str, options: &str) -> Result<Questions> {
    let asked = parse::<Evaluating>(options)?;
    let mut options = EvalOptions::new(asked.label_column);
    (options.question_list, options.metric) = (asked.question_list, named(asked.metric)?);
    (options.choices, options.filter) = (asked.choices.unwrap_or_default(), asked.filter.into_filter()?);
    (options.limit, options.top, options.seed) = (asked.limit, asked.top, asked.seed);
    options.by = Some(list(asked.by).join(",")).filter(|list| !list.is_empty());
    options.scoring = scoring(asked.norm, asked.thresholds)?;
    Questions::read(database, run, &options).await
}

#[derive(Deserialize)]
struct Asking {
    base_url: String,
    model: String,
    prompt: String,
    api_key_env: Option<String>,
    input: Input,
    max_tokens: Option<u32>,
    temperature: Option<f64>,
    timeout: NonZero<u32>,
    requests_per_minute: Option<NonZero<u32>>,
    jobs: NonZero<u16>,
    extra_body: Option<Map<String, Value>>,
    refresh: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Input {
    Clean,
    Asr,
    Both,
}

fn asking(options: &str) -> Result<(Chat, Template, &'static [Side])> {
    let asked = parse::<Asking>(options)?;
    let mut endpoint = Endpoint::new(asked.base_url).timeout(Duration::from_secs(asked.timeout.get().into()));
    if let Some(api_key_env) = asked.api_key_env {
        endpoint = endpoint.api_key_env(api_key_env);
    }
    if let Some(requests_per_minute) = asked.requests_per_minute {
        endpoint = endpoint.requests_per_minute(requests_per_minute);
    }
    let chat = Chat::new(endpoint, asked.model)
        .temperature(asked.temperature.map_or_else(Temperature::default, Temperature::Exactly))
        .max_tokens(asked.max_tokens)
        .extra_body(asked.extra_body.unwrap_or_default())
        .refresh(asked.refresh)
        .jobs(asked.jobs.get().into());
    let sides: &[_] = match asked.input {
        Input::Clean => &[Side::Clean],
        Input::Asr => &[Side::Asr],
        Input::Both => &Side::BOTH,
    };
    Ok((chat, Template::new(&asked.prompt)?, sides))
}

fn findings(evaluation: Evaluation) -> Result<Findings> {
    if let Some(reason) = evaluation.stopped() {
        return Err(Error::Engine(format!(
            "stopped early: {}. Once that is mended, the same call resumes",
            reason.worded(keyword)
        )));
    }
    let mut findings =
        Findings::new(evaluation.clone(), Evaluation::to_json, Evaluation::to_report, Evaluation::to_figures);
    findings.evaluation = Some(evaluation);
    Ok(findings)
}

#[pyfunction]
pub fn score_predictions(
    host: &Bound<'_, PyAny>,
    db: PathBuf,
    run: String,
    options: String,
    path: PathBuf,
    table: Option<Vec<u8>>,
) -> PyResult<Findings> {
    wait_for(host, async move |_| {
        let predictions =
            table.map_or_else(|| Predictions::read(&path), |table| Predictions::from_bytes(&path, &table))?;
        findings(
            with_existing(&db, async |database| questions(database, &run, &options).await)
                .await?
                .score(&predictions)?,
        )
    })
}

#[pyfunction]
pub fn ask(host: &Bound<'_, PyAny>, db: PathBuf, run: String, options: String, chat: String) -> PyResult<Findings> {
    wait_for(host, async move |_| {
        let (chat, prompt, sides) = asking(&chat)?;
        let ask = async |database: &Database| {
            questions(database, &run, &options).await?.ask(database, &chat, &prompt, sides).await
        };
        findings(with_existing(&db, ask).await?)
    })
}

#[pyfunction]
pub fn count_requests(
    host: &Bound<'_, PyAny>,
    db: PathBuf,
    run: String,
    options: String,
    chat: String,
) -> PyResult<String> {
    wait_for(host, async move |_| {
        let (chat, prompt, sides) = asking(&chat)?;
        with_existing(&db, async |database| {
            let questions = questions(database, &run, &options).await?;
            let count = questions.count_requests(database, &chat, &prompt, sides).await?;
            let (requests, characters, first) = (count.requests, count.characters, questions.first_prompt(&prompt, sides[0])?);
            let json = json!({
                "requests": requests, "characters": characters, "prompts": count.prompts, "stored": count.stored, "first_prompt": first,
            });
            Ok(json.to_string())
        })
        .await
    })
}

fn evaluation(findings: &Findings) -> Result<Evaluation> {
    findings.evaluation.clone().ok_or_else(|| Error::Input("give an evaluation".into()))
}

#[pyfunction]
pub fn compare_models(host: &Bound<'_, PyAny>, first: &Findings, second: &Findings) -> PyResult<Findings> {
    let (first, second) = (evaluation(first), evaluation(second));
    wait_for(host, async move |_| {
        let comparison = first?.compare(&second?)?;
        Ok(Findings::new(
            comparison,
            ModelComparison::to_json,
            |both| Ok(both.to_report()),
            ModelComparison::to_figures,
        ))
    })
}

#[pyfunction]
pub fn save_predictions(host: &Bound<'_, PyAny>, findings: &Findings, path: PathBuf, overwrite: bool) -> PyResult<()> {
    let evaluation = evaluation(findings);
    wait_for(host, async move |_| evaluation?.save_predictions(path, overwrite))
}
