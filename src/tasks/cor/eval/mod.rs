//! Evaluating a language model: asking it, or reading what it answered elsewhere.

mod chat;
mod completion;
mod prompt;
mod reply;
mod request;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::case::{Cases, Side};
use super::published;
use super::results::Results;
use crate::corpus::{Corpus, Embedded, ReadOptions};
use crate::store::Database;
use crate::util::error::{Error, Result};
pub use chat::Chat;
pub use prompt::Prompt;
pub use request::{Parameters, Temperature};

/// Also returns why it stopped early, if it did. The replies so far are stored either way.
pub async fn ask<'a>(
    database: &Database,
    cases: &'a Cases,
    chat: Chat,
    prompt: Prompt,
    sides: &[Side],
) -> Result<(Results<'a>, Option<String>)> {
    let questions = cases.list.iter().flat_map(|case| sides.iter().map(move |&side| prompt.write(case, side)));
    let answers = chat.answer_all(database, questions.collect()).await?;
    let sampling = match chat.parameters.temperature(answers.refused) {
        Some(0.0) => String::new(),
        Some(temperature) => format!(", temperature {temperature}"),
        None => ", the model's default temperature".into(),
    };
    let method = format!("{}, {}{sampling}", chat.parameters.model, prompt.name());
    let reply = |index: usize, side| Some(answers.replies.get(&prompt.write(&cases.list[index], side))?.text.clone());
    Ok((judge(cases, method, sides, reply, vec![prompt.published()])?, answers.stopped))
}

/// The columns that hold replies to each [`Side`].
const PREDICTIONS: [&[&str]; 2] = [&["clean_prediction"], &["asr_prediction", "prediction"]];

/// Scores a table with an id column, and `prediction` or `clean_prediction` or both.
pub fn read<'a>(cases: &'a Cases, path: &Path) -> Result<Results<'a>> {
    const fn whole(column: &'static str) -> Embedded {
        Embedded { column, span: |cell| Some(0..cell.len()) }
    }
    const COLUMNS: &[Embedded] = &[whole(PREDICTIONS[1][1]), whole(PREDICTIONS[1][0]), whole(PREDICTIONS[0][0])];
    let bad = |cause: String| Error::Input(format!("cannot use {}: {cause}", path.display()));
    let needs = || bad("it needs an \"id\" column, and \"prediction\" or \"clean_prediction\"".into());
    let table = match Corpus::read_with(path, &ReadOptions { embedded_texts: COLUMNS, ..ReadOptions::default() }) {
        Err(Error::Input(message)) if message.contains("--text-column") => return Err(needs()),
        table => table?,
    };
    let columns = PREDICTIONS.map(|names| names.iter().find_map(|name| table.layout.column(name)));
    let sides: Vec<_> = Side::BOTH.into_iter().filter(|&side| columns[side as usize].is_some()).collect();
    if sides.is_empty() || table.layout.id.is_none() {
        return Err(needs());
    }
    let ids: HashSet<_> = cases.list.iter().map(|case| case.id.as_str()).collect();
    if ids.len() < cases.list.len() {
        return Err(bad(
            "the run has several takes of an id; say with --voice and --condition which were answered".into()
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

fn judge<'a>(
    cases: &'a Cases,
    method: String,
    sides: &[Side],
    reply: impl Fn(usize, Side) -> Option<String>,
    paper: Vec<(&'static str, &'static str, &'static str)>,
) -> Result<Results<'a>> {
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
