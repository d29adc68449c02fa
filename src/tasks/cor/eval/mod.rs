//! Evaluating a language model: asking it, or reading what it answered elsewhere.

mod prompt;
mod reply;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::case::Side;
use super::published;
use super::questions::Questions;
use super::results::Results;
use crate::corpus::{Corpus, Embedded, ReadOptions};
use crate::llm::Chat;
use crate::store::Database;
use crate::util::error::{Error, Result};
pub use prompt::Prompt;

impl Questions {
    /// Puts each question to a model, in each of these texts. Check [`Results::stopped`] and [`Results::failed`].
    pub async fn ask(&self, database: &Database, chat: &Chat, prompt: Prompt, sides: &[Side]) -> Result<Results> {
        let sides: Vec<_> = Side::BOTH.into_iter().filter(|side| sides.contains(side)).collect();
        let mut questions = Vec::new();
        self.list.iter().for_each(|case| questions.extend(sides.iter().map(|&side| prompt.write(case, side))));
        let answers = chat.answer_all(database, questions.clone()).await?;
        let reply = |index: usize, side| {
            let question = &questions[index * sides.len() + sides.iter().position(|each| *each == side)?];
            Some(answers.replies.get(question)?.text.clone())
        };
        let mut results = judge(self, chat.describe(prompt.name(), &answers), &sides, reply, vec![prompt.published()])?;
        results.stopped = answers.stopped;
        Ok(results)
    }

    /// Scores a model's answers from a table with an id column, and `prediction` or `clean_prediction` or both.
    pub fn score_predictions(&self, path: impl AsRef<Path>) -> Result<Results> {
        read(self, path.as_ref())
    }
}

/// The columns that hold replies to each [`Side`].
const PREDICTIONS: [&[&str]; 2] = [&["clean_prediction"], &["asr_prediction", "prediction"]];

fn read(cases: &Questions, path: &Path) -> Result<Results> {
    const fn whole(column: &'static str) -> Embedded {
        Embedded { column, span: |cell| Some(0..cell.len()) }
    }
    const COLUMNS: &[Embedded] = &[whole(PREDICTIONS[1][1]), whole(PREDICTIONS[1][0]), whole(PREDICTIONS[0][0])];
    let bad = |cause: String| Error::Input(format!("cannot use {}: {cause}", path.display()));
    let needs = || bad("it needs an \"id\" column, and \"prediction\" or \"clean_prediction\"".into());
    let options = ReadOptions { embedded_texts: COLUMNS, ..ReadOptions::default() };
    let table = Corpus::open_if_it_has_text(path, &options)?.ok_or_else(needs)?;
    let columns = PREDICTIONS.map(|names| names.iter().find_map(|name| table.layout.column(name)));
    let sides: Vec<_> = Side::BOTH.into_iter().filter(|&side| columns[side as usize].is_some()).collect();
    if sides.is_empty() || table.layout.id.is_none() {
        return Err(needs());
    }
    let ids: HashSet<_> = cases.list.iter().map(|case| case.id.as_str()).collect();
    if ids.len() < cases.list.len() {
        return Err(bad(
            "the run has several takes of an id; say with `Filter::voices` and `Filter::conditions` which were answered".into()
        ));
    }
    let rows: HashMap<_, _> = table.rows().collect::<Result<_>>()?;
    if let Some(id) = rows.keys().filter(|id| !ids.contains(*id)).min() {
        return Err(bad(format!("the run {:?} has no take with the id {id:?}", cases.run)));
    }
    let reply =
        |index: usize, side: Side| Some(rows.get(cases.list[index].id.as_str())?.get(columns[side as usize]?)?.text());
    judge(cases, path.display().to_string(), &sides, reply, vec![published::FINE_TUNED])
}

fn judge(
    cases: &Questions,
    method: String,
    sides: &[Side],
    reply: impl Fn(usize, Side) -> Option<String>,
    paper: Vec<(&'static str, &'static str, &'static str)>,
) -> Result<Results> {
    let mut answers = Vec::new();
    for (index, case) in cases.list.iter().enumerate() {
        let answer = |side| {
            sides
                .contains(&side)
                .then(|| reply(index, side))
                .flatten()
                .map(|reply| reply::judge(&reply, case))
                .transpose()
        };
        answers.push([answer(Side::Clean)?, answer(Side::Asr)?]);
    }
    let failed = answers.len() * sides.len() - answers.iter().flatten().flatten().count();
    let mut results = Results::new(cases, method, answers, paper)?;
    results.failed = failed as u64;
    Ok(results)
}
