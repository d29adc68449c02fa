//! The Hugging Face hub, or a mirror of it, over HTTP.
//!
//! Not `hf-hub`, which neither resumes a download nor checks its hash, ignores `HF_HUB_OFFLINE`, and needs 60 more crates.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

use reqwest::blocking::Response;
use reqwest::{Method, StatusCode, Url, header};

use crate::error::{Error, Result};
use crate::http::{TrustedHosts, client_for, explain, holds_a_key};
use crate::retry::{Retry, RetryError, retry, retry_after};

const HUB: &str = "https://huggingface.co";
/// How long a connection may stay quiet; a download as a whole has no limit.
const PATIENCE: Duration = Duration::from_secs(300);
const MOST_REDIRECTS: usize = 10;

#[derive(Debug, Clone)]
pub(super) struct HubPath {
    pub repo: String,
    pub revision: String,
    pub name: String,
}

/// What the hub says that a file hashes to.
pub(super) enum Checksum {
    Sha256(String),
    /// Git's name for the content, which is all that the hub states for a small file.
    GitBlob(String),
}

pub(super) struct Listing {
    pub commit: String,
    pub checksum: Checksum,
    pub size: u64,
}

impl Listing {
    fn read(reply: &Response) -> Option<Self> {
        let header = |name: &str| reply.headers().get(name)?.to_str().ok();
        // A redirect's own length and ETag are not the file's.
        let names = |linked, own| [Some(linked), reply.status().is_success().then_some(own)].into_iter().flatten();
        let size = names("x-linked-size", "content-length").find_map(|name| header(name)?.parse().ok()).unwrap_or(0);
        let digest = |name: &str, length: usize| {
            let value = header(name)?.trim_start_matches("W/").trim_matches('"');
            (value.len() == length && value.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| value.to_lowercase())
        };
        let checksum = names("x-linked-etag", "etag").find_map(|name| {
            digest(name, 64).map(Checksum::Sha256).or_else(|| digest(name, 40).map(Checksum::GitBlob))
        });
        Some(Self { commit: digest("x-repo-commit", 40)?, checksum: checksum?, size })
    }
}

/// Has no `Debug`, so that the token cannot reach a log.
#[derive(Clone)]
pub struct Hub {
    pub(super) endpoint: String,
    pub(super) token: Option<String>,
    pub(super) trusted: TrustedHosts,
    pub offline: bool,
}

impl Hub {
    pub(super) fn from_env() -> Self {
        Self { trusted: TrustedHosts::from_env(), ..Self::from_variables(|name| env::var(name).ok()) }
    }

