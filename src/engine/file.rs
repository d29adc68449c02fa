//! The TOML file that describes a voice or a recogniser.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::http::Endpoint;
use mishear_base::{files, message};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// A voice's or a recogniser's file, as its backend gets it.
#[derive(Clone, Deserialize)]
pub struct EngineFile {
    pub(crate) backend: String,
    name: Option<String>,
    #[serde(default)]
    pub(crate) description: String,
    #[serde(flatten)]
    keys: toml::Table,
    #[serde(skip)]
    path: PathBuf,
    /// `voice` or `recogniser`, for messages.
    #[serde(skip)]
    role: &'static str,
}

impl EngineFile {
    pub(crate) fn read(path: &Path, role: &'static str, action: &'static str) -> Result<Self> {
        Self::parse(&files::read_text(path).cannot(action, path)?, path, role)
    }

    pub(crate) fn parse(text: &str, path: &Path, role: &'static str) -> Result<Self> {
        let refuse = |cause| Error::Input(message!("{role} file {}: {cause}", path.display()));
        let file: Self = files::parse_toml(text).map_err(refuse)?;
        Ok(Self { path: path.into(), role, ..file })
    }

    /// Calls `make` with the one of `backends` that the file names. An error then names the file.
    pub(crate) fn make<B, T>(&self, backends: &[(&str, B)], make: impl FnOnce(&B, Self) -> Result<T>) -> Result<T> {
        let made = match backends.iter().find(|(name, _)| *name == self.backend) {
            Some((_, backend)) => make(backend, self.clone()),
            None => {
                let known = Vec::from_iter(backends.iter().map(|(name, _)| *name)).join(", ");
                Err(Error::Input(message!("there is no backend {:?}; use one of: {known}", self.backend)))
            }
        };
        made.map_err(|cause| Error::Input(message!("{} file {}: {cause}", self.role, self.path.display())))
    }

    /// Its `name`, or else the file's name without `.toml`.
    pub fn name(&self) -> String {
        self.name.clone().unwrap_or_else(|| self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned())
    }

    /// The folder that its paths start from.
    pub fn folder(&self) -> &Path {
        files::folder_of(&self.path)
    }

    /// Its keys other than `backend`, `name` and `description`. Deny unknown fields, so that a typo is an error.
    pub fn options<T: DeserializeOwned>(&self) -> Result<T> {
        self.keys.clone().try_into().map_err(|cause| Error::input(cause.to_string().replace('\n', " ").trim_end()))
    }

    pub(crate) fn role(&self) -> &'static str {
        self.role
    }

    /// Takes out a key that limits how the engine is called. None of them changes a result.
    pub(crate) fn take_limit(&mut self, key: &str) -> Result<Option<NonZero<u32>>> {
        let value = self.keys.remove(key).map(toml::Value::try_into).transpose();
        value.map_err(|_| Error::Input(message!("{key} must be a whole number above 0")))
    }

    pub(crate) fn take_timeout(&mut self, default_seconds: u32) -> Result<Duration> {
        Ok(Duration::from_secs(self.take_limit("timeout")?.map_or(default_seconds, NonZero::get).into()))
    }

    pub(crate) fn take_concurrency(&mut self) -> Result<Option<usize>> {
        Ok(self.take_limit("concurrency")?.map(|calls| calls.get().min(256) as usize))
    }

    /// A service's time-out and rate limit, in an endpoint that has no URL yet.
    pub(crate) fn take_service_limits(&mut self, seconds: u32, per_minute: Option<u32>) -> Result<Endpoint> {
        let timeout = self.take_timeout(seconds)?;
        let per_minute = self.take_limit("requests_per_minute")?.or(per_minute.and_then(NonZero::new));
        Ok(Endpoint { per_minute, ..Endpoint::new("").timeout(timeout) })
    }
}
