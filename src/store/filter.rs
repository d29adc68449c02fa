//! Choosing among a run's takes.

use std::collections::BTreeMap;

use mishear_base::Remedy::FilterColumns;
use mishear_base::error::{Error, Result};
use mishear_base::forms::one_or_many;
use mishear_base::message;
use mishear_text::score::{Score, Severity, Thresholds};
use serde::{Deserialize, Serialize};

use super::columns::Column;
use super::read::Pair;
use super::runs::Run;

/// Which takes are wanted. A take must pass every part that is set, so the default passes all.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Filter {
    /// With any of these severities.
    #[serde(rename = "severity", deserialize_with = "one_or_many")]
    pub severities: Vec<Severity>,
    /// With at least this CER.
    pub min_cer: Option<f64>,
    /// With at most this CER.
    pub max_cer: Option<f64>,
    /// In any of these voices.
    #[serde(rename = "voice", deserialize_with = "one_or_many")]
    pub voices: Vec<String>,
    /// Under any of these conditions.
    #[serde(rename = "condition", deserialize_with = "one_or_many")]
    pub conditions: Vec<String>,
    /// Each `COLUMN=VALUE` or `COLUMN!=VALUE`. Values that one column may equal are alternatives.
    #[serde(rename = "where", deserialize_with = "one_or_many")]
    pub columns: Vec<String>,
}

/// A filter that has been checked against its run.
pub struct Matcher {
    run: Run,
    /// Those that only a finished take can be put to, and the others.
    result_tests: Vec<Test>,
    tests: Vec<Test>,
    cer: [Option<f64>; 2],
}

struct Test {
    column: Column,
    allowed: Vec<String>,
    barred: Vec<String>,
}

impl Matcher {
    /// Refuses a name that the run does not have. `with_recordings`, a recording that names no
    /// speaker belongs with every voice.
    pub fn new(filter: &Filter, run: &Run, with_recordings: bool) -> Result<Self> {
        require_known(run, "voice", &filter.voices, run.voices(), &run.own_voices)?;
        require_known(run, "condition", &filter.conditions, run.conditions(), &run.own_conditions)?;
        let cer = [filter.min_cer, filter.max_cer];
        if let Some(limit) = cer.into_iter().flatten().find(|limit| limit.is_nan() || *limit < 0.0) {
            return Err(Error::Input(message!("a limit on the error rate must be a rate from 0 up, not {limit}")));
        }
        let any_of = |column, allowed| Test { column, allowed, barred: Vec::new() };
        let recordings = with_recordings && run.corpus.layout.audio.is_some() && !filter.voices.is_empty();
        let mut tests = vec![
            any_of(Column::Severity, filter.severities.iter().map(Severity::to_string).collect()),
            any_of(Column::voice(run), filter.voices.iter().cloned().chain(recordings.then(String::new)).collect()),
            any_of(Column::condition(run), filter.conditions.clone()),
        ];
        let mut by_name = BTreeMap::new();
        for text in &filter.columns {
            let malformed =
                || Error::Input(message!("{FilterColumns} takes COLUMN=VALUE or COLUMN!=VALUE, not {text:?}"));
            let (left, value) = text.split_once('=').ok_or_else(malformed)?;
            let name = left.trim_end_matches('!');
            let test = by_name.entry(name).or_insert(any_of(Column::find(name, run)?, Vec::new()));
            if name == left { &mut test.allowed } else { &mut test.barred }.push(value.into());
        }
        tests.extend(by_name.into_values());
        tests.retain(|test| !test.allowed.is_empty() || !test.barred.is_empty());
        let (result_tests, tests) = tests.into_iter().partition(|test| test.column.is_of_a_result());
        Ok(Self { run: run.clone(), result_tests, tests, cer })
    }

    /// Whether the take's row, voice and condition pass. It need not be finished.
    pub fn covers(&self, pair: &Pair) -> bool {
        self.pass(&self.tests, pair, Severity::Perfect)
    }

    /// Whether a row that has no take passes, whatever voice or condition is asked for.
    pub fn covers_row(&self, row: &Pair) -> bool {
        let of_rows = self.tests.iter().filter(|test| !matches!(test.column, Column::Voice(_) | Column::Condition(_)));
        !self.needs_a_result() && self.pass(of_rows, row, Severity::Perfect)
    }

    /// Whether a finished take's result passes.
    pub fn accepts(&self, pair: &Pair, score: Score, thresholds: Thresholds) -> bool {
        let ([min, max], cer) = (self.cer, score.cer().unwrap_or(0.0));
        min.is_none_or(|min| cer >= min)
            && max.is_none_or(|max| cer <= max)
            && self.pass(&self.result_tests, pair, thresholds.bucket(score))
    }

    pub fn needs_a_result(&self) -> bool {
        !self.result_tests.is_empty() || self.cer != [None; 2]
    }

    fn pass<'a>(&self, tests: impl IntoIterator<Item = &'a Test>, pair: &Pair, severity: Severity) -> bool {
        tests.into_iter().all(|Test { column, allowed, barred }| {
            let is = |wanted: &String| column.is(wanted, &self.run, pair, severity);
            (allowed.is_empty() || allowed.iter().any(is)) && !barred.iter().any(is)
        })
    }
}

/// `own` are the values of the corpus's column of that name.
fn require_known<'a>(
    run: &Run,
    kind: &str,
    asked: &[String],
    mut known: Vec<&'a str>,
    own: &'a [String],
) -> Result<()> {
    known.extend(own.iter().map(String::as_str));
    match asked.iter().find(|name| !known.contains(&name.as_str())) {
        Some(name) => Err(Error::Input(message!("the run {:?} has no {kind} {name:?}, only {known:?}", run.name))),
        None => Ok(()),
    }
}
