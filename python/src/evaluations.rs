//! What the noise costs a model.

use std::path::PathBuf;

use mishear::eval::{Evaluation, ModelComparison, Predictions, Questions, Side, Summary, Template};
use mishear::{Chat, Database, Error, Result};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use super::findings::Findings;
use super::options::parse;
use super::task::{wait_for, with_existing};
use crate::errors::keyword;

async fn questions(database: &Database, run: &str, options: &str) -> Result<Questions> {
    Questions::read(database, run, &parse(options)?).await
}

#[derive(Deserialize)]
struct Asking {
    chat: Chat,
    prompt: Value,
    system: Option<String>,
    input: Input,
    control: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Input {
    Clean,
    Asr,
    Both,
}

fn asking(options: &str) -> Result<(Chat, Template, Vec<Side>)> {
    let Asking { chat, prompt, system, input, control } = parse(options)?;
    let prompt = match prompt {
        Value::String(text) => Template::new(&text),
        Value::Array(messages) => Template::from_messages(&messages),
        _ => Err(Error::Input("prompt: give a string, or a list of messages".into())),
    };
    let sides: &[_] = match input {
        Input::Clean => &[Side::Clean],
        Input::Asr => &[Side::Asr],
        Input::Both => &Side::BOTH,
    };
    let sides = sides.iter().copied().chain(control.then_some(Side::Control)).collect();
    Ok((chat, system.iter().try_fold(prompt?, |prompt, system| prompt.system(system))?, sides))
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
    files: [Option<(PathBuf, Option<Vec<u8>>)>; 3],
) -> PyResult<Findings> {
    wait_for(host, async move |_| {
        let read = |(side, (path, table)): (Side, (PathBuf, Option<Vec<u8>>))| match table {
            Some(table) => Predictions::side_from_bytes(path, &table, side),
            None => Predictions::read_side(path, side),
        };
        let given = [Side::Asr, Side::Clean, Side::Control]
            .into_iter()
            .zip(files)
            .filter_map(|(side, file)| Some((side, file?)));
        let predictions = given.map(read).collect::<Result<Vec<_>>>()?.into_iter().reduce(Predictions::and);
        let predictions = predictions.ok_or_else(|| Error::Input("give predictions".into()))?;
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
            questions(database, &run, &options).await?.ask(database, &chat, &prompt, &sides).await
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
            let count = questions.count_requests(database, &chat, &prompt, &sides).await?;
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
pub fn summarise(host: &Bound<'_, PyAny>, evaluations: Vec<PyRef<'_, Findings>>) -> PyResult<Findings> {
    let evaluations = evaluations.iter().map(|each| evaluation(each)).collect::<Result<Vec<_>>>();
    wait_for(host, async move |_| {
        Ok(Findings::new(Summary::new(evaluations?), Summary::to_json, |all| Ok(all.to_report()), Summary::to_figures))
    })
}

#[pyfunction]
pub fn save_predictions(host: &Bound<'_, PyAny>, findings: &Findings, path: PathBuf, overwrite: bool) -> PyResult<()> {
    let evaluation = evaluation(findings);
    wait_for(host, async move |_| evaluation?.save_predictions(path, overwrite))
}
