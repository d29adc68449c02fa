//! What an audit, a comparison or an evaluation found, in each of its forms.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use mishear::eval::Evaluation;
use mishear::report::{Figure, Report};
use mishear::{Output, Result};
use pyo3::prelude::*;
use serde_json::Value;

use super::errors::exception;
use super::logging;
use super::task::wait_for;

type Make<T> = Box<dyn Fn() -> Result<T> + Send + Sync>;

#[pyclass(frozen, module = "mishear._native")]
pub struct Findings {
    #[pyo3(get)]
    json: String,
    report: Make<Report>,
    draw: Make<Vec<Figure>>,
    /// Drawn when they are first asked for.
    figures: OnceLock<Vec<Figure>>,
    pub evaluation: Option<Evaluation>,
}

impl Findings {
    pub fn new<T: Send + Sync + 'static>(
        found: T,
        json: fn(&T) -> Value,
        report: fn(&T) -> Result<Report>,
        draw: fn(&T) -> Result<Vec<Figure>>,
    ) -> Self {
        let (json, found) = (json(&found), Arc::new(found));
        let shared = Arc::clone(&found);
        let (report, draw) = (Box::new(move || report(&shared)), Box::new(move || draw(&found)));
        Self { json: json.to_string(), report, draw, figures: OnceLock::new(), evaluation: None }
    }

    fn drawn(&self, py: Python<'_>) -> PyResult<&[Figure]> {
        if let Some(figures) = self.figures.get() {
            return Ok(figures);
        }
        let figures = (self.draw)().map_err(|error| exception(py, error))?;
        Ok(self.figures.get_or_init(|| figures))
    }
}

#[pymethods]
impl Findings {
    fn render(&self, py: Python<'_>, form: &str, tables: Vec<String>) -> PyResult<String> {
        let report =
            (self.report)().and_then(|report| if tables.is_empty() { Ok(report) } else { report.pick(&tables) });
        let report = report.map_err(|error| exception(py, error))?;
        Ok(match form {
            "html" => report.to_html(),
            "latex" => report.to_latex(),
            "markdown" => report.to_markdown(),
            _ => report.to_string(),
        })
    }

    fn figures(&self, host: &Bound<'_, PyAny>) -> PyResult<Vec<(&str, &str)>> {
        let figures = self.drawn(host.py())?;
        logging::pass_on(host)?;
        Ok(figures.iter().map(|figure| (figure.name(), figure.svg())).collect())
    }

    /// The figure of this name, or else all of them.
    fn save_figures(
        &self,
        host: &Bound<'_, PyAny>,
        name: Option<&str>,
        folder: PathBuf,
        overwrite: bool,
    ) -> PyResult<Vec<PathBuf>> {
        let figures = self.drawn(host.py())?.iter().filter(|figure| name.is_none_or(|name| figure.name() == name));
        let figures = Vec::from_iter(figures.cloned());
        wait_for(host, async move |_| Figure::save_all(&figures, Output::new(folder).overwrite(overwrite)))
    }
}
