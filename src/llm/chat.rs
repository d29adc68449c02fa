//! Asking many questions. Each reply is stored as it arrives.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::task::JoinSet;

use super::cache::Cache;
use super::completion::{self, Reply};
use super::message::Message;
use super::request::{Parameters, Refused, Temperature};
use crate::store::Database;
use crate::util::error::{Error, Result};
use crate::util::service::{Endpoint, Request, SendError, Service};
use crate::util::threads::blocking;

/// This many failures in a row, with no success between, stop the asking.
const LONGEST_STREAK: usize = 10;
const BETWEEN_LINES: Duration = Duration::from_secs(15);

/// A language model behind an OpenAI-compatible chat endpoint. Its replies are stored in the
/// database, so no question is asked twice.
#[derive(Clone)]
#[must_use]
pub struct Chat {
    endpoint: Endpoint,
    parameters: Parameters,
    jobs: usize,
}

/// What asking would take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct RequestCount {
    /// All the prompts, of which some may be the same.
    pub prompts: usize,
    /// The distinct prompts whose replies are stored.
    pub stored: usize,
    /// The requests that would be sent: one for each other distinct prompt.
    pub requests: usize,
    /// The length of the text in those requests.
    pub characters: usize,
}

#[derive(Default)]
pub struct Answers {
    /// For each message, its reply or why it has none.
    pub replies: Vec<Result<Reply, String>>,
    /// What was given up to get any of them.
    refused: Refused,
    /// Why the asking stopped early, if it did.
    pub stopped: Option<String>,
}

impl Answers {
    fn set(&mut self, index: usize, reply: Reply, refused: Refused) {
        if refused.temperature && !self.refused.temperature {
            tracing::warn!("the model refuses temperature 0, so its replies are sampled at its own default");
        }
        if refused.max_tokens && !self.refused.max_tokens {
            tracing::info!(
                "the model refuses max_tokens, so the limit is max_completion_tokens, which counts reasoning"
            );
        }
        self.refused = self.refused.or(refused);
        self.replies[index] = Ok(reply);
    }
}

impl Chat {
    /// `model` is the model's name at that endpoint.
    pub fn new(endpoint: Endpoint, model: impl Into<String>) -> Self {
        let (model, temperature) = (model.into(), Temperature::default());
        let parameters = Parameters { model, temperature, max_tokens: Some(1024), keeps_refusals: false };
        Self { endpoint, parameters, jobs: 4 }
    }

    /// Sets the sampling temperature.
    pub fn temperature(mut self, temperature: Temperature) -> Self {
        self.parameters.temperature = temperature;
        self
    }

    /// Sets the longest reply, which is 1,024 tokens by default. With `None`, no limit is sent.
    pub fn max_tokens(mut self, limit: Option<u32>) -> Self {
        self.parameters.max_tokens = limit;
        self
    }

    /// Has this many requests in flight: four by default.
    pub fn jobs(self, jobs: usize) -> Self {
        Self { jobs: jobs.max(1), ..self }
    }

    pub(crate) fn keeping_refusals(&self) -> Self {
        Self { parameters: Parameters { keeps_refusals: true, ..self.parameters.clone() }, ..self.clone() }
    }

    /// The model and any `method`, with the temperature that these answers were sampled at unless that is 0.
    pub(crate) fn describe(&self, method: Option<&str>, answers: &Answers) -> String {
        let sampling = match self.parameters.temperature(answers.refused) {
            Some(0.0) => String::new(),
            Some(temperature) => format!(", temperature {temperature}"),
            None => ", the model's default temperature".into(),
        };
        let method = method.map(|method| format!(", {method}")).unwrap_or_default();
        format!("{}{method}{sampling}", self.parameters.model)
    }

    pub(crate) async fn count(&self, database: &Database, messages: &[Message]) -> Result<RequestCount> {
        let (distinct, _) = deduplicate(messages);
        let found = self.cache(database)?.find(&distinct).await?;
        let unasked = distinct.iter().zip(&found).filter(|(_, found)| found.is_none());
        let lengths = Vec::from_iter(unasked.map(|(message, _)| message.text.chars().count()));
        let (requests, characters) = (lengths.len(), lengths.iter().sum());
        Ok(RequestCount { prompts: messages.len(), stored: distinct.len() - requests, requests, characters })
    }

