//! Calling someone else's HTTP service: time-outs, retries, a cap on replies, and keys kept out of errors.

mod complaint;
mod endpoint;
mod secrets;
mod waits;

use std::io::Read;

use reqwest::blocking::{Client, ClientBuilder, Response};
use reqwest::{StatusCode, Url};

use super::error::{Error, Result};
use super::retry::{Retry, RetryError, retry, retry_after};
pub use complaint::{Complaint, reports_error};
pub use endpoint::{Endpoint, Request};
pub use secrets::{Secrets, TrustedHosts, holds_a_key, is_this_machine, names_a_key, private_folder};
use waits::Waits;

const LARGEST_REPLY: u64 = 64 << 20;
const EXCERPT: usize = 200;

/// Blocks, so it is made and used off tokio's threads. Has no `Debug`, because of the key.
pub struct Service {
    client: Client,
    endpoint: Endpoint,
    base: Url,
    key: Option<String>,
    secrets: Secrets,
    waits: Waits,
}

/// A request that has failed for good.
pub struct SendError {
    pub error: Error,
    /// What the service said, if it found fault with the request itself.
    pub objection: Option<Complaint>,
}

impl From<Error> for SendError {
    fn from(error: Error) -> Self {
        Self { error, objection: None }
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
        if endpoint.key_variable.is_some() || holds_a_key(&base) {
            TrustedHosts::from_env().require_private(&base)?;
        }
        let client = client_for(&base).build().map_err(|cause| Error::Engine(explain(cause)))?;
        let key = endpoint.key_variable.as_deref().map(read).transpose()?;
        let (secrets, waits) = (Secrets::of(&base, key.as_deref()), Waits::new(endpoint.address()?));
        Ok(Self { client, endpoint: endpoint.clone(), base, key, secrets, waits })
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
        let mut objection = None;
        let reply = retry(|| {
            objection = None;
            if let Some(limit) = self.endpoint.per_minute {
                self.waits.for_turn(limit);
            }
            self.waits.for_reply(self.endpoint.timeout, || self.attempt(request, &mut objection))
        });
        reply.map_err(|error| SendError { error, objection })
    }

    fn attempt(&self, request: &Request, objection: &mut Option<Complaint>) -> Result<Vec<u8>, RetryError> {
        let failure = |verdict: fn(String) -> Error, cause: String, retry, wait| RetryError {
            error: verdict(format!("{}: {cause}", self.address())),
            retry,
            wait,
        };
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
            failure(verdict, cause, Retry::Briefly, None)
        })?;
        let (status, wait) = (reply.status(), retry_after(reply.headers()));
        let bytes = read_capped(reply).map_err(|(cause, retry)| failure(Error::Take, cause, retry, None))?;
        if status.is_success() {
            return Ok(bytes);
        }
        let complaint = Complaint::read(&bytes);
        let objects = matches!(status.as_u16(), 400 | 413 | 422);
        let (verdict, retry): (fn(String) -> Error, _) = match status {
            StatusCode::TOO_MANY_REQUESTS => (Error::Engine, complaint.patience(&self.base)),
            StatusCode::REQUEST_TIMEOUT | StatusCode::CONFLICT => (Error::Take, Retry::Briefly),
            _ if status.is_server_error() => (Error::Take, Retry::Briefly),
            _ if objects => (Error::Take, Retry::Never),
            _ => (Error::Engine, Retry::Never),
        };
        let cause = format!("{status}: {}", self.excerpt(&bytes)).trim_end_matches([':', ' ']).to_owned();
        *objection = objects.then_some(complaint);
        Err(failure(verdict, cause, retry, wait))
    }

    /// The start of a reply, for an error message, without the keys and the query, which some services repeat.
    /// Results are never redacted: a short key, such as `1`, is also ordinary text.
    pub fn excerpt(&self, reply: &[u8]) -> String {
        let message = Vec::from_iter(Complaint::read(reply).message.split_whitespace()).join(" ");
        self.secrets.hidden_in(&message, EXCERPT)
    }
}

/// It follows no redirect, and reaches this machine without a proxy: either could take a key elsewhere.
pub fn client_for(url: &Url) -> ClientBuilder {
    let client = Client::builder()
        .user_agent(concat!("mishear/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none());
    if url.host_str().is_some_and(is_this_machine) { client.no_proxy() } else { client }
}

fn read_capped(reply: Response) -> Result<Vec<u8>, (String, Retry)> {
    let mut bytes = Vec::new();
    match reply.take(LARGEST_REPLY + 1).read_to_end(&mut bytes) {
        Ok(length) if length as u64 <= LARGEST_REPLY => Ok(bytes),
        Ok(_) => Err((format!("the reply is larger than {} MiB", LARGEST_REPLY >> 20), Retry::Never)),
        Err(_) => Err(("the reply was cut short or timed out".into(), Retry::Briefly)),
    }
}

/// The chain of causes, without the address, which may hold a password or a signature.
pub fn explain(error: reqwest::Error) -> String {
    format!("{:#}", anyhow::Error::new(error.without_url()))
}
