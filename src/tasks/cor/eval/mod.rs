//! Evaluating a language model: asking it, or reading what it answered elsewhere.

mod prompt;
mod reply;

use std::path::Path;

use mishear_base::error::Result;

use super::published;
use super::questions::Questions;
use super::results::Results;
use crate::eval::{Predictions, Prompts, Replies, Side};
use crate::llm::Chat;
use crate::store::Database;
pub use prompt::Prompt;

impl Questions {
    /// Puts each question to a model, in each of these texts. Check [`Results::stopped`] and [`Results::failed`].
    pub async fn ask(&self, database: &Database, chat: &Chat, prompt: Prompt, sides: &[Side]) -> Result<Results> {
        let prompts = Prompts::new(&self.list, sides, |case, side| Ok(prompt.write(case, side)))?;
        let chat = chat.about(&self.selection.run.name);
        self.judge(prompts.ask(database, &chat, Some(prompt.name())).await?, prompt.published())
    }

    /// Scores a model's answers from a file of [`Predictions`].
    pub fn score_predictions(&self, path: impl AsRef<Path>) -> Result<Results> {
        self.judge(Predictions::read(path)?.replies(&self.selection)?, published::FINE_TUNED)
    }

    fn judge(&self, replies: Replies, paper: (&'static str, &'static str, &'static str)) -> Result<Results> {
        let answers = replies
            .judge(|index, reply| reply::judge(if reply.declined { "" } else { &reply.text }, &self.list[index]))?;
        let mut results = Results::new(self, replies.method.clone(), answers, vec![paper])?;
        (results.failed, results.stopped) = (replies.failed(), replies.stopped);
        Ok(results)
    }
}
