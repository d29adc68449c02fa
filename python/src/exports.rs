//! Exporting a run.

use std::path::PathBuf;

use mishear::ExportOptions;
use pyo3::prelude::*;

use super::options::parse;
use super::task::{wait_for, with_existing};

#[pyfunction]
pub fn export(host: &Bound<'_, PyAny>, db: PathBuf, run: String, options: String) -> PyResult<usize> {
    wait_for(host, async move |_| {
        let options = parse::<ExportOptions>(&options)?;
        with_existing(&db, async |database| database.export(&run, &options).await).await
    })
}
