//! What a model replied to each question, for any task.

use mishear_base::Message;
use mishear_base::error::Result;
use rayon::prelude::*;
use serde_json::Value;

use super::mishaps::Mishaps;
use super::reading::ReplyKind;
use super::side::Side;
use crate::llm::{Answers, Chat, ChatMessage, Reply};
use crate::store::Database;

pub struct Replies {
    /// The model, or the file of its predictions.
    pub method: String,
    /// The model, its endpoint and how it was asked. Null for a file.
    pub request: Value,
    /// Those that were put to it.
    pub sides: Vec<Side>,
    /// For each question, by [`Side`].
    pub(super) each: Vec<[Option<Reply>; 3]>,
    /// Why the asking stopped early, if it did.
    pub stopped: Option<Message>,
}

impl Replies {
    /// How many were wanted and did not come.
    pub fn failed(&self) -> u64 {
        self.sides.iter().map(|&side| self.failed_on(side) as u64).sum()
    }

    fn failed_on(&self, side: Side) -> usize {
        self.each.iter().filter(|replies| replies[side as usize].is_none()).count()
    }

    /// A task's judgement of each reply, given its question's index. A question that lacks a reply on any side has no
    /// judgement on the others, so that all figures are of the same questions.
    pub fn judge<T: Send>(
        &self,
        judge: impl Fn(usize, Side, &Reply) -> Result<T> + Sync,
    ) -> Result<Vec<[Option<T>; 3]>> {
        let all = |(index, replies): (usize, &[Option<Reply>; 3])| {
            let is_whole = self.sides.iter().all(|&side| replies[side as usize].is_some());
            let reply = |side: Side| replies[side as usize].as_ref().filter(|_| is_whole);
            let [clean, asr, control] =
                Side::ALL.map(|side| reply(side).map(|reply| judge(index, side, reply)).transpose());
            Ok([clean?, asr?, control?])
        };
        self.each.par_iter().enumerate().map(all).collect()
    }

    /// From the kinds of one side's replies that were judged. `None` for a side that was not put to the model.
    pub fn mishaps(&self, side: Side, kinds: impl Iterator<Item = ReplyKind>) -> Option<Mishaps> {
        let mut mishaps = Mishaps { failed: self.failed_on(side), ..Mishaps::default() };
        for kind in kinds {
            mishaps.unparsable += usize::from(kind == ReplyKind::Unparsable);
            mishaps.refusals += usize::from(kind == ReplyKind::Refusal);
            mishaps.truncated += usize::from(kind == ReplyKind::Unfinished);
        }
        self.sides.contains(&side).then_some(mishaps)
    }
}

pub struct Prompts {
    pub(super) sides: Vec<Side>,
    /// One for each of those sides, question after question.
    pub(super) messages: Vec<ChatMessage>,
    questions: usize,
}

impl Prompts {
    pub fn new<T: Sync>(
        questions: &[T],
        sides: &[Side],
        write: impl Fn(&T, Side) -> Result<ChatMessage> + Sync,
    ) -> Result<Self> {
        let sides = Vec::from_iter(Side::ALL.into_iter().filter(|side| sides.contains(side)));
        let each = questions.par_iter().flat_map_iter(|question| sides.iter().map(|&side| write(question, side)));
        // Into a list first, so that an error is of the first question that has one.
        let messages = each.collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
        Ok(Self { sides, messages, questions: questions.len() })
    }

    /// `method` says how the prompts were written.
    pub async fn ask(self, database: &Database, chat: &Chat, method: Option<&str>) -> Result<Replies> {
        let answers = chat.answer_all(database, &self.messages).await?;
        Ok(Replies { request: chat.record(&answers)?, ..self.replies(chat.describe(method, &answers), answers) })
    }

    /// As [`ask`](Self::ask), with nothing sent.
    pub(super) async fn stored(self, database: &Database, chat: &Chat) -> Result<Replies> {
        let answers = chat.stored(database, &self.messages).await?;
        Ok(self.replies(String::new(), answers))
    }

    fn replies(self, method: String, answers: Answers) -> Replies {
        let mut replies = answers.replies.into_iter();
        let mut next = |side| self.sides.contains(&side).then(|| replies.next()?.ok()).flatten();
        let each = (0..self.questions).map(|_| Side::ALL.map(&mut next)).collect();
        Replies { method, request: Value::Null, sides: self.sides, each, stopped: answers.stopped }
    }
}
