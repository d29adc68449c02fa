//! Calling someone else's HTTP service: time-outs, retries, a cap on replies, and keys kept out of errors.

use std::io::Read;
use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};

use reqwest::blocking::{Client, Response};
use reqwest::header::HeaderMap;
use reqwest::{StatusCode, Url};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::threads::lock;

const ATTEMPTS: u32 = 4;
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// A service that asks for a longer wait than this is taken to be down.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const LARGEST_REPLY: u64 = 64 << 20;

/// Where a service is, and how it may be called.
#[derive(Clone)]
pub struct Endpoint {
    pub base_url: String,
    /// The environment variable that holds the key, and its header if it is not a bearer token.
    pub key_variable: Option<String>,
    pub key_header: Option<&'static str>,
    pub timeout: Duration,
    pub per_minute: Option<u32>,
}

impl Endpoint {
    pub fn new(base_url: &str, key_variable: Option<String>, timeout: Duration) -> Self {
        Self { base_url: base_url.into(), key_variable, key_header: None, timeout, per_minute: None }
    }

    fn url(&self) -> Result<Url> {
        let url = Url::parse(&self.base_url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.ok_or_else(|| Error::Input("the base URL must start with http:// or https://".into()))
    }

    /// The base URL without a password or query, fit to print and store.
    pub fn address(&self) -> Result<String> {
        self.url().map(|url| url.origin().ascii_serialization() + url.path().trim_end_matches('/'))
    }
}

/// A POST to a path below the base URL.
pub struct Request {
    pub path: &'static str,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn json(path: &'static str, body: &Value) -> Self {
        Self { path, headers: vec![("content-type", "application/json".into())], body: body.to_string().into() }
    }
}

/// Blocks, so it is made and used off tokio's threads. Has no `Debug`, because of the key.
pub struct Service {
    client: Client,
    endpoint: Endpoint,
    base: Url,
    key: Option<String>,
    /// The earliest that the next request may leave.
    next_turn: Mutex<Instant>,
}

/// A failed attempt, and what it amounts to if it is the last.
struct Setback {
    cause: String,
    verdict: fn(String) -> Error,
    retry: bool,
    wait: Option<Duration>,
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
        Ok(Self { client, endpoint: endpoint.clone(), base, key, next_turn: Mutex::new(Instant::now()) })
    }

    pub fn address(&self) -> String {
        self.endpoint.address().unwrap_or_default()
    }

    /// [`Error::Take`] means that this request failed, and [`Error::Engine`] that any other would.
    pub fn send(&self, request: &Request) -> Result<Vec<u8>> {
        let mut made = 0;
        loop {
            made += 1;
            let setback = match self.attempt(request) {
                Ok(reply) => return Ok(reply),
                Err(setback) => setback,
            };
            let wait = setback.wait.unwrap_or(FIRST_WAIT * 2_u32.pow(made - 1));
            let message = format!("{}: {}", self.address(), setback.cause);
            if setback.retry && wait > LONGEST_WAIT {
                return Err(Error::Engine(format!("{message}; it asks for a wait of {} s", wait.as_secs())));
            } else if !setback.retry || made == ATTEMPTS {
                return Err((setback.verdict)(message));
            }
            std::thread::sleep(wait);
        }
    }

    fn wait_for_turn(&self) {
        let Some(per_minute) = self.endpoint.per_minute else { return };
        let wait = take_turn(&mut lock(&self.next_turn), Instant::now(), per_minute);
        std::thread::sleep(wait);
    }

    fn attempt(&self, Request { path, headers, body }: &Request) -> Result<Vec<u8>, Setback> {
        self.wait_for_turn();
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{path}", self.base.path().trim_end_matches('/')));
        let request = self.client.post(url).timeout(self.endpoint.timeout).body(body.clone());
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let request = match (&self.key, self.endpoint.key_header) {
            (Some(key), Some(name)) => request.header(name, key),
            (Some(key), None) => request.bearer_auth(key),
            (None, _) => request,
        };
        let reply = request.send().map_err(|cause| {
            let verdict = if cause.is_connect() || cause.is_builder() { Error::Engine } else { Error::Take };
            Setback { cause: explain(cause), verdict, retry: true, wait: None }
        })?;
        let (status, wait) = (reply.status(), retry_after(reply.headers()));
        let bytes = read_capped(reply)?;
        if status.is_success() {
            return Ok(bytes);
        }
        let spent = String::from_utf8_lossy(&bytes).contains("insufficient_quota");
        let (verdict, retry): (fn(String) -> Error, _) = match status {
            StatusCode::TOO_MANY_REQUESTS => (Error::Engine, !spent),
            StatusCode::REQUEST_TIMEOUT | StatusCode::CONFLICT => (Error::Take, true),
            _ if status.is_server_error() => (Error::Take, true),
            StatusCode::BAD_REQUEST | StatusCode::PAYLOAD_TOO_LARGE | StatusCode::UNPROCESSABLE_ENTITY => {
                (Error::Take, false)
            }
            _ => (Error::Engine, false),
        };
        Err(Setback { cause: format!("{status}: {}", self.excerpt(&bytes)), verdict, retry, wait })
    }

    /// The text without the key, which some services repeat.
    pub fn redact(&self, text: &str) -> String {
        let secrets = self.key.as_deref().into_iter().chain(self.base.password());
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "[secret]"))
    }

    /// The start of a reply, for an error message.
    pub fn excerpt(&self, reply: &[u8]) -> String {
        let json: Value = serde_json::from_slice(reply).unwrap_or_default();
        let text = json["error"]["message"].as_str().map_or_else(|| String::from_utf8_lossy(reply), Into::into);
        self.redact(&text).split_whitespace().collect::<Vec<_>>().join(" ").chars().take(200).collect()
    }
}

