//! What is evaluated, and how.

use std::str::FromStr;

use mishear_base::error::{Error, Result};
use mishear_base::message;

use crate::run::Scoring;
use crate::store::Filter;

/// How a reply is held against a row's right answers. The best of them counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metric {
    /// It must equal one, apart from case, width, script, spaces and punctuation.
    Exact,
    /// The choice that it names must be one.
    Choice,
    /// It scores from 0 to 1 by the characters that it shares with one.
    F1,
}

impl Metric {
    /// `exact`, `choice` or `f1`.
    pub fn name(self) -> &'static str {
        ["exact", "choice", "f1"][self as usize]
    }

    /// What the mean of its scores is called.
    pub(super) fn title(self) -> &'static str {
        ["Exact match", "Accuracy", "Character F1"][self as usize]
    }
}

impl FromStr for Metric {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = [Self::Exact, Self::Choice, Self::F1].into_iter().find(|metric| metric.name() == name);
        found.ok_or_else(|| Error::Input(message!("there is no metric {name:?}; use exact, choice or f1")))
    }
}

/// Which of a run's rows are the questions, where their answers are, and what the report shows.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct EvalOptions {
    /// The column with each row's right answer, or a list of them.
    pub label_column: String,
    /// A column with a list of questions about its row, such as SQuAD's `qas`. Each has its own id and label.
    pub question_list: Option<String>,
    /// By default [`Metric::Choice`] if there are `choices` or each label is a capital letter, and else [`Metric::Exact`].
    pub metric: Option<Metric>,
    /// What a reply can name under [`Metric::Choice`]. By default, the run's labels.
    pub choices: Vec<String>,
    /// Only the takes that pass.
    pub filter: Filter,
    /// Only this many questions, from the first.
    pub limit: Option<usize>,
    /// Also break the figures down by `voice` or a column of the corpus, or by several, as in `voice,kind`.
    pub by: Option<String>,
    /// How many of the answers that flipped the report shows.
    pub top: usize,
    /// The seed of the bootstrap.
    pub seed: u64,
    /// How the takes are scored, for the accuracy by severity and by cause.
    pub scoring: Scoring,
}

impl EvalOptions {
    /// For all of a run's rows, with their right answers in this column.
    pub fn new(label_column: impl Into<String>) -> Self {
        Self {
            label_column: label_column.into(),
            question_list: None,
            metric: None,
            choices: Vec::new(),
            filter: Filter::default(),
            limit: None,
            by: None,
            top: 10,
            seed: 0,
            scoring: Scoring::default(),
        }
    }
}
