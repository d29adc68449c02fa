//! A chat model as a TOML file or a Python call describes it.

use std::num::NonZero;
use std::time::Duration;

use mishear_base::http::Endpoint;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::chat::Chat;
use super::request::Temperature;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ChatOptions {
    base_url: String,
    model: String,
    api_key_env: Option<String>,
    max_tokens: Option<OrNone<u32>>,
    temperature: Option<OrNone<f64>>,
    timeout: Option<NonZero<u32>>,
    requests_per_minute: Option<NonZero<u32>>,
    jobs: Option<NonZero<u16>>,
    #[serde(default)]
    extra_body: Map<String, Value>,
    #[serde(default)]
    refresh: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase", expecting = "give a number, or \"none\"")]
enum OrNone<T> {
    None,
    #[serde(untagged)]
    Some(T),
}

impl From<ChatOptions> for Chat {
    fn from(options: ChatOptions) -> Self {
        let timeout = Duration::from_secs(options.timeout.unwrap_or(Self::TIMEOUT_SECONDS).get().into());
        let (key_variable, per_minute) = (options.api_key_env, options.requests_per_minute);
        let endpoint = Endpoint { key_variable, per_minute, ..Endpoint::new(options.base_url).timeout(timeout) };
        let chat = Self::new(endpoint, options.model).extra_body(options.extra_body).refresh(options.refresh);
        let chat = match options.max_tokens {
            Some(OrNone::Some(limit)) => chat.max_tokens(Some(limit)),
            Some(OrNone::None) => chat.max_tokens(None),
            None => chat,
        };
        let chat = chat.temperature(match options.temperature {
            Some(OrNone::Some(temperature)) => Temperature::Exactly(temperature),
            Some(OrNone::None) => Temperature::NotSent,
            None => Temperature::default(),
        });
        options.jobs.into_iter().fold(chat, |chat, jobs| chat.jobs(jobs.get().into()))
    }
}

/// From the Python package's keywords, such as `base_url`, `model` and `max_tokens`.
impl<'de> Deserialize<'de> for Chat {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        ChatOptions::deserialize(deserializer).map(Self::from)
    }
}
