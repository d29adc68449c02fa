//! Where a service is, and what is sent to it.

use std::num::NonZero;
use std::time::Duration;

use reqwest::Url;
use serde_json::Value;

use super::secrets::names_a_key;
use crate::error::{Error, Result};
use crate::files;

/// The key in an engine's settings for the hash of its URL's query.
const QUERY: &str = "query_sha256";

/// Where an HTTP service is, and how it may be called. Passing failures are retried.
#[derive(Clone)]
#[must_use]
pub struct Endpoint {
    #[doc(hidden)]
    pub base_url: String,
    /// The environment variable that holds the key, and its header if it is not a bearer token.
    #[doc(hidden)]
    pub key_variable: Option<String>,
    #[doc(hidden)]
    pub key_header: Option<&'static str>,
    #[doc(hidden)]
    pub timeout: Duration,
    #[doc(hidden)]
    pub per_minute: Option<NonZero<u32>>,
}

impl Endpoint {
    /// The service at this URL, up to and including `/v1`.
    pub fn new(base_url: impl Into<String>) -> Self {
        let timeout = Duration::from_secs(300);
        Self { base_url: base_url.into(), key_variable: None, key_header: None, timeout, per_minute: None }
    }

    /// Sends the key that this environment variable holds. By default none is sent.
    ///
    /// Over `http://`, a key goes only to this machine and to the hosts that `MISHEAR_TRUSTED_HOSTS` lists.
    pub fn api_key_env(self, variable: impl Into<String>) -> Self {
        Self { key_variable: Some(variable.into()), ..self }
    }

    /// Sets the longest wait for one reply, which is five minutes by default.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sends no more requests than this in a minute. By default there is no limit.
    pub fn requests_per_minute(self, limit: NonZero<u32>) -> Self {
        Self { per_minute: Some(limit), ..self }
    }

    pub(super) fn url(&self) -> Result<Url> {
        let url = Url::parse(&self.base_url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.ok_or_else(|| Error::Input("the base URL must start with http:// or https://".into()))
    }

    /// The base URL without a password or query, fit to print and store.
    #[doc(hidden)]
    pub fn address(&self) -> Result<String> {
        self.url().map(|url| url.origin().ascii_serialization() + url.path().trim_end_matches('/'))
    }

    /// A query can choose the model, so it is a part of what the endpoint is. Its keys are not, since they change.
    /// The rest is hashed, because it may hold a key under a name that is not known.
    #[doc(hidden)]
    pub fn query_sha256(&self) -> Result<Option<String>> {
        let url = self.url()?;
        let mut choices = Vec::from_iter(url.query_pairs().filter(|(name, _)| !names_a_key(name)));
        choices.sort_by(|a, b| a.0.cmp(&b.0));
        Ok((!choices.is_empty()).then(|| files::sha256(serde_json::json!(choices).to_string())))
    }

    /// Adds what tells it from other endpoints to an engine's settings.
    #[doc(hidden)]
    pub fn recorded_in(&self, mut settings: Value) -> Result<Value> {
        settings["base_url"] = self.address()?.into();
        settings[QUERY] = self.query_sha256()?.into();
        Ok(settings)
    }

    /// Those settings as they were before queries were recorded, if the URL has none.
    #[doc(hidden)]
    pub fn without_empty_query(mut settings: Value) -> Value {
        if let Some(own) = settings.as_object_mut().filter(|own| own.get(QUERY) == Some(&Value::Null)) {
            own.shift_remove(QUERY);
        }
        settings
    }

    /// Gives settings from before queries were recorded the query of `asked`. Returns whether it had one to give.
    #[doc(hidden)]
    pub fn adopt_query(stored: &mut Value, asked: &Value) -> bool {
        let unrecorded = stored.as_object_mut().filter(|own| !own.contains_key(QUERY));
        let Some((stored, query)) = unrecorded.zip(asked.get(QUERY)) else { return false };
        stored.insert(QUERY.into(), query.clone());
        !query.is_null()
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

    /// A base URL may already end in the path, or in the `/v1` that Azure's path ends in. Neither is repeated.
    pub(super) fn url(&self, base: &Url) -> Url {
        let (root, path) = (base.path().trim_end_matches('/'), format!("/{}", self.path));
        let version = || root.strip_suffix("/v1").filter(|_| path.ends_with("/v1"));
        let mut url = base.clone();
        url.set_path(&format!("{}{path}", root.strip_suffix(&path).or_else(version).unwrap_or(root)));
        url
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_part_of_a_path_is_repeated() {
        let cases = [
            ("", "cognitiveservices/v1", "/cognitiveservices/v1"),
            ("/v1", "cognitiveservices/v1", "/cognitiveservices/v1"),
            ("/tts/cognitiveservices/v1/?id=7", "cognitiveservices/v1", "/tts/cognitiveservices/v1?id=7"),
            ("/v1/", "audio/speech", "/v1/audio/speech"),
            ("/v1/audio/speech", "audio/speech", "/v1/audio/speech"),
            ("/chat", "chat/completions", "/chat/chat/completions"),
        ];
        for (base, path, expected) in cases {
            let url = Request::json(path, &Value::Null).url(&format!("http://host{base}").parse().unwrap());
            assert_eq!(url.as_str(), format!("http://host{expected}"));
        }
    }
}
