//! Any OpenAI-compatible speech endpoint: OpenAI, Kokoro-FastAPI, BreezyVoice.

use std::sync::{Arc, Once};

use mishear_base::error::Result;
use mishear_base::http::{Endpoint, Request};
use once_cell::sync::OnceCell;
use serde::Deserialize;
use serde_json::json;

use super::service::{ServiceVoice, take_limits};
use super::synthesiser::Tts;
use crate::engine::EngineFile;

const PATH: &str = "audio/speech";
/// What `pcm` means in OpenAI's protocol, which has no way to ask for another rate.
const PCM_RATE: u32 = 24_000;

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

pub(super) fn from_file(mut file: EngineFile) -> Result<Arc<dyn Tts>> {
    let (limits, concurrency) = take_limits(&mut file, None)?;
    let Options { base_url, model, voice, api_key_env, speed, instructions, response_format, pcm_rate, simplify } =
        file.options()?;
    let format = response_format.unwrap_or_else(|| if pcm_rate.is_some() { "pcm" } else { "wav" }.into());
    let pcm_rate = (format == "pcm").then(|| pcm_rate.unwrap_or(PCM_RATE));
    let mut body = json!({ "model": model, "voice": voice, "response_format": format });
    if let Some(speed) = speed {
        body["speed"] = speed.into();
    }
    if let Some(instructions) = instructions {
        body["instructions"] = instructions.into();
    }
    let settings = json!({ "backend": "openai", "request": body, "pcm_rate": pcm_rate });
    let rate_check = pcm_rate.filter(|&rate| rate != PCM_RATE).map(|_| {
        let mut body = body.clone();
        (body["input"], body["response_format"]) = ("你好".into(), "wav".into());
        Request::json(PATH, &body)
    });
    let request = Box::new(move |text: &str| {
        let mut body = body.clone();
        body["input"] = text.into();
        Request::json(PATH, &body)
    });
    let endpoint = Endpoint { base_url, key_variable: api_key_env, ..limits };
    Ok(Arc::new(ServiceVoice {
        endpoint,
        concurrency,
        settings,
        pcm_rate,
        rate_check,
        speed: speed.unwrap_or(1.0),
        simplify,
        request,
        service: OnceCell::new(),
        warned_of_short_audio: Once::new(),
    }))
}
