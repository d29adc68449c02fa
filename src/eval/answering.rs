//! The two ways to get a model's answers.

use std::sync::Arc;

use mishear_base::error::{Error, Result};
use mishear_base::message;

use super::evaluation::Evaluation;
use super::options::Metric;
use super::predictions::Predictions;
use super::question::Question;
use super::questions::Questions;
use super::replies::Prompts;
use super::side::Side;
use super::template::Template;
use crate::llm::{Chat, RequestCount};
use crate::store::Database;

impl Questions {
    /// Grades answers that a model gave elsewhere. Check [`Evaluation::failed`].
    pub fn score(&self, predictions: &Predictions) -> Result<Evaluation> {
        Evaluation::new(
            Arc::clone(&self.0),
            predictions.replies(&self.0.selection, self.0.grader.metric == Metric::SlotF1)?,
        )
    }

    /// Puts each question to a model, in each of these texts. Check [`Evaluation::stopped`] and [`Evaluation::failed`].
    pub async fn ask(&self, database: &Database, chat: &Chat, prompt: &Template, sides: &[Side]) -> Result<Evaluation> {
        let mut replies =
            self.prompts(prompt, sides)?.ask(database, &chat.about(&self.0.selection.run.name), None).await?;
        replies.request["prompt"] = prompt.source.clone();
        Evaluation::new(Arc::clone(&self.0), replies)
    }

    /// Counts what [`ask`](Self::ask) would send, and sends nothing.
    pub async fn count_requests(
        &self,
        database: &Database,
        chat: &Chat,
        prompt: &Template,
        sides: &[Side],
    ) -> Result<RequestCount> {
        chat.count(database, &self.prompts(prompt, sides)?.messages).await
    }

    /// The first question, as a model would be given it. Of several messages, each is after its role.
    pub fn first_prompt(&self, prompt: &Template, side: Side) -> Result<Option<String>> {
        let selection = &self.0.selection;
        selection
            .questions
            .first()
            .map(|question| Ok(prompt.fill(question, &selection.run.corpus.layout, side)?.shown()))
            .transpose()
    }

    pub(super) fn prompts(&self, template: &Template, sides: &[Side]) -> Result<Prompts> {
        let (questions, layout) = (&self.0.selection.questions, &self.0.selection.run.corpus.layout);
        template.check(layout, &self.0.options.label_column)?;
        let fill = |question: &Question, side| template.fill(question, layout, side);
        let prompts = Prompts::new(questions, sides, fill)?;
        // Otherwise the noise would seem to cost nothing.
        let is_noisy =
            |question: &Question| question.takes.iter().all(|take| take.score.errors > 0 && take.asr_text != take.text);
        let shows_noise = |question: &Question| fill(question, Side::Clean).ok() != fill(question, Side::Asr).ok();
        if questions.iter().any(is_noisy) && !questions.iter().any(shows_noise) {
            let texts = &layout.text;
            return Err(Error::Input(message!(
                "the prompt has none of the texts that were spoken, which are {texts:?}"
            )));
        }
        Ok(prompts)
    }
}
