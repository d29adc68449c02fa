//! Scoring and aligning pairs, with no database.

use std::thread;

use mishear::{AlignmentStep, ErrorUnit, Norm, Result, Score};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use super::errors::exception;

/// Fewer pairs than this are not worth a thread.
const FEWEST_ON_A_THREAD: usize = 2000;
/// Ctrl-C is heard between batches.
const BATCH: usize = 100_000;

/// The threads are its own and not rayon's, so that it works in a forked process, such as a data loader's.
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
    let add = |mut total: Score, score: Result<Score>| {
        total += score?;
        Ok(total)
    };
    let score = |pairs: &[(&PyBackedStr, &PyBackedStr)]| {
        pairs.iter().map(|(said, heard)| Score::in_units(said, heard, norm, unit)).try_fold(Score::default(), add)
    };
    let on_every_core = |pairs: &[_]| {
        if pairs.len() <= FEWEST_ON_A_THREAD {
            return score(pairs);
        }
        let share =
            pairs.len().div_ceil(thread::available_parallelism().map_or(1, usize::from)).max(FEWEST_ON_A_THREAD);
        thread::scope(|scope| {
            let threads = Vec::from_iter(pairs.chunks(share).map(|pairs| scope.spawn(move || score(pairs))));
            let join = |thread: thread::ScopedJoinHandle<_>| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            threads.into_iter().map(join).try_fold(Score::default(), add)
        })
    };
    let (pairs, mut total) = (Vec::from_iter(references.iter().zip(&hypotheses)), Score::default());
    for batch in pairs.chunks(BATCH) {
        total += py.detach(|| on_every_core(batch)).map_err(raise)?;
        py.check_signals()?;
    }
    Ok((total.errors, total.ref_chars))
}

type Step = (&'static str, Option<&'static str>, String, String, usize, usize, usize, usize);

#[pyfunction]
pub fn align(py: Python<'_>, reference: &str, hypothesis: &str, norm: &str, unit: &str) -> PyResult<Vec<Step>> {
    let steps = py.detach(|| mishear::align(reference, hypothesis, norm.parse()?, unit.parse()?));
    let step = |AlignmentStep { edit, cause, said, heard, said_at, heard_at, .. }| {
        (edit, cause, said, heard, said_at.start, said_at.end, heard_at.start, heard_at.end)
    };
    Ok(steps.map_err(|error| exception(py, error))?.into_iter().map(step).collect())
}

/// Such as CER.
#[pyfunction]
pub fn rate_name(py: Python<'_>, norm: &str) -> PyResult<&'static str> {
    norm.parse().map(|norm: Norm| norm.unit().rate()).map_err(|error| exception(py, error))
}
