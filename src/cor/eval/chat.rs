//! A model behind an OpenAI-compatible chat endpoint. Each reply is stored as it arrives.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::error::{Error, Result};
use crate::service::{Endpoint, Request, Service};
use crate::store::{Database, Reply};
use crate::threads::blocking;

/// This many failures in a row, with no success between, stop the asking.
const LONGEST_STREAK: usize = 10;
const BETWEEN_LINES: Duration = Duration::from_secs(15);

pub struct Chat {
    pub endpoint: Endpoint,
    pub model: String,

    pub max_tokens: u32,

    /// How many requests are in flight at once.
    pub jobs: usize,
}

impl Chat {
    /// The reply to each question that has one, and why the asking stopped early if it did.
    pub(super) async fn answer_all(
        self,
        database: &Database,
        questions: Vec<String>,
    ) -> Result<(HashMap<String, String>, Option<String>)> {
        let place = self.endpoint.clone();
        let service = Arc::new(blocking(move || Service::new(&place)).await?);
        let (endpoint, mut replies, mut unasked, mut seen) =
            (service.address(), HashMap::new(), Vec::new(), HashSet::new());
        for question in questions.iter().filter(|question| seen.insert(*question)) {
            match database.find_reply(&endpoint, &self.request(question).to_string()).await? {
                Some(reply) => drop(replies.insert(question.clone(), reply)),
                None => unasked.push(question.clone()),
            }
        }
        tracing::info!("{} to ask of {endpoint}, {} stored", unasked.len(), replies.len());

        let (mut unasked, mut asking, mut stopped) = (unasked.into_iter(), JoinSet::new(), None);
        let (mut streak, mut last_line) = (0, Instant::now());
        loop {
            for question in unasked.by_ref().take(if stopped.is_none() { self.jobs - asking.len() } else { 0 }) {
                let (service, request) = (Arc::clone(&service), self.request(&question));
                asking.spawn_blocking(move || (ask(&service, &request), question, request));
            }
            let Some(finished) = asking.join_next().await else { break };
            match finished.map_err(|cause| Error::Engine(cause.to_string()))? {
                (Ok(reply), question, request) => {
                    database.save_reply(&endpoint, &request.to_string(), &reply).await?;
                    replies.insert(question, reply);
                    streak = 0;
                }
                (Err(Error::Take(reason)), ..) => {
                    tracing::warn!("a question failed: {reason}");
                    streak += 1;
                    stopped = stopped.or((streak >= LONGEST_STREAK && unasked.len() > 0)
                        .then(|| format!("{streak} questions in a row failed")));
                }
                (Err(fatal), ..) => stopped = stopped.or(Some(fatal.to_string())),
            }
            if last_line.elapsed() >= BETWEEN_LINES {
                tracing::info!("{}/{} answered", replies.len(), seen.len());
                last_line = Instant::now();
            }
        }
        let truncated = replies.values().filter(|reply| reply.truncated).count();
        if truncated > 0 {
            tracing::warn!("{truncated} of the replies were cut off at --max-tokens {}", self.max_tokens);
        }
        Ok((replies.into_iter().map(|(question, reply)| (question, reply.text)).collect(), stopped))
    }

    fn request(&self, question: &str) -> Value {
        json!({ "model": self.model, "messages": [{ "role": "user", "content": question }], "temperature": 0, "max_tokens": self.max_tokens })
    }
}

/// An empty message is the model's failure, and is scored. A reply that is no completion is the server's, and is not.
fn ask(service: &Service, request: &Value) -> Result<Reply> {
    let bytes = service.send(&Request::json("chat/completions", request))?;
    let completion: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    let choice = &completion["choices"][0];
    let text = match &choice["message"]["content"] {
        Value::String(text) => service.redact(text),
        Value::Null if choice["message"].is_object() => String::new(),
        _ => {
            return Err(Error::Take(format!(
                "{} did not send a chat completion: {:?}",
                service.address(),
                service.excerpt(&bytes)
            )));
        }
    };
    Ok(Reply { text, truncated: choice["finish_reason"] == "length" })
}
