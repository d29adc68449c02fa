//! Writing a model's replies as a file of predictions.

use std::path::Path;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::output::Output;

use super::evaluation::Evaluation;
use super::predictions::{declined, prediction, truncated};
use super::questions::{Labelled, Questions};
use super::replies::Replies;
use super::side::Side;
use super::template::Template;
use crate::llm::Chat;
use crate::store::Database;

impl Evaluation {
    /// Writes the replies as JSON Lines that [`Predictions`](super::Predictions) reads. It replaces no file that holds
    /// anything else, unless `overwrite` is set.
    pub fn save_predictions(&self, path: impl AsRef<Path>, overwrite: bool) -> Result<()> {
        output(&self.set, Output::new(path).overwrite(overwrite))?.write(lines(&self.set, &self.replies).as_bytes())
    }
}

impl Questions {
    /// Refuses, before anything is sent, a file that the replies to [`ask`](Self::ask) could not be
    /// [saved](Evaluation::save_predictions) in. One that has just the stored replies may be written again.
    pub async fn check_saving(
        &self,
        database: &Database,
        (chat, prompt, sides): (&Chat, &Template, &[Side]),
        file: Output,
    ) -> Result<()> {
        let file = output(&self.0, file)?;
        if file.check().is_ok() {
            return Ok(());
        }
        file.check_for(lines(&self.0, &self.prompts(prompt, sides)?.stored(database, chat).await?).as_bytes())
    }
}

fn output(set: &Labelled, file: Output) -> Result<Output> {
    if !file.is_stream() && file.path().extension().is_none_or(|end| !end.eq_ignore_ascii_case("jsonl")) {
        let path = file.path().display();
        return Err(Error::Input(message!("predictions are JSON Lines, so {path} must end in .jsonl")));
    }
    Ok(file.inputs(&set.sources))
}

fn lines(set: &Labelled, replies: &Replies) -> String {
    let mut lines = String::new();
    for (index, replies) in replies.each.iter().enumerate() {
        let mut row = set.identify(index);
        for (side, reply) in
            Side::ALL.into_iter().zip(replies).filter_map(|(side, reply)| Some((side, reply.as_ref()?)))
        {
            row[prediction(side)] = reply.text.as_str().into();
            let marks = [(declined(side), reply.declined), (truncated(side), reply.truncated)];
            marks.into_iter().filter(|(_, is_so)| *is_so).for_each(|(mark, _)| row[mark] = true.into());
        }
        lines += &format!("{row}\n");
    }
    lines
}
