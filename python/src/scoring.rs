//! Scoring and aligning pairs, with no database.

use std::thread;

use mishear::{AlignmentStep, ErrorUnit, Norm, Result, Score};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use super::errors::exception;

/// Fewer bytes of text than this are not worth a thread.
const FEWEST_ON_A_THREAD: usize = 50_000;
/// Ctrl-C is heard between batches.
const BATCH: usize = 50_000;

/// The threads are its own and not rayon's, so that it works in a forked process, such as a data loader's.
fn each_pair<T: Send>(
    py: Python<'_>,
    (references, hypotheses): (&[PyBackedStr], &[PyBackedStr]),
    work: impl Fn(&str, &str) -> Result<T> + Sync,
) -> PyResult<Vec<T>> {
    let on_one_core = |pairs: &[(&PyBackedStr, &PyBackedStr)]| -> Result<Vec<T>> {
        pairs.iter().map(|(said, heard)| work(said, heard)).collect()
    };
    let on_every_core = |pairs: &[(&PyBackedStr, &PyBackedStr)]| {
        let worth = pairs.iter().map(|(said, heard)| said.len() + heard.len()).sum::<usize>() / FEWEST_ON_A_THREAD;
        if worth < 2 {
            return vec![on_one_core(pairs)];
        }
        let share = pairs.len().div_ceil(thread::available_parallelism().map_or(1, usize::from).min(worth));
        thread::scope(|scope| {
            let threads = Vec::from_iter(pairs.chunks(share).map(|pairs| scope.spawn(move || on_one_core(pairs))));
            let join = |thread: thread::ScopedJoinHandle<_>| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            threads.into_iter().map(join).collect()
        })
    };
    let (pairs, mut results) = (Vec::from_iter(references.iter().zip(hypotheses)), Vec::new());
    for batch in pairs.chunks(BATCH) {
        for share in py.detach(|| on_every_core(batch)) {
            results.extend(share.map_err(|error| exception(py, error))?);
        }
        py.check_signals()?;
    }
    Ok(results)
}

#[pyfunction]
pub fn count_errors(
    py: Python<'_>,
    references: Vec<PyBackedStr>,
    hypotheses: Vec<PyBackedStr>,
    norm: &str,
    unit: &str,
) -> PyResult<(u64, u64)> {
    let raise = |error| exception(py, error);
    let (norm, unit) = (norm.parse().map_err(raise)?, unit.parse().map_err(raise)?);
    ErrorUnit::check(unit, references.iter().zip(&hypotheses)).map_err(raise)?;
    let counts = each_pair(py, (&references, &hypotheses), |said, heard| {
        Score::in_units(said, heard, norm, unit).map(|score| (score.errors, score.ref_chars))
    })?;
    Ok(counts.iter().fold((0, 0), |total, (errors, length)| (total.0 + errors, total.1 + length)))
}

type Step = (&'static str, Option<&'static str>, String, String, usize, usize, usize, usize);

/// Each pair's steps, or only those that are errors.
#[pyfunction]
pub fn align(
    py: Python<'_>,
    references: Vec<PyBackedStr>,
    hypotheses: Vec<PyBackedStr>,
    norm: &str,
    unit: &str,
    matches: bool,
) -> PyResult<Vec<Vec<Step>>> {
    let raise = |error| exception(py, error);
    let (norm, unit) = (norm.parse().map_err(raise)?, unit.parse().map_err(raise)?);
    let align = if matches { mishear::align } else { mishear::align_errors };
    let step = |AlignmentStep { edit, cause, said, heard, said_at, heard_at, .. }| {
        (edit, cause, said, heard, said_at.start, said_at.end, heard_at.start, heard_at.end)
    };
    each_pair(py, (&references, &hypotheses), |said, heard| {
        Ok(align(said, heard, norm, unit)?.into_iter().map(step).collect())
    })
}

/// Such as CER.
#[pyfunction]
pub fn rate_name(py: Python<'_>, norm: &str) -> PyResult<&'static str> {
    norm.parse().map(|norm: Norm| norm.unit().rate()).map_err(|error| exception(py, error))
}
