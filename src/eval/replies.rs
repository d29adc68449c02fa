//! What a model replied to each question, for any task.

use mishear_base::Message;
use mishear_base::error::Result;

use super::side::Side;
use crate::llm::{Answers, Chat, ChatMessage, Reply};
use crate::store::Database;

pub struct Replies {
    /// The model, or the file of its predictions.
    pub method: String,
    /// Those that were put to it.
    pub(super) sides: Vec<Side>,
    /// For each question, by [`Side`].
    pub(super) each: Vec<[Option<Reply>; 2]>,
    /// Why the asking stopped early, if it did.
    pub stopped: Option<Message>,
}

impl Replies {
    /// How many were wanted and did not come.
    pub fn failed(&self) -> u64 {
        (self.each.len() * self.sides.len() - self.each.iter().flatten().flatten().count()) as u64
    }

    /// A task's judgement of each reply, given its question's index.
    pub fn judge<T>(&self, judge: impl Fn(usize, &Reply) -> Result<T>) -> Result<Vec<[Option<T>; 2]>> {
        let both = |(index, replies): (usize, &[Option<Reply>; 2])| {
            let [clean, asr] =
                replies.each_ref().map(|reply| reply.as_ref().map(|reply| judge(index, reply)).transpose());
            Ok([clean?, asr?])
        };
        self.each.iter().enumerate().map(both).collect()
    }
}

pub struct Prompts {
    pub(super) sides: Vec<Side>,
    /// One for each of those sides, question after question.
    pub(super) messages: Vec<ChatMessage>,
    questions: usize,
}

impl Prompts {
    pub fn new<T>(questions: &[T], sides: &[Side], write: impl Fn(&T, Side) -> Result<String>) -> Result<Self> {
        let (sides, mut messages) =
            (Vec::from_iter(Side::BOTH.into_iter().filter(|side| sides.contains(side))), Vec::new());
        for question in questions {
            sides.iter().try_for_each(|&side| write(question, side).map(|prompt| messages.push(prompt.into())))?;
        }
        Ok(Self { sides, messages, questions: questions.len() })
    }

    /// `method` says how the prompts were written.
    pub async fn ask(self, database: &Database, chat: &Chat, method: Option<&str>) -> Result<Replies> {
        let answers = chat.answer_all(database, &self.messages).await?;
        Ok(self.replies(chat.describe(method, &answers), answers))
    }

    /// As [`ask`](Self::ask), with nothing sent.
    pub(super) async fn stored(self, database: &Database, chat: &Chat) -> Result<Replies> {
        let answers = chat.stored(database, &self.messages).await?;
        Ok(self.replies(String::new(), answers))
    }

    fn replies(self, method: String, answers: Answers) -> Replies {
        let mut replies = answers.replies.into_iter();
        let mut next = |side| self.sides.contains(&side).then(|| replies.next()?.ok()).flatten();
        let each = (0..self.questions).map(|_| Side::BOTH.map(&mut next)).collect();
        Replies { method, sides: self.sides, each, stopped: answers.stopped }
    }
}
