//! Work that a file describes: an experiment, or an export that is to be made again.

use std::path::PathBuf;

use mishear::{
    Database, ErrorModel, Experiment, ExperimentOutcome, Recogniser, Reproduced, Reproduction, Result, Status, Voice,
};
use pyo3::prelude::*;
use serde::Deserialize;

use super::engines::ended_early;
use super::findings::Findings;
use super::options::{Names, list, parse};
use super::placement::Placement;
use super::task::{Task, lend, wait_for};

#[derive(Deserialize)]
struct Conducting {
    db: Option<PathBuf>,
    dry_run: bool,
    update: bool,
    overwrite: bool,
    placement: Placement,
}

#[pyfunction]
pub fn experiment(host: &Bound<'_, PyAny>, path: PathBuf, options: String) -> PyResult<Findings> {
    wait_for(host, async move |task: Task| {
        let Conducting { db, dry_run, update, overwrite, placement } = parse(&options)?;
        let experiment =
            Experiment::read(path)?.machine(placement.into_machine(&task)).update(update).overwrite(overwrite);
        let db = db.unwrap_or_else(|| experiment.database());
        let outcome = match dry_run {
            true => experiment.plan(db).await?,
            false => {
                lend(Database::open(db).await?, async |database| {
                    experiment.run_until(database, task.stop_request()).await
                })
                .await?
            }
        };
        outcome.problems.iter().for_each(|problem| tracing::warn!("{problem}"));
        if outcome.status != Status::Finished {
            return Err(ended_early(outcome.status));
        }
        Ok(Findings::new(outcome, ExperimentOutcome::to_json, |done| Ok(done.to_report()), |_| Ok(Vec::new())))
    })
}

#[derive(Deserialize)]
struct Reproducing {
    corpus: Option<Names>,
    out: Option<PathBuf>,
    voice: Option<Names>,
    asr: Option<PathBuf>,
    like: Option<PathBuf>,
    lexicon: Option<PathBuf>,
    condition: Option<Names>,
    noise_dir: Option<PathBuf>,
    impulse_dir: Option<PathBuf>,
    placement: Placement,
}

#[pyfunction]
pub fn reproduce(host: &Bound<'_, PyAny>, db: PathBuf, export: PathBuf, options: String) -> PyResult<Findings> {
    wait_for(host, async move |task: Task| {
        let (asked, mut work) = (parse::<Reproducing>(&options)?, Reproduction::read(export)?);
        work.corpus = list(asked.corpus).into_iter().map(PathBuf::from).collect();
        (work.out, work.lexicon, work.conditions) = (asked.out, asked.lexicon, list(asked.condition));
        (work.noise_dir, work.impulse_dir) = (asked.noise_dir, asked.impulse_dir);
        work.voices = list(asked.voice).iter().map(|voice| Voice::find(voice)).collect::<Result<_>>()?;
        let recogniser = asked.asr.map(|path| Recogniser::read(path, &asked.placement.for_recogniser())).transpose()?;
        (work.asr, work.error_model) = (recogniser.map(|own| own.asr()), asked.like.map(ErrorModel::read).transpose()?);
        work.machine = asked.placement.into_machine(&task);
        let again =
            lend(Database::open(db).await?, async |database| work.run_until(database, task.stop_request()).await)
                .await?;
        Ok(Findings::new(
            again.map_err(ended_early)?,
            Reproduced::to_json,
            |again| Ok(again.to_report()),
            |_| Ok(Vec::new()),
        ))
    })
}
