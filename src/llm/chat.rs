//! Asking many questions. Each reply is stored as it arrives.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::task::JoinSet;

use super::completion;
use super::request::{Parameters, Refused, Temperature};
use crate::store::{Database, Reply};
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

#[derive(Default)]
pub struct Answers {
    /// For each question that has one.
    pub replies: HashMap<String, Reply>,
    /// What was given up to get any of them.
    refused: Refused,
    /// Why the asking stopped early, if it did.
    pub stopped: Option<String>,
}

impl Answers {
    fn add(&mut self, question: String, reply: Reply, refused: Refused) {
        if refused.temperature && !self.refused.temperature {
            tracing::warn!("the model refuses temperature 0, so its replies are sampled at its own default");
        }
        if refused.max_tokens && !self.refused.max_tokens {
            tracing::info!(
                "the model refuses max_tokens, so the limit is max_completion_tokens, which counts reasoning"
            );
        }
        self.refused = self.refused.or(refused);
        self.replies.insert(question, reply);
    }
}

impl Chat {
    /// `model` is the model's name at that endpoint.
    pub fn new(endpoint: Endpoint, model: impl Into<String>) -> Self {
        let parameters =
            Parameters { model: model.into(), temperature: Temperature::default(), max_tokens: Some(1024) };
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

    /// The model and `method`, with the temperature that these answers were sampled at unless that is 0.
    pub(crate) fn describe(&self, method: &str, answers: &Answers) -> String {
        let sampling = match self.parameters.temperature(answers.refused) {
            Some(0.0) => String::new(),
            Some(temperature) => format!(", temperature {temperature}"),
            None => ", the model's default temperature".into(),
        };
        format!("{}, {method}{sampling}", self.parameters.model)
    }

    pub(crate) async fn answer_all(&self, database: &Database, questions: Vec<String>) -> Result<Answers> {
        if let Temperature::Exactly(value) = self.parameters.temperature
            && !(0.0..f64::INFINITY).contains(&value)
        {
            return Err(Error::Input(format!("a temperature must be a number from 0 up, not {value}")));
        }
        let place = self.endpoint.clone();
        let service = Arc::new(blocking(move || Service::new(&place)).await?);
        let (endpoint, mut answers, mut unasked, mut seen) =
            (service.address(), Answers::default(), Vec::new(), HashSet::new());
        for question in questions.iter().filter(|question| seen.insert(*question)) {
            match self.find_stored(database, &endpoint, question).await? {
                Some((reply, refused)) => answers.add(question.clone(), reply, refused),
                None => unasked.push(question.clone()),
            }
        }
        tracing::info!("{} to ask of {endpoint}, {} stored", unasked.len(), answers.replies.len());

        let (mut unasked, mut asking, mut stopped) = (unasked.into_iter(), JoinSet::new(), None);
        let (mut streak, mut last_line) = (0, Instant::now());
        loop {
            for question in unasked.by_ref().take(if stopped.is_none() { self.jobs - asking.len() } else { 0 }) {
                let (service, parameters, refused) = (Arc::clone(&service), self.parameters.clone(), answers.refused);
                asking.spawn_blocking(move || (ask(&service, &parameters, &question, refused), question));
            }
            let Some(finished) = asking.join_next().await else { break };
            match finished.map_err(|cause| Error::Engine(cause.to_string()))? {
                (Ok((reply, refused)), question) => {
                    database.save_reply(&endpoint, &self.parameters.cache_key(&question, refused), &reply).await?;
                    answers.add(question, reply, refused);
                    streak = 0;
                }
                (Err(Error::Take(reason)), _) => {
                    tracing::warn!("a question failed: {reason}");
                    streak += 1;
                    stopped = stopped.or((streak >= LONGEST_STREAK && unasked.len() > 0)
                        .then(|| format!("{streak} questions in a row failed")));
                }
                (Err(fatal), _) => stopped = stopped.or(Some(fatal.to_string())),
            }
            if last_line.elapsed() >= BETWEEN_LINES {
                tracing::info!("{}/{} answered", answers.replies.len(), seen.len());
                last_line = Instant::now();
            }
        }
        let truncated = answers.replies.values().filter(|reply| reply.truncated).count();
        if truncated > 0 {
            let limit =
                self.parameters.max_tokens.map_or("the server's limit".into(), |n| format!("`Chat::max_tokens` {n}"));
            tracing::warn!("{truncated} of the replies were cut off at {limit}");
        }
        Ok(Answers { stopped, ..answers })
    }

    async fn find_stored(
        &self,
        database: &Database,
        endpoint: &str,
        question: &str,
    ) -> Result<Option<(Reply, Refused)>> {
        for refused in Refused::all().into_iter().filter(|&refused| self.parameters.can_yield(refused)) {
            if let Some(reply) = database.find_reply(endpoint, &self.parameters.cache_key(question, refused)).await? {
                return Ok(Some((reply, refused)));
            }
        }
        Ok(None)
    }
}

/// Asks again without each parameter that the model refuses, and returns those with its reply.
fn ask(service: &Service, parameters: &Parameters, question: &str, refused: Refused) -> Result<(Reply, Refused)> {
    match service.try_send(&Request::json("chat/completions", &parameters.body(question, refused))) {
        Ok(bytes) => completion::read(&bytes)
            .map(|reply| (reply, refused))
            .map_err(|cause| Error::Take(format!("{} {}", service.address(), service.excerpt(cause.as_bytes())))),
        Err(SendError { error, objection }) => {
            match refused.or(parameters.refused_in(&objection.unwrap_or_default())) {
                more if more != refused => ask(service, parameters, question, more),
                _ => Err(error),
            }
        }
    }
}
