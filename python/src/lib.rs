//! `mishear._native`: the library's public API, as the `mishear` package calls it.
//!
//! Options and results cross as JSON. `mishear/_native.pyi` describes each function.

mod audits;
mod calibration;
mod callables;
mod engines;
mod errors;
mod evaluations;
mod exports;
mod findings;
mod jobs;
mod logging;
mod options;
mod placement;
mod runs;
mod scoring;
mod studies;
mod task;

use std::ffi::OsString;

use pyo3::prelude::*;

/// As in the binary: scoring makes many small values on one thread and frees them on another.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyfunction]
fn command_line(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| mishear::cli::main_with(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        audits::{audit, compare},
        calibration::calibrate,
        command_line,
        errors::{remedies, without_passwords},
        evaluations::{ask, compare_models, count_requests, save_predictions, score_predictions, summarise},
        exports::export,
        findings::Findings,
        jobs::{run, score, simulate},
        runs::{remove, runs, takes},
        scoring::{align, count_errors, rate_name},
        studies::{experiment, reproduce},
    };
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
