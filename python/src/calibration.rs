//! Fitting a population to recordings.

use std::path::PathBuf;

use mishear::{Calibrated, Calibration, Database, Output};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde::Deserialize;

use super::engines::{Engines, ended_early};
use super::findings::Findings;
use super::options::{CorpusInput, parse};
use super::task::{Task, lend, wait_for};

#[derive(Deserialize)]
struct Calibrating {
    out: PathBuf,
    overwrite: bool,
    budget: Option<usize>,
}

#[pyfunction]
pub fn calibrate(
    host: &Bound<'_, PyAny>,
    db: PathBuf,
    source: String,
    table: Option<PyBackedBytes>,
    options: String,
) -> PyResult<Findings> {
    wait_for(host, async move |task: Task| {
        let (Calibrating { out, overwrite, budget }, source) = (parse(&options)?, parse::<CorpusInput>(&source)?);
        let output = Output::new(out).overwrite(overwrite).inputs(&source.paths).inputs([&db]);
        Calibrated::check_output(output.clone())?;
        let job = parse::<Engines>(&options)?.into_job(source.recordings(table.as_deref())?, &task)?;
        let calibration = Calibration::new(job).budget(budget.unwrap_or(Calibration::BUDGET));
        let work = async |database: &Database| calibration.run_until(database, task.stop_request()).await;
        let calibrated = lend(Database::open(&db).await?, work).await?.map_err(ended_early)?;
        calibrated.save(output)?;
        calibrated.warning().into_iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(Findings::new(calibrated, Calibrated::to_json, |found| Ok(found.to_report()), |_| Ok(Vec::new())))
    })
}
