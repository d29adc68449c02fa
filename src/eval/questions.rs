//! A run's rows as questions with right answers.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use mishear_base::Remedy::{EvalLabelColumn, EvalQuestionList, FilterColumns};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_corpus::{Layout, Slot as Entity};
use mishear_report::counted;
use serde_json::{Value, json};

use super::cells::Cells;
use super::grading::Grader;
use super::labels;
use super::nesting::{Slot, Unit};
use super::options::{EvalOptions, Metric};
use super::predictions::VARIANTS;
use super::question::Question;
use super::selection::Selection;
use super::side::Side;
use crate::audit::{column_names, selection};
use crate::noisy;
use crate::store::{Column, Database, Run};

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
    pub fn layout(&self) -> &Layout {
        &self.selection.run.corpus.layout
    }

    /// A question's labels as its transcripts have them. One that is no span stays, and so do all if none was heard.
    pub fn carried_labels(&self, index: usize) -> Result<Vec<String>> {
        let cell = self.selection.questions[index].cells(self.layout(), Side::Asr)?.get(&self.options.label_column);
        Ok(cell.as_ref().and_then(labels::read).unwrap_or_else(|| self.labels[index].clone()))
    }

    /// Whether the labels may be spans of the spoken texts.
    pub fn may_carry(&self) -> bool {
        let (layout, metric) = (self.layout(), self.grader.metric);
        let is_text = layout.column(&self.options.label_column).is_some_and(|column| layout.text.contains(column));
        layout.spans.is_some()
            && !metric.takes_choices()
            && metric != Metric::Cer
            && (!is_text || metric == Metric::SlotF1)
    }

    /// Which questions these are, in words, unless they are all of the run's.
    pub fn chosen(&self) -> Option<String> {
        let first = self.selection.is_cut.then(|| format!("the first {}", counted(self.labels.len(), "question")));
        selection(&self.options.filter, self.selection.norm.unit())
            .into_iter()
            .chain(first)
            .reduce(|filter, first| format!("{filter}; {first}"))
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
        let run = database.run(Some(run)).await?;
        // Labels that cannot be carried are still good on the clean text.
        let run = noisy::with_spans(database, &run).await.unwrap_or(run);
        let options = &with_label_column(options, &run)?;
        let (mut all_labels, name, has_texts) =
            (BTreeSet::new(), &options.label_column, options.metric == Some(Metric::Cer));
        let (layout, has_slots) = (&run.corpus.layout.clone(), options.metric == Some(Metric::SlotF1));
        let read = |cells: &Cells| match cells.get(name)? {
            cell if has_slots => {
                let (slots, _) = Entity::read(&serde_json::from_str(cell.json()).ok()?, layout.spans.as_ref())?;
                Some(slots.iter().map(ToString::to_string).collect())
            }
            cell if has_texts => Some(vec![cell.text()]).filter(|label| !cell.is_null() && !label[0].trim().is_empty()),
            cell => labels::read(&cell),
        };
        let note_labels = |Slot { levels, .. }: &Slot| {
            all_labels.extend(read(&Cells { levels, edits: Vec::new(), layout }).into_iter().flatten());
        };
        let unit = options.question_list.as_deref().map_or(Unit::Row(name), Unit::Item);
        let chosen = (&options.filter, options.limit, options.scoring, options.script);
        let selection = Selection::read(database, run, unit, chosen, note_labels).await?;
        let run = &selection.run;

        let grader = Grader::new(options, &all_labels, &layout.columns)?;
        let labels_of = |question: &Question| {
            let cells = if has_texts {
                question.shown_cells(layout, Side::Clean)
            } else {
                question.cells(layout, Side::Clean)
            }?;
            let labels = match read(&cells) {
                Some(labels) => labels.into_iter().map(|label| Ok(grader.label(label)?)).collect(),
                None if all_labels.is_empty() && cells.get(name).is_none() => {
                    return Err(no_label_column(run, name, &cells));
                }
                None => Err(message!("it has no label in {name:?}; {FilterColumns} can leave such rows out")),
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

/// A corrector's right answer is the clean text.
fn with_label_column(options: &EvalOptions, run: &Run) -> Result<EvalOptions> {
    match &run.corpus.layout.text[..] {
        _ if !options.label_column.is_empty() => Ok(options.clone()),
        [text] if options.metric == Some(Metric::Cer) => {
            Ok(EvalOptions { label_column: text.clone(), ..options.clone() })
        }
        _ => Err(Error::Input(message!("name the column of right answers with {EvalLabelColumn}"))),
    }
}

fn no_label_column(run: &Run, name: &str, cells: &Cells) -> Error {
    let names = cells.names();
    let remedy = match names.iter().rfind(|list| cells.get(&format!("{list}[0].{name}")).is_some()) {
        Some(list) => message!("if each item of {list:?} is a question, name it with {EvalQuestionList}"),
        None => message!("give {EvalLabelColumn} one of {names:?}"),
    };
    Error::Input(message!("the run {:?} has no column {name:?}; {remedy}", run.name))
}
