//! The Hugging Face hub, or a mirror of it, over HTTP.
//!
//! Not `hf-hub`, which sends a HEAD before every download, checks no hash and ignores `HF_HUB_OFFLINE`.

use std::env;
use std::io::{Read, Write};
use std::path::Path;
use std::time::Duration;

use indicatif::{HumanBytes, ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::blocking::{Client, Response};
use reqwest::redirect::Policy;
use reqwest::{Method, StatusCode, Url};
use sha2::Digest;

use crate::util::error::{Error, FileContext, Result};
use crate::util::files::{AtomicFile, Lock};
use crate::util::retry::{Retry, RetryError, retry};
use crate::util::service::explain;

/// How long a connection may stay quiet; a download as a whole has no limit.
const PATIENCE: Duration = Duration::from_secs(300);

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

/// Has no `Debug`, so that the token cannot reach a log.
#[derive(Clone)]
pub struct Hub {
    pub(super) endpoint: String,
    pub(super) token: Option<String>,
    pub offline: bool,
}

impl Hub {
    pub(super) fn from_env() -> Self {
        let var = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let yes = |value: String| matches!(value.to_lowercase().as_str(), "1" | "on" | "yes" | "true");
        Self {
            endpoint: var("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            token: var("HF_TOKEN"),
            offline: var("HF_HUB_OFFLINE").is_some_and(yes),
        }
    }

    /// The endpoint without its path or password, fit to print.
    pub fn origin(&self) -> String {
        Url::parse(&self.endpoint).map_or("an invalid HF_ENDPOINT".into(), |url| url.origin().ascii_serialization())
    }

    /// What the hub knows of a file, or `None` if there is no such file.
    pub(super) fn look_up(&self, at: &HubPath) -> Result<Option<Listing>> {
        // The hub's own answer has the headers; the storage server that it redirects to does not.
        let own_host_only = || {
            Policy::custom(|next| match next.previous() {
                [first, rest @ ..] if rest.len() < 5 && first.origin() == next.url().origin() => next.follow(),
                _ => next.stop(),
            })
        };
        let Some(reply) = self.when_online(at, || self.send(Method::HEAD, at, own_host_only()))? else {
            return Ok(None);
        };
        let header = |name: &str| reply.headers().get(name)?.to_str().ok();
        let size = ["x-linked-size", "content-length"].iter().find_map(|name| header(name)?.parse().ok()).unwrap_or(0);
        let digest = |name: &str, length: usize| {
            let value = header(name)?.trim_start_matches("W/").trim_matches('"');
            (value.len() == length && value.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| value.to_lowercase())
        };
        let checksum = ["x-linked-etag", "etag"].iter().find_map(|name| {
            digest(name, 64).map(Checksum::Sha256).or_else(|| digest(name, 40).map(Checksum::GitBlob))
        });
        match digest("x-repo-commit", 40).zip(checksum) {
            Some((commit, checksum)) => Ok(Some(Listing { commit, checksum, size })),
            None => Err(self.failure(at, "the server states no commit and hash to verify it by")),
        }
    }

    pub(super) fn download(&self, at: &HubPath, checksum: &Checksum, path: &Path, lock: &Lock) -> Result<()> {
        self.when_online(at, || {
            let reply = self.send(Method::GET, at, Policy::default())?;
            let reply = reply.ok_or_else(|| self.failure(at, "404 Not Found"))?;
            let mut file = AtomicFile::create_locked(path, lock)?;
            let (found, expected) = match checksum {
                Checksum::Sha256(expected) => (self.receive(reply, at, &mut file, path)?, expected),
                Checksum::GitBlob(expected) => {
                    let body = reply.bytes().map_err(|cause| self.transient(at, &explain(cause)))?;
                    file.write_all(&body).cannot("write", path)?;
                    let blob = sha1::Sha1::new_with_prefix(format!("blob {}\0", body.len()));
                    (hex::encode(blob.chain_update(&body).finalize()), expected)
                }
            };
            if found != *expected {
                return Err(self.failure(at, &format!("its hash is {found}, not {expected}")).into());
            }
            Ok(file.commit()?)
        })
    }

    fn when_online<T>(&self, at: &HubPath, attempt: impl Fn() -> Result<T, RetryError>) -> Result<T> {
        if self.offline {
            return Err(Error::Engine(format!(
                "{} of {} is not in the model cache and HF_HUB_OFFLINE is set; unset it, or use a local copy of the model",
                at.name, at.repo
            )));
        }
        retry(attempt)
    }

    fn send(&self, method: Method, at: &HubPath, redirects: Policy) -> Result<Option<Response>, RetryError> {
        let client = Client::builder()
            .user_agent(concat!("mishear/", env!("CARGO_PKG_VERSION")))
            .redirect(redirects)
            .connect_timeout(Duration::from_secs(30))
            .timeout(PATIENCE)
            .build()
            .map_err(|cause| self.failure(at, &explain(cause)))?;
        let (endpoint, revision) = (self.endpoint.trim_end_matches('/'), at.revision.replace('/', "%2F"));
        let mut request = client.request(method, format!("{endpoint}/{}/resolve/{revision}/{}", at.repo, at.name));
        if let Some(token) = &self.token {
            request = request.bearer_auth(token);
        }
        let reply = request.send().map_err(|cause| self.transient(at, &explain(cause)))?;
        match reply.status() {
            StatusCode::NOT_FOUND => Ok(None),
            status if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
                Err(self.transient(at, &status.to_string()))
            }
            status if status.is_client_error() => {
                Err(self.failure(at, &format!("{status} (a misspelt name, or a model that needs HF_TOKEN)")).into())
            }
            _ => Ok(Some(reply)),
        }
    }

    /// Copies the body to `file` under a progress bar, and returns its SHA-256.
    fn receive(
        &self,
        mut reply: Response,
        at: &HubPath,
        file: &mut AtomicFile,
        path: &Path,
    ) -> Result<String, RetryError> {
        let size = reply.content_length();
        let about = size.map(|size| format!(" ({})", HumanBytes(size))).unwrap_or_default();
        tracing::info!("downloading {} of {}{about}", at.name, at.repo);
        let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}  {bytes_per_sec}  {eta} left");
        let bar = size
            .map_or_else(ProgressBar::no_length, ProgressBar::new)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_finish(ProgressFinish::AndClear);
        let mut hasher = sha2::Sha256::new();
        let mut buffer = vec![0; 1 << 16];
        loop {
            let count = reply
                .read(&mut buffer)
                .map_err(|cause| self.transient(at, &format!("cut short ({})", cause.kind())))?;
            if count == 0 {
                return Ok(hex::encode(hasher.finalize()));
            }
            hasher.update(&buffer[..count]);
            file.write_all(&buffer[..count]).cannot("write", path)?;
            bar.inc(count as u64);
        }
    }

    fn transient(&self, at: &HubPath, cause: &str) -> RetryError {
        RetryError { error: self.failure(at, cause), retry: Retry::Briefly, wait: None }
    }

    fn failure(&self, at: &HubPath, cause: &str) -> Error {
        Error::Engine(format!("cannot download {} of {} from {}: {cause}", at.name, at.repo, self.origin()))
    }
}
