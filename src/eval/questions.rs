//! A run's rows as questions with right answers.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use mishear_base::Remedy::{EvalLabelColumn, EvalQuestionList, FilterColumns};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_report::counted;
use serde_json::{Value, json};

use super::grading::Grader;
use super::labels;
use super::options::EvalOptions;
use super::predictions::VARIANTS;
use super::question::{Question, cell, row_of, with_own_cells};
use super::selection::{Selection, Slot, Unit};
use super::side::Side;
use crate::audit::{column_names, selection};
use crate::store::{Column, Database, Pair, Run};

/// A run's questions, each in clean text and as it was heard.
pub struct Questions(pub(super) Arc<Labelled>);

pub struct Labelled {
    pub selection: Selection,
    /// Each question's right answers.
    pub labels: Vec<Vec<String>>,
    pub grader: Grader,
    /// What the figures are also broken down by, with the names that were given.
    pub by: Vec<(String, Column)>,
    pub options: EvalOptions,
    /// The files that the run was made from.
    pub sources: Vec<PathBuf>,
}

impl Labelled {
    /// Which questions these are, in words, unless they are all of the run's.
    pub fn chosen(&self) -> Option<String> {
        let first = self.selection.is_cut.then(|| format!("the first {}", counted(self.labels.len(), "question")));
        selection(&self.options.filter).into_iter().chain(first).reduce(|filter, first| format!("{filter}; {first}"))
    }

    /// A question's id, voice and condition.
    pub fn identify(&self, index: usize) -> Value {
        let question = &self.selection.questions[index];
        let mut json = json!({ "id": question.id });
        for (name, (column, _)) in VARIANTS.into_iter().zip(&self.selection.variants) {
            json[name] = json!(Some(question.value(column)).filter(|value| !value.is_empty()));
        }
        json
    }
}

impl Questions {
    /// Reads the run of this name. A row is a question once for each of its takes. If it has several texts, they are
    /// all replaced by their transcripts at once.
    pub async fn read(database: &Database, run: &str, options: &EvalOptions) -> Result<Self> {
        let (mut all_labels, name) = (BTreeSet::new(), &options.label_column);
        let note_labels = |run: &Run, take: &Pair, (_, place): &Slot| {
            let cells = with_own_cells(row_of(take).unwrap_or_default(), place.as_ref());
            all_labels.extend(cell(&cells, name, &run.corpus.layout).and_then(labels::read).into_iter().flatten());
        };
        let unit = options.question_list.as_deref().map_or(Unit::Row, Unit::Item);
        let chosen = (&options.filter, options.limit, options.scoring);
        let selection = Selection::read(database, run, unit, chosen, note_labels).await?;
        let (run, layout) = (&selection.run, &selection.run.corpus.layout);

        let grader = Grader::new(options, &all_labels, &layout.columns)?;
        let labels_of = |question: &Question| {
            let cells = question.cells(layout, Side::Clean)?;
            let labels = match cell(&cells, name, layout) {
                None if all_labels.is_empty() => return Err(no_label_column(run, name, &cells)),
                Some(cell) if let Some(labels) = labels::read(cell) => {
                    labels.into_iter().map(|label| Ok(grader.label(label)?)).collect()
                }
                _ => Err(message!("it has no label in {name:?}; {FilterColumns} can leave such rows out")),
            };
            labels.map_err(|cause| Error::Input(message!("the row {:?} is no question: {cause}", question.id)))
        };
        let labels = selection.questions.iter().map(labels_of).collect::<Result<_>>()?;
        let by = options.by.iter().flat_map(|list| column_names(list, run));
        let by = by.map(|name| Ok((name.clone(), Column::find(&name, run)?))).collect::<Result<_>>()?;
        let sources = run.corpus.files(database.path());
        Ok(Self(Arc::new(Labelled { selection, labels, grader, by, options: options.clone(), sources })))
    }

    /// The files that the run was made from, which no [`Output`](crate::Output) should replace.
    pub fn sources(&self) -> &[PathBuf] {
        &self.0.sources
    }
}

fn no_label_column(run: &Run, name: &str, cells: &Value) -> Error {
    let cells = Vec::from_iter(cells.as_object().into_iter().flatten());
    let remedy = match cells.iter().find(|(_, cell)| cell[0].get(name).is_some()) {
        Some((list, _)) => message!("if each item of {list:?} is a question, name it with {EvalQuestionList}"),
        None => {
            message!("give {EvalLabelColumn} one of {:?}", Vec::from_iter(cells.iter().map(|(name, _)| name)))
        }
    };
    Error::Input(message!("the run {:?} has no column {name:?}; {remedy}", run.name))
}
