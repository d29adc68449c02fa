//! Asks a model about the clips that can be asked about.

use mishear_base::Message;
use mishear_base::error::Result;

use super::outputs::Fault;
use crate::llm::{Chat, ChatMessage, Reply};
use crate::store::Database;

/// A reply, or why there is none.
pub type Answer = Result<Reply, String>;

pub struct Asked<T> {
    pub method: String,
    /// For each clip, its answer and what it takes to read that.
    pub replies: Vec<Result<(Answer, T), Fault>>,
    pub stopped: Option<Message>,
}

pub async fn ask_each<T>(
    database: &Database,
    chat: &Chat,
    method: &str,
    questions: Vec<Result<(ChatMessage, T), Fault>>,
) -> Result<Asked<T>> {
    let messages = Vec::from_iter(questions.iter().flatten().map(|(message, _)| message.clone()));
    let answers = chat.answer_all(database, &messages).await?;
    let (method, mut replies) = (chat.describe(Some(method), &answers), answers.replies.into_iter());
    let mut next = || replies.next().unwrap_or_else(|| Err("it was not asked".into()));
    let replies = questions.into_iter().map(|question| question.map(|(_, context)| (next(), context))).collect();
    Ok(Asked { method, replies, stopped: answers.stopped })
}