    pub(crate) async fn answer_all(&self, database: &Database, messages: &[Message]) -> Result<Answers> {
        let (cache, place) = (self.cache(database)?, self.endpoint.clone());
        let service = Arc::new(blocking(move || Service::new(&place)).await?);
        let (distinct, places) = deduplicate(messages);
        let mut answers =
            Answers { replies: vec![Err("it was not asked".into()); distinct.len()], ..Answers::default() };
        let mut unasked = Vec::new();
        for (index, found) in cache.find(&distinct).await?.into_iter().enumerate() {
            match found {
                Some((reply, refused)) => answers.set(index, reply, refused),
                None => unasked.push(index),
            }
        }
        let mut answered = distinct.len() - unasked.len();
        tracing::info!("{} to ask of {}, {answered} stored", unasked.len(), cache.endpoint);

        let (mut unasked, mut asking, mut stopped) = (unasked.into_iter(), JoinSet::new(), None);
        let (mut streak, mut last_line) = (0, Instant::now());
        loop {
            for index in unasked.by_ref().take(if stopped.is_none() { self.jobs - asking.len() } else { 0 }) {
                let (service, parameters, refused) = (Arc::clone(&service), self.parameters.clone(), answers.refused);
                let message = distinct[index].clone();
                asking.spawn_blocking(move || (ask(&service, &parameters, &message, refused), index));
            }
            let Some(finished) = asking.join_next().await else { break };
            match finished.map_err(|cause| Error::Engine(cause.to_string()))? {
                (Ok((reply, refused)), index) => {
                    cache.save(distinct[index], &reply, refused).await?;
                    answers.set(index, reply, refused);
                    (streak, answered) = (0, answered + 1);
                }
                (Err(Error::Take(reason)), index) => {
                    tracing::warn!("a question failed: {reason}");
                    answers.replies[index] = Err(reason);
                    streak += 1;
                    stopped = stopped.or((streak >= LONGEST_STREAK && unasked.len() > 0)
                        .then(|| format!("{streak} questions in a row failed")));
                }
                (Err(fatal), _) => stopped = stopped.or(Some(fatal.to_string())),
            }
            if last_line.elapsed() >= BETWEEN_LINES {
                tracing::info!("{answered}/{} answered", distinct.len());
                last_line = Instant::now();
            }
        }
        let truncated = answers.replies.iter().flatten().filter(|reply| reply.truncated).count();
        if truncated > 0 {
            let limit =
                self.parameters.max_tokens.map_or("the server's limit".into(), |n| format!("`Chat::max_tokens` {n}"));
            tracing::warn!("{truncated} of the replies were cut off at {limit}");
        }
        let replies = places.into_iter().map(|index| answers.replies[index].clone()).collect();
        Ok(Answers { replies, stopped, ..answers })
    }

    fn cache<'a>(&'a self, database: &'a Database) -> Result<Cache<'a>> {
        if let Temperature::Exactly(value) = self.parameters.temperature
            && !(0.0..f64::INFINITY).contains(&value)
        {
            return Err(Error::Input(format!("a temperature must be a number from 0 up, not {value}")));
        }
        Ok(Cache { database, endpoint: self.endpoint.address()?, parameters: &self.parameters })
    }
}

/// The distinct messages, and each message's place among them.
fn deduplicate(messages: &[Message]) -> (Vec<&Message>, Vec<usize>) {
    let (mut distinct, mut known) = (Vec::new(), HashMap::new());
    let place = |message| {
        *known.entry(message).or_insert_with(|| {
            distinct.push(message);
            distinct.len() - 1
        })
    };
    let places = messages.iter().map(place).collect();
    (distinct, places)
}

/// Asks again without each parameter that the model refuses, and returns those with its reply.
fn ask(service: &Service, parameters: &Parameters, message: &Message, refused: Refused) -> Result<(Reply, Refused)> {
    let body = parameters.body(message.content_to_send()?, message.schema.as_ref(), refused);
    match service.try_send(&Request::json("chat/completions", &body)) {
        Ok(bytes) => completion::read(&bytes, parameters.keeps_refusals)
            .map(|reply| (reply, refused))
            .map_err(|cause| Error::Take(format!("{} {}", service.address(), service.excerpt(cause.as_bytes())))),
        Err(SendError { error, objection }) => {
            match refused.or(parameters.refused_in(&objection.unwrap_or_default())) {
                more if more != refused => ask(service, parameters, message, more),
                _ => Err(error),
            }
        }
    }
}
