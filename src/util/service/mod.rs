//! Calling someone else's HTTP service: time-outs, retries, a cap on replies, and keys kept out of errors.

mod endpoint;
mod retry;
mod waits;

use std::io::Read;
use std::time::Duration;

use reqwest::blocking::{Client, Response};
use reqwest::{StatusCode, Url};
use serde_json::Value;

use super::error::{Error, Result};
pub use endpoint::{Endpoint, Request};
use retry::{LONGEST_WAIT, Retry, retry_after};
use waits::Waits;

const LARGEST_REPLY: u64 = 64 << 20;

/// Blocks, so it is made and used off tokio's threads. Has no `Debug`, because of the key.
pub struct Service {
    client: Client,
    endpoint: Endpoint,
    base: Url,
    key: Option<String>,
    waits: Waits,
}

/// A request that has failed for good.
pub struct SendError {
    pub error: Error,
    /// What the service said, if it found fault with the request itself. It is not redacted: never print it.
    pub objection: Option<String>,
}

/// A failed attempt, and what it amounts to if it is the last.
struct AttemptError {
    cause: String,
    verdict: fn(String) -> Error,
    retry: Retry,
    wait: Option<Duration>,
    objection: Option<String>,
}

impl AttemptError {
    fn new(cause: String, verdict: fn(String) -> Error, retry: Retry) -> Self {
        Self { cause, verdict, retry, wait: None, objection: None }
    }
}

impl Service {
    pub fn new(endpoint: &Endpoint) -> Result<Self> {
        let base = endpoint.url()?;
        // The name is not repeated: it may be the key itself, given by mistake.
        let unset = || Error::Input("the environment variable that should hold the API key is not set".into());
        let read = |name| {
            std::env::var(name).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty()).ok_or_else(unset)
        };
        let client = Client::builder()
            .user_agent(concat!("mishear/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none());
        let client = client.build().map_err(|cause| Error::Engine(explain(cause)))?;
        let key = endpoint.key_variable.as_deref().map(read).transpose()?;
        Ok(Self { client, endpoint: endpoint.clone(), base, key, waits: Waits::new(endpoint.address()?) })
    }

    pub fn address(&self) -> String {
        self.endpoint.address().unwrap_or_default()
    }

    /// [`Error::Take`] means that this request failed, and [`Error::Engine`] that any other would.
    pub fn send(&self, request: &Request) -> Result<Vec<u8>> {
        self.try_send(request).map_err(|failure| failure.error)
    }

    /// As [`send`](Self::send), for a caller that can mend a request which the service objects to.
    pub fn try_send(&self, request: &Request) -> Result<Vec<u8>, SendError> {
        let mut failures = Vec::new();
        loop {
            self.endpoint.per_minute.into_iter().for_each(|limit| self.waits.for_turn(limit));
            let AttemptError { cause, verdict, retry, wait, objection } =
                match self.waits.for_reply(self.endpoint.timeout, || self.attempt(request)) {
                    Ok(reply) => return Ok(reply),
                    Err(failure) => failure,
                };
            failures.push(retry);
            let made = failures.iter().filter(|&&kind| kind == retry).count() as u32;
            let message = format!("{}: {cause}", self.address());
            if let Some(wait) = wait.filter(|&wait| retry != Retry::Never && wait > LONGEST_WAIT) {
                let error = Error::Engine(format!("{message}; it asks for a wait of {} s", wait.as_secs()));
                return Err(SendError { error, objection });
            }
            let Some(wait) = retry.backoff(made).map(|backoff| wait.unwrap_or(backoff)) else {
                return Err(SendError { error: verdict(message), objection });
            };
            let (seconds, retries) = (wait.as_secs_f64(), retry.attempts() - 1);
            tracing::warn!("{message}; waiting {seconds:.1} s before retry {made} of {retries}");
            std::thread::sleep(wait);
        }
    }

    fn attempt(&self, request: &Request) -> Result<Vec<u8>, AttemptError> {
        let post = self.client.post(request.url(&self.base)).timeout(self.endpoint.timeout).body(request.body.clone());
        let post = request.headers.iter().fold(post, |post, (name, value)| post.header(*name, value));
        let post = match (&self.key, self.endpoint.key_header) {
            (Some(key), Some(name)) => post.header(name, key),
            (Some(key), None) => post.bearer_auth(key),
            (None, _) => post,
        };
        let reply = post.send().map_err(|cause| {
            let verdict = if cause.is_connect() || cause.is_builder() { Error::Engine } else { Error::Take };
            let limit = self.endpoint.timeout.as_secs();
            let cause = if cause.is_timeout() { format!("timed out after {limit} s") } else { explain(cause) };
            AttemptError::new(cause, verdict, Retry::Briefly)
        })?;
        let (status, wait) = (reply.status(), retry_after(reply.headers()));
        let bytes = read_capped(reply)?;
        if status.is_success() {
            return Ok(bytes);
        }
        let spent = String::from_utf8_lossy(&bytes).contains("insufficient_quota");
        let objects = matches!(status, StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY);
        let (verdict, retry): (fn(String) -> Error, _) = match status {
            StatusCode::TOO_MANY_REQUESTS if !spent => (Error::Engine, Retry::Patiently),
            StatusCode::REQUEST_TIMEOUT | StatusCode::CONFLICT => (Error::Take, Retry::Briefly),
            _ if status.is_server_error() => (Error::Take, Retry::Briefly),
            _ if objects || status == StatusCode::PAYLOAD_TOO_LARGE => (Error::Take, Retry::Never),
            _ => (Error::Engine, Retry::Never),
        };
        let cause = format!("{status}: {}", self.excerpt(&bytes)).trim_end_matches([':', ' ']).to_owned();
        Err(AttemptError { cause, verdict, retry, wait, objection: objects.then(|| message_of(&bytes)) })
    }

    /// The start of a reply, for an error message, without the key, which some services repeat.
    /// Results are never redacted: a short key, such as `1`, is also ordinary text.
    pub fn excerpt(&self, reply: &[u8]) -> String {
        let secrets = self.key.as_deref().into_iter().chain(self.base.password());
        let text = secrets.fold(message_of(reply), |text, secret| text.replace(secret, "[secret]"));
        text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(200).collect()
    }
}

/// An error's message where the reply has one, and otherwise all of it.
fn message_of(reply: &[u8]) -> String {
    let json: Value = serde_json::from_slice(reply).unwrap_or_default();
    json["error"]["message"].as_str().map_or_else(|| String::from_utf8_lossy(reply).into(), Into::into)
}

/// Whether a reply that came as a success carries an error, as those of gateways can.
pub fn reports_error(reply: &Value) -> bool {
    match &reply["error"] {
        Value::String(message) => !message.is_empty(),
        Value::Object(error) => !error.is_empty(),
        other => *other == true,
    }
}

fn read_capped(reply: Response) -> Result<Vec<u8>, AttemptError> {
    let mut bytes = Vec::new();
    let (cause, retry) = match reply.take(LARGEST_REPLY + 1).read_to_end(&mut bytes) {
        Ok(length) if length as u64 <= LARGEST_REPLY => return Ok(bytes),
        Ok(_) => (format!("the reply is larger than {} MiB", LARGEST_REPLY >> 20), Retry::Never),
        Err(_) => ("the reply was cut short or timed out".into(), Retry::Briefly),
    };
    Err(AttemptError::new(cause, Error::Take, retry))
}

/// The chain of causes, without the address, which may hold a password or a signature.
pub fn explain(error: reqwest::Error) -> String {
    format!("{:#}", anyhow::Error::new(error.without_url()))
}
