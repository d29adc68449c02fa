//! Asks a model about the clips that can be asked about.

use super::outputs::Fault;
use crate::llm::{Chat, Message, Reply};
use crate::store::Database;
use crate::util::error::Result;

/// A reply, or why there is none.
pub type Answer = Result<Reply, String>;

pub struct Asked<T> {
    pub method: String,
    /// For each clip, its answer and what it takes to read that.
    pub replies: Vec<Result<(Answer, T), Fault>>,
    pub stopped: Option<String>,
}

pub async fn ask_each<T>(
    database: &Database,
    chat: &Chat,
    method: &str,
    questions: Vec<Result<(Message, T), Fault>>,
) -> Result<Asked<T>> {
    let messages = Vec::from_iter(questions.iter().flatten().map(|(message, _)| message.clone()));
    let answers = chat.answer_all(database, &messages).await?;
    let (method, mut replies) = (chat.describe(Some(method), &answers), answers.replies.into_iter());
    let mut next = || replies.next().unwrap_or_else(|| Err("it was not asked".into()));
    let replies = questions.into_iter().map(|question| question.map(|(_, context)| (next(), context))).collect();
    Ok(Asked { method, replies, stopped: answers.stopped })
}
