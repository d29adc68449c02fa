//! Asking many questions at once. Each reply is stored as it arrives.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use mishear_base::Message;
use mishear_base::Remedy::{ChatExtraBody, ChatRefresh};
use mishear_base::error::{Error, Result};
use mishear_base::http::{Endpoint, Request, SendError, Service};
use mishear_base::message;
use mishear_base::threads::blocking;
use tokio::task::JoinSet;

use super::cache::Cache;
use super::completion::{self, Reply};
use super::message::ChatMessage;
use super::request::{Parameters, Refused};

/// This many failures in a row, with no success between, stop the asking.
const LONGEST_STREAK: usize = 10;
const BETWEEN_LINES: Duration = Duration::from_secs(15);

#[derive(Default)]
pub struct Answers {
    /// For each message, its reply or why it has none.
    pub replies: Vec<Result<Reply, String>>,
    /// What was given up to get any of them.
    pub(super) refused: Refused,
    /// Why the asking stopped early, if it did.
    pub stopped: Option<Message>,
}

impl Answers {
    pub(super) fn unasked(messages: usize) -> Self {
        Self { replies: vec![Err("it was not asked".into()); messages], ..Self::default() }
    }

    pub(super) fn set(&mut self, index: usize, reply: Reply, refused: Refused) {
        self.refused = self.refused.or(refused);
        self.replies[index] = Ok(reply);
    }

    /// Says what has been given up, besides what is `known`.
    pub(super) fn explain(&self, known: Refused) {
        if self.refused.temperature && !known.temperature {
            tracing::warn!("the model refuses temperature 0, so its replies are sampled at its own default");
        }
        if self.refused.limit && !known.limit {
            tracing::info!("the model has no room for the usual token limit, so the server's own holds");
        } else if self.refused.max_tokens && !known.max_tokens {
            tracing::info!(
                "the model refuses max_tokens, so the limit is max_completion_tokens, which counts reasoning"
            );
        }
    }
}

/// Asks each message that has no reply in `answers`. With `refresh`, the first reply deletes all their stored ones.
pub async fn ask_each(
    endpoint: &Endpoint,
    cache: &Cache<'_>,
    messages: &[&ChatMessage],
    answers: &mut Answers,
    jobs: usize,
    refresh: bool,
) -> Result<()> {
    let endpoint = endpoint.clone();
    let service = Arc::new(blocking(move || Service::new(&endpoint)).await?);
    let mut unasked = VecDeque::from_iter((0..messages.len()).filter(|&index| answers.replies[index].is_err()));
    let mut answered = messages.len() - unasked.len();
    tracing::info!("{} to ask of {}, {answered} stored", unasked.len(), service.address());

    let (mut asking, mut streak, mut last_line) = (JoinSet::new(), 0, Instant::now());
    loop {
        // Questions from the far end show whether the fault is the service's, or lies with some neighbouring rows.
        while answers.stopped.is_none()
            && asking.len() < jobs
            && let Some(index) = if streak < LONGEST_STREAK / 2 { unasked.pop_front() } else { unasked.pop_back() }
        {
            let (service, parameters, refused) = (Arc::clone(&service), cache.parameters.clone(), answers.refused);
            let message = messages[index].clone();
            asking.spawn_blocking(move || (ask(&service, &parameters, &message, refused), index));
        }
        let Some(finished) = asking.join_next().await else { break };
        let stop = match finished.map_err(|cause| Error::Engine(cause.to_string()))? {
            (Ok((reply, refused)), index) => {
                if refresh && answered == 0 {
                    cache.forget(messages).await?;
                }
                cache.save(messages[index], &reply, refused).await?;
                let known = answers.refused;
                answers.set(index, reply, refused);
                answers.explain(known);
                (streak, answered) = (0, answered + 1);
                None
            }
            (Err(SendError { error: Error::Take(reason), objection }), index) => {
                tracing::warn!("a question failed: {reason}");
                answers.replies[index] = Err(reason);
                // A model that has answered others objects to this question alone, and would at every resume.
                streak += usize::from(objection.is_none() || answered == 0);
                (streak >= LONGEST_STREAK && !unasked.is_empty())
                    .then(|| message!("{streak} questions in a row failed"))
            }
            (Err(fatal), _) => Some(message!("{}", fatal.error)),
        };
        answers.stopped = answers.stopped.take().or(stop);
        if last_line.elapsed() >= BETWEEN_LINES {
            tracing::info!("{answered}/{} answered", messages.len());
            last_line = Instant::now();
        }
    }
    if refresh && answered > 0 && answered < messages.len() {
        tracing::info!("the old replies are deleted; to ask only for the rest, leave out {ChatRefresh}");
    }
    Ok(())
}

/// Asks again without each parameter that the model refuses, and returns those with its reply.
fn ask(
    service: &Service,
    parameters: &Parameters,
    message: &ChatMessage,
    refused: Refused,
) -> Result<(Reply, Refused), SendError> {
    let body = parameters.body(message, message.content_to_send()?, refused);
    let failure = match service.try_send(&Request::json("chat/completions", &body)) {
        Ok(bytes) => {
            let failed =
                |cause: String| Error::Take(format!("{} {}", service.address(), service.excerpt(cause.as_bytes())));
            return Ok((completion::read(&bytes).map_err(failed)?, refused));
        }
        Err(failure) => failure,
    };
    let Some(objection) = &failure.objection else { return Err(failure) };
    if let Some(reply) = completion::meant_by(objection) {
        return Ok((reply, refused));
    }
    if objection.says("enable_thinking") && !parameters.extra.contains_key("enable_thinking") {
        let remedy = message!(r#"pass {ChatExtraBody} '{{"enable_thinking": false}}'"#);
        return Err(Error::Input(message!("{}; {remedy}", failure.error)).into());
    }
    match refused.or(parameters.refused_in(&objection.message)) {
        more if more != refused => ask(service, parameters, message, more),
        _ => Err(failure),
    }
}
