//! Exporting a run.

use std::path::PathBuf;

use mishear::{ExportOptions, FlaggedTakes, LostSpans};
use pyo3::prelude::*;
use serde::Deserialize;

use super::options::{Choice, named, parse, scoring};
use super::task::{wait_for, with_existing};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Exporting {
    out: PathBuf,
    format: Option<String>,
    replace: bool,
    overwrite: bool,
    allow_partial: bool,
    utf8: bool,
    spreadsheet: bool,
    exact: bool,
    keep_failed: bool,
    split: Option<String>,
    lost_spans: Lost,
    filter: Choice,
    errors: Option<bool>,
    traditional: Option<bool>,
    flagged: Option<Flagged>,
    sample: Option<usize>,
    stratify: Option<String>,
    r#match: Option<String>,
    seed: Option<u64>,
    norm: Option<String>,
    thresholds: Option<[f64; 3]>,
    unit: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Flagged {
    Keep,
    Drop,
    Original,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Lost {
    Keep,
    Drop,
    Mark,
}

#[pyfunction]
pub fn export(host: &Bound<'_, PyAny>, db: PathBuf, run: String, options: String) -> PyResult<usize> {
    wait_for(host, async move |_| {
        let (asked, mut options) = (parse::<Exporting>(&options)?, ExportOptions::default());
        (options.out, options.format, options.split) = (Some(asked.out), asked.format, asked.split);
        (options.replace, options.overwrite, options.allow_partial) =
            (asked.replace, asked.overwrite, asked.allow_partial);
        (options.utf8, options.spreadsheet) = (asked.utf8, asked.spreadsheet);
        (options.exact, options.keep_failed) = (asked.exact, asked.keep_failed);
        (options.errors, options.traditional) =
            (asked.errors.unwrap_or_default(), asked.traditional.unwrap_or_default());
        options.flagged = match asked.flagged {
            None | Some(Flagged::Keep) => FlaggedTakes::Keep,
            Some(Flagged::Drop) => FlaggedTakes::Drop,
            Some(Flagged::Original) => FlaggedTakes::Original,
        };
        options.lost_spans = match asked.lost_spans {
            Lost::Keep => LostSpans::Keep,
            Lost::Drop => LostSpans::Drop,
            Lost::Mark => LostSpans::Mark,
        };
        (options.filter, options.profile) = (asked.filter.into_filter()?, asked.r#match);
        (options.sample, options.stratify, options.seed) =
            (asked.sample, asked.stratify, asked.seed.unwrap_or_default());
        (options.scoring, options.unit) =
            (scoring(asked.norm, asked.thresholds)?, named(asked.unit)?.unwrap_or_default());
        with_existing(&db, async |database| database.export(&run, &options).await).await
    })
}
