//! Audits and comparisons.

use std::path::PathBuf;

use mishear::report::{Figure, Report};
use mishear::{AuditOptions, CompareOptions, Result};
use pyo3::prelude::*;
use serde::Deserialize;

use super::errors::exception;
use super::options::{Names, list, parse, scoring};
use super::task::{wait_for, with_existing};

/// An audit or a comparison, in each of its forms.
#[pyclass(frozen, module = "mishear._native")]
pub struct Findings {
    #[pyo3(get)]
    json: String,
    report: Box<dyn Fn() -> Result<Report> + Send + Sync>,
    figures: Vec<Figure>,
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

    fn figures(&self) -> Vec<(&str, &str)> {
        self.figures.iter().map(|figure| (figure.name(), figure.svg())).collect()
    }

    fn save_figure(&self, host: &Bound<'_, PyAny>, name: &str, folder: PathBuf) -> PyResult<Vec<PathBuf>> {
        let figure = self.figures.iter().find(|figure| figure.name() == name).cloned();
        wait_for(host, async move |_| {
            Ok(figure.map(|figure| figure.save(folder)).transpose()?.into_iter().flatten().collect())
        })
    }
}

#[derive(Deserialize)]
struct Auditing {
    by: Option<Names>,
    against: Option<String>,
    html: Option<PathBuf>,
    embed_audio: bool,
    top: usize,
    seed: u64,
    norm: Option<String>,
    thresholds: Option<[f64; 3]>,
    unit: String,
}

#[pyfunction]
pub fn audit(host: &Bound<'_, PyAny>, db: PathBuf, run: String, options: String) -> PyResult<Findings> {
    wait_for(host, async move |_| {
        let (asked, mut options) = (parse::<Auditing>(&options)?, AuditOptions::default());
        options.by = Some(list(asked.by).join(",")).filter(|list| !list.is_empty());
        (options.against, options.html, options.embed_audio) = (asked.against, asked.html, asked.embed_audio);
        (options.top, options.seed, options.unit) = (asked.top, asked.seed, asked.unit.parse()?);
        options.scoring = scoring(asked.norm, asked.thresholds)?;
        let audit = with_existing(&db, async |database| database.audit(&[run], &options).await).await?;
        let (json, figures) = (audit.to_json().to_string(), audit.to_figures()?);
        Ok(Findings { json, figures, report: Box::new(move || audit.to_report()) })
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
        let json = comparison.to_json().to_string();
        Ok(Findings { json, figures: Vec::new(), report: Box::new(move || comparison.to_report()) })
    })
}