    pub(super) fn from_variables(read: impl Fn(&str) -> Option<String>) -> Self {
        let filled = |value: String| Some(value.trim().to_owned()).filter(|value| !value.is_empty());
        let var = |name| read(name).and_then(filled);
        let is_on = |name| var(name).is_some_and(|value| matches!(&*value.to_lowercase(), "1" | "on" | "yes" | "true"));
        // Where `hf auth login` puts it, on every system.
        let stored = || {
            let path = |name| var(name).map(PathBuf::from);
            let cache = || path("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
            let home = || path("HF_HOME").or_else(|| Some(cache()?.join("huggingface")));
            filled(fs::read_to_string(path("HF_TOKEN_PATH").or_else(|| Some(home()?.join("token")))?).ok()?)
        };
        Self {
            endpoint: var("HF_ENDPOINT").unwrap_or_else(|| HUB.into()),
            token: var("HF_TOKEN").or_else(|| (!is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN")).then(stored)?),
            trusted: TrustedHosts::default(),
            offline: is_on("HF_HUB_OFFLINE"),
        }
    }

    /// The endpoint without its path or password, fit to print.
    pub fn origin(&self) -> String {
        Url::parse(&self.endpoint).map_or("an invalid HF_ENDPOINT".into(), |url| url.origin().ascii_serialization())
    }

    /// What the hub knows of a file, or `None` if there is no such file.
    pub(super) fn look_up(&self, at: &HubPath) -> Result<Option<Listing>> {
        // The hub's own answer has the headers. A mirror's redirect to it does not, nor the storage server's answer.
        let reply = self.when_online(at, || self.send(Method::HEAD, at, 0))?;
        let unlisted = || self.failure(at, "the server states no commit and hash to verify it by");
        reply.map(|reply| Listing::read(&reply).ok_or_else(unlisted)).transpose()
    }

    pub(super) fn when_online<T>(&self, at: &HubPath, attempt: impl Fn() -> Result<T, RetryError>) -> Result<T> {
        if self.offline {
            return Err(Error::Engine(format!(
                "{} of {} is not in the model cache and HF_HUB_OFFLINE is set; unset it, or use a local copy of the model",
                at.name, at.repo
            )));
        }
        retry(attempt)
    }

    /// Asks for the file from the byte `start` on. `None` if there is no such file.
    pub(super) fn send(&self, method: Method, at: &HubPath, start: u64) -> Result<Option<Response>, RetryError> {
        let mut reply = self.follow(&method, at, start, self.token.as_deref())?;
        // A token that has expired must not bar a public model.
        if reply.status() == StatusCode::UNAUTHORIZED && self.token.is_some() {
            reply = self.follow(&method, at, start, None)?;
        }
        let (status, wait) = (reply.status(), retry_after(reply.headers()));
        let passing = |retry| RetryError { error: self.failure(at, &status.to_string()), retry, wait };
        match status {
            StatusCode::NOT_FOUND => Ok(None),
            StatusCode::TOO_MANY_REQUESTS => Err(passing(Retry::Patiently)),
            StatusCode::RANGE_NOT_SATISFIABLE if start > 0 => self.send(method, at, 0),
            _ if status.is_server_error() => Err(passing(Retry::Briefly)),
            _ if status.is_client_error() => {
                let remedy = match self.token {
                    None => "a model that needs `hf auth login` or HF_TOKEN",
                    Some(_) if self.may_have_token(reply.url()) => "a model that your token does not open",
                    Some(_) => "a private model: a mirror gets your token only if MISHEAR_TRUSTED_HOSTS names it",
                };
                Err(self.failure(at, &format!("{status} (a misspelt name, or {remedy})")).into())
            }
            _ => Ok(Some(reply)),
        }
    }

    /// Follows the redirects itself, to decide for each host whether it gets the token.
    fn follow(&self, method: &Method, at: &HubPath, start: u64, token: Option<&str>) -> Result<Response, RetryError> {
        let (endpoint, revision) = (self.endpoint.trim_end_matches('/'), at.revision.replace('/', "%2F"));
        let first = Url::parse(&format!("{endpoint}/{}/resolve/{revision}/{}", at.repo, at.name));
        let first = first.map_err(|cause| self.failure(at, &cause.to_string()))?;
        if holds_a_key(&first) {
            self.trusted.require_private(&first)?;
        }
        let mut url = first.clone();
        for _ in 0..=MOST_REDIRECTS {
            if url.origin() == first.origin() {
                let _ = (url.set_username(first.username()), url.set_password(first.password()));
            }
            let client = client_for(&url).connect_timeout(Duration::from_secs(30)).timeout(PATIENCE).build();
            let client = client.map_err(|cause| self.failure(at, &explain(cause)))?;
            let mut request = client.request(method.clone(), url.clone());
            if let Some(token) = token.filter(|_| self.may_have_token(&url)) {
                request = request.bearer_auth(token);
            }
            if start > 0 {
                request = request.header(header::RANGE, format!("bytes={start}-"));
            }
            let reply = request.send().map_err(|cause| self.transient(at, &explain(cause)))?;
            if !reply.status().is_redirection() || method == Method::HEAD && Listing::read(&reply).is_some() {
                return Ok(reply);
            }
            let next = reply.headers().get(header::LOCATION).and_then(|next| url.join(next.to_str().ok()?).ok());
            url = next.ok_or_else(|| self.failure(at, &format!("{} to nowhere", reply.status())))?;
        }
        Err(self.failure(at, "too many redirects").into())
    }

    pub(super) fn may_have_token(&self, url: &Url) -> bool {
        url.origin().ascii_serialization() == HUB || self.trusted.has(url)
    }

    pub(super) fn transient(&self, at: &HubPath, cause: &str) -> RetryError {
        RetryError { error: self.failure(at, cause), retry: Retry::Briefly, wait: None }
    }

    pub(super) fn failure(&self, at: &HubPath, cause: &str) -> Error {
        Error::Engine(format!("cannot download {} of {} from {}: {cause}", at.name, at.repo, self.origin()))
    }
}
