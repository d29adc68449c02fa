//! A chat model with its options, and which questions are still to be put to it.

use std::collections::HashMap;
use std::num::NonZero;

use mishear_base::Remedy::ChatMaxTokens;
use mishear_base::error::Result;
use mishear_base::http::Endpoint;
use mishear_base::message;
use serde_json::{Map, Value, json};

use super::asking::{Answers, ask_each};
use super::cache::Cache;
use super::message::ChatMessage;
use super::request::{Parameters, Refused, Temperature, USUAL_LIMIT};
use crate::store::Database;

/// A language model behind an OpenAI-compatible chat endpoint. Its replies are stored in the
/// database, so no question is asked twice.
#[derive(Clone)]
#[must_use]
pub struct Chat {
    endpoint: Endpoint,
    parameters: Parameters,
    jobs: usize,
    refresh: bool,
    run: Option<String>,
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

impl Chat {
    /// How long the command and the Python package wait for one reply, unless they are told. Reasoning takes minutes.
    pub const TIMEOUT_SECONDS: NonZero<u32> = NonZero::new(1200).unwrap();

    /// `model` is the model's name at that endpoint.
    pub fn new(endpoint: Endpoint, model: impl Into<String>) -> Self {
        let (model, temperature) = (model.into(), Temperature::default());
        let parameters =
            Parameters { model, temperature, max_tokens: Some(USUAL_LIMIT), is_usual_limit: true, extra: Map::new() };
        Self { endpoint, parameters, jobs: 4, refresh: false, run: None }
    }

    /// Sets the sampling temperature.
    pub fn temperature(mut self, temperature: Temperature) -> Self {
        self.parameters.temperature = temperature;
        self
    }

    /// Sets the longest reply. With `None`, no limit is sent. The default is 32,768 tokens, or none if the model refuses that.
    pub fn max_tokens(mut self, limit: Option<u32>) -> Self {
        (self.parameters.max_tokens, self.parameters.is_usual_limit) = (limit, false);
        self
    }

    /// Has this many requests in flight: four by default.
    pub fn jobs(self, jobs: usize) -> Self {
        Self { jobs: jobs.max(1), ..self }
    }

    /// Adds fields to each request, such as `"enable_thinking": false`. They are stored with its reply.
    pub fn extra_body(mut self, mut fields: Map<String, Value>) -> Self {
        fields.sort_keys();
        self.parameters.extra = fields;
        self
    }

    /// Asks every question again, for when other weights are served under the model's name. The first new reply
    /// deletes the old replies to all of them, so a call without this resumes one that stopped.
    pub fn refresh(self, refresh: bool) -> Self {
        Self { refresh, ..self }
    }

    pub(crate) fn model(&self) -> &str {
        &self.parameters.model
    }

    /// For questions that hold this run's texts.
    pub(crate) fn about(&self, run: &str) -> Self {
        Self { run: Some(run.into()), ..self.clone() }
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

    /// Who gave these answers, and how they were asked. It holds no key.
    pub(crate) fn record(&self, answers: &Answers) -> Result<Value> {
        let (parameters, refused) = (&self.parameters, answers.refused);
        Ok(json!({
            "model": parameters.model, "endpoint": self.endpoint.address()?, "temperature": parameters.temperature(refused),
            "max_tokens": parameters.limit(refused), "extra_body": parameters.extra,
        }))
    }

    pub(crate) async fn count(&self, database: &Database, messages: &[ChatMessage]) -> Result<RequestCount> {
        let (distinct, _) = deduplicate(messages);
        let found = self.usable(&self.cache(database)?, &distinct).await?.replies;
        let unasked = distinct.iter().zip(&found).filter(|(_, found)| found.is_err());
        let lengths = Vec::from_iter(unasked.map(|(message, _)| message.characters()));
        let (requests, characters) = (lengths.len(), lengths.iter().sum());
        Ok(RequestCount { prompts: messages.len(), stored: distinct.len() - requests, requests, characters })
    }

    pub(crate) async fn answer_all(&self, database: &Database, messages: &[ChatMessage]) -> Result<Answers> {
        let (cache, (distinct, places)) = (self.cache(database)?, deduplicate(messages));
        let mut answers = self.usable(&cache, &distinct).await?;
        answers.explain(Refused::default());
        cache.share(&distinct).await?;
        ask_each(&self.endpoint, &cache, &distinct, &mut answers, self.jobs, self.refresh).await?;
        let truncated = answers.replies.iter().flatten().filter(|reply| reply.truncated).count();
        if truncated > 0 {
            let limit = self
                .parameters
                .limit(answers.refused)
                .map_or("the server's limit".into(), |n| message!("{ChatMaxTokens} {n}"));
            tracing::warn!("{truncated} of the replies were cut off at {limit}, and are no answers");
        }
        let replies = places.into_iter().map(|index| answers.replies[index].clone()).collect();
        Ok(Answers { replies, ..answers })
    }

    /// The replies that need not be asked for.
    pub(crate) async fn stored(&self, database: &Database, messages: &[ChatMessage]) -> Result<Answers> {
        self.usable(&self.cache(database)?, &Vec::from_iter(messages)).await
    }

    async fn usable(&self, cache: &Cache<'_>, messages: &[&ChatMessage]) -> Result<Answers> {
        let mut answers = Answers::unasked(messages.len());
        let found = if self.refresh { Vec::new() } else { cache.find(messages).await? };
        for (index, found) in found.into_iter().enumerate() {
            if let Some((reply, refused)) = found {
                answers.set(index, reply, refused);
            }
        }
        Ok(answers)
    }

    fn cache<'a>(&'a self, database: &'a Database) -> Result<Cache<'a>> {
        self.parameters.check()?;
        let query = self.endpoint.query_sha256()?.map(|hash| format!("?sha256={hash}")).unwrap_or_default();
        let endpoint = self.endpoint.address()? + &query;
        Ok(Cache { database, endpoint, run: self.run.as_deref(), parameters: &self.parameters })
    }
}

/// The distinct messages, and each message's place among them.
fn deduplicate(messages: &[ChatMessage]) -> (Vec<&ChatMessage>, Vec<usize>) {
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
