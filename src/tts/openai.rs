//! Any OpenAI-compatible speech endpoint: OpenAI, Kokoro-FastAPI, BreezyVoice.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use super::service::{ServiceVoice, take_limits};
use super::{Tts, options};
use crate::service::{Endpoint, Request};
use crate::threads::Lazy;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    base_url: String,
    model: String,
    voice: String,
    api_key_env: Option<String>,
    speed: Option<f64>,
    instructions: Option<String>,
    response_format: Option<String>,
    pcm_rate: Option<u32>,
    #[serde(default)]
    simplify: bool,
}

pub(super) fn from_file(mut settings: toml::Table, _: &Path, _: &str) -> Result<Arc<dyn Tts>, String> {
    let (limits, concurrency) = take_limits(&mut settings, None)?;
    let Options { base_url, model, voice, api_key_env, speed, instructions, response_format, pcm_rate, simplify } =
        options(settings)?;
    let format = response_format.unwrap_or_else(|| if pcm_rate.is_some() { "pcm" } else { "wav" }.into());
    let pcm_rate = (format == "pcm").then(|| pcm_rate.unwrap_or(24_000));
    let mut body = json!({ "model": model, "voice": voice, "response_format": format });
    speed.into_iter().for_each(|speed| body["speed"] = speed.into());
    instructions.into_iter().for_each(|instructions| body["instructions"] = instructions.into());
    let settings = json!({ "backend": "openai", "request": body, "pcm_rate": pcm_rate });
    let request = Box::new(move |text: &str| {
        let mut body = body.clone();
        body["input"] = text.into();
        Request::json("audio/speech", &body)
    });
    let endpoint = Endpoint { base_url, key_variable: api_key_env, ..limits };
    Ok(Arc::new(ServiceVoice { endpoint, concurrency, settings, pcm_rate, simplify, request, service: Lazy::new() }))
}
