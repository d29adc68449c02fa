//! What is evaluated, and how.

use std::fmt;
use std::str::FromStr;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use serde::Deserialize;

use crate::noisy::Script;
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
    /// It scores from 0 to 1 by the tokens that it shares with one. A Han character, a number and a word are one each.
    F1,
    /// The F1 and the exact match of CMRC 2018's own scorer.
    Cmrc,
    /// Those of SQuAD's own scorer, whose tokens are what spaces part.
    Squad,
    /// It names a choice. The figure is the mean of each choice's F1.
    MacroF1,
    /// It lists entities or slots. The figure is the F1 of all questions' together, as seqeval gives it.
    SlotF1,
    /// It is a corrected transcript. The figure is 1 less the corpus CER, and a table of CERs comes with it. The label
    /// is by default the clean text.
    Cer,
}

impl Metric {
    const ALL: [Self; 8] =
        [Self::Exact, Self::Choice, Self::F1, Self::Cmrc, Self::Squad, Self::MacroF1, Self::SlotF1, Self::Cer];

    /// As options and results have it, such as `exact` or `macro-f1`.
    pub fn name(self) -> &'static str {
        ["exact", "choice", "f1", "cmrc", "squad", "macro-f1", "slot-f1", "cer"][self as usize]
    }

    /// What its figure is called.
    pub(super) fn title(self) -> &'static str {
        ["Exact match", "Accuracy", "F1", "CMRC F1", "SQuAD F1", "Macro F1", "Slot F1", "Transcript accuracy"]
            [self as usize]
    }

    pub(super) fn takes_choices(self) -> bool {
        matches!(self, Self::Choice | Self::MacroF1)
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

mishear_base::serde_as_text!(Metric);

impl FromStr for Metric {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|metric| metric.name() == name.replace('_', "-"));
        let known = Self::ALL.map(Self::name).join(", ");
        found.ok_or_else(|| Error::Input(message!("there is no metric {name:?}; use one of {known}")))
    }
}

/// Which of a run's rows are the questions, where their answers are, and what the report shows.
///
/// In TOML and JSON, its keys are the Python package's keywords.
#[derive(Debug, Clone, Deserialize)]
#[serde(default = "EvalOptions::unnamed", deny_unknown_fields)]
#[non_exhaustive]
pub struct EvalOptions {
    /// The column with each row's right answer, or a list of them. Under [`Metric::Cer`] it may be empty.
    pub label_column: String,
    /// A column with a list of questions about its row, such as SQuAD's `qas`. Each has its own id and label.
    pub question_list: Option<String>,
    /// By default [`Metric::Choice`] if there are `choices` or each label is a capital letter, and else [`Metric::Exact`].
    pub metric: Option<Metric>,
    /// What a reply can name under [`Metric::Choice`]. By default, the run's labels.
    pub choices: Vec<String>,
    /// A regular expression whose last match in a reply is the answer. If it has groups, the first that matched is.
    pub answer_pattern: Option<String>,
    /// The script of the transcripts that the model is given.
    pub script: Script,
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
    fn unnamed() -> Self {
        Self::new("")
    }

    /// For all of a run's rows, with their right answers in this column.
    pub fn new(label_column: impl Into<String>) -> Self {
        Self {
            label_column: label_column.into(),
            question_list: None,
            metric: None,
            choices: Vec::new(),
            answer_pattern: None,
            script: Script::Source,
            filter: Filter::default(),
            limit: None,
            by: None,
            top: 10,
            seed: 0,
            scoring: Scoring::default(),
        }
    }
}
