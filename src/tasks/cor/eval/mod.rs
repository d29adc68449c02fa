//! Evaluating a language model: asking it, or reading what it answered elsewhere.

mod prompt;
mod reply;

use std::path::Path;

use mishear_base::error::{Error, Result};

use super::published;
use super::questions::Questions;
use super::results::Results;
use crate::eval::{Predictions, Prompts, Replies, ReplyKind, Side, finished, is_refusal};
use crate::llm::Chat;
use crate::store::Database;
pub use prompt::Prompt;

impl Questions {
    /// Puts each question to a model, in each of these texts. Check [`Results::stopped`] and [`Results::failed`].
    pub async fn ask(&self, database: &Database, chat: &Chat, prompt: Prompt, sides: &[Side]) -> Result<Results> {
        require_no_control(sides)?;
        let prompts = Prompts::new(&self.list, sides, |case, side| Ok(prompt.write(case, side).into()))?;
        let chat = chat.about(&self.selection.run.name);
        self.judge(prompts.ask(database, &chat, Some(prompt.name())).await?, prompt.published())
    }

    /// Scores a model's answers from a file of [`Predictions`].
    pub fn score_predictions(&self, path: impl AsRef<Path>) -> Result<Results> {
        self.judge(Predictions::read(path)?.replies(&self.selection, false)?, published::FINE_TUNED)
    }

    fn judge(&self, replies: Replies, paper: (&'static str, &'static str, &'static str)) -> Result<Results> {
        require_no_control(&replies.sides)?;
        let judged = replies.judge(|index, _, reply| {
            let text =
                finished(reply).and_then(|text| if is_refusal(text) { Err(ReplyKind::Refusal) } else { Ok(text) });
            let answer = reply::judge(text.unwrap_or_default(), &self.list[index])?;
            let kind = if answer.directions.is_empty() { ReplyKind::Unparsable } else { ReplyKind::Answer };
            Ok((answer, text.err().unwrap_or(kind)))
        })?;
        let kinds = |side: Side| judged.iter().filter_map(move |each| Some(each[side as usize].as_ref()?.1));
        let mishaps = Side::BOTH.map(|side| (side, replies.mishaps(side, kinds(side))));
        let answers = judged.into_iter().map(|[clean, asr, _]| [clean, asr].map(|each| each.map(|(answer, _)| answer)));
        let mut results = Results::new(self, replies.method.clone(), answers.collect(), vec![paper])?;
        (results.failed, results.stopped) = (replies.failed(), replies.stopped);
        (results.mishaps, results.request) = (mishaps.into(), replies.request);
        Ok(results)
    }
}

fn require_no_control(sides: &[Side]) -> Result<()> {
    match sides.contains(&Side::Control) {
        true => Err(Error::Input("COR is answered on the clean text and on the transcript, with no control".into())),
        false => Ok(()),
    }
}