/// Books the next free turn, and gives the wait until it. Idle time earns no burst.
fn take_turn(next: &mut Instant, now: Instant, per_minute: u32) -> Duration {
    let turn = now.max(*next);
    *next = turn + Duration::from_secs(60) / per_minute;
    turn - now
}

fn read_capped(reply: Response) -> Result<Vec<u8>, Setback> {
    let mut bytes = Vec::new();
    let (cause, retry) = match reply.take(LARGEST_REPLY + 1).read_to_end(&mut bytes) {
        Ok(length) if length as u64 <= LARGEST_REPLY => return Ok(bytes),
        Ok(_) => (format!("the reply is larger than {} MiB", LARGEST_REPLY >> 20), false),
        Err(_) => ("the reply was cut short or timed out".into(), true),
    };
    Err(Setback { cause, verdict: Error::Take, retry, wait: None })
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = |name, unit: f64| Duration::try_from_secs_f64(text(name)?.trim().parse::<f64>().ok()? * unit).ok();
    let date = || {
        Some(
            httpdate::parse_http_date(text("retry-after")?).ok()?.duration_since(SystemTime::now()).unwrap_or_default(),
        )
    };
    seconds("retry-after-ms", 0.001).or_else(|| seconds("retry-after", 1.0)).or_else(date)
}

/// The chain of causes, without the address, which may hold a password or a signature.
pub fn explain(error: reqwest::Error) -> String {
    format!("{:#}", anyhow::Error::new(error.without_url()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_leave_evenly_spaced_even_after_a_lull() {
        let start = Instant::now();
        let mut next = start;
        let waits = [0, 0, 1, 60, 60].map(|at| take_turn(&mut next, start + Duration::from_secs(at), 20).as_secs());
        assert_eq!(waits, [0, 3, 5, 0, 3]);
    }

    #[test]
    fn a_wait_is_read_in_each_of_its_forms() {
        let wait = |name: &'static str, value: &str| {
            retry_after(&HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]))
        };
        assert_eq!(wait("retry-after-ms", "250"), Some(Duration::from_millis(250)));
        assert_eq!(wait("retry-after", "7"), Some(Duration::from_secs(7)));
        assert_eq!(wait("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        assert_eq!([wait("retry-after", "-1"), wait("retry-after", "soon")], [None, None]);
    }
}
