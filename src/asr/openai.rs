//! Any OpenAI-compatible transcription endpoint.

use std::sync::{Arc, LazyLock};

use mishear_audio::{Audio, Clip, RATE};
use mishear_base::error::{Error, Result};
use mishear_base::http::{Endpoint, Request, Service, reports_error};
use mishear_base::pattern;
use mishear_corpus::LONGEST_TEXT;
use mishear_text::lang::{self, Language};
use mishear_text::transcript::{Details, Transcript};
use once_cell::sync::OnceCell;
use regex::Regex;
use reqwest::blocking::multipart::{Form, Part};
use serde::Deserialize;
use serde_json::{Value, json};

use super::options::RecogniserOptions;
use super::recogniser::Asr;
use crate::engine::EngineFile;
use crate::run::Resources;

const TIMEOUT_SECONDS: u32 = 300;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    base_url: String,
    model: String,
    api_key_env: Option<String>,
    #[serde(default)]
    initial_prompt: String,
}

pub(super) fn from_file(mut file: EngineFile, _: &RecogniserOptions) -> Result<Arc<dyn Asr>> {
    let (limits, concurrency) = (file.take_service_limits(TIMEOUT_SECONDS, None)?, file.take_concurrency()?);
    let Options { base_url, model, api_key_env, initial_prompt } = file.options()?;
    let endpoint = Endpoint { base_url, key_variable: api_key_env, ..limits };
    Ok(Arc::new(HttpAsr { concurrency, ..HttpAsr::new(endpoint, model).initial_prompt(initial_prompt) }))
}

/// A recogniser behind an OpenAI-compatible `/audio/transcriptions` endpoint.
///
/// ```
/// use mishear::{Corpus, Endpoint, HttpAsr, Job};
///
/// let endpoint = Endpoint::new("http://localhost:8000/v1").api_key_env("ASR_KEY");
/// let job = Job::new(Corpus::from_texts("shops", ["前面是飲料店"])?).asr(HttpAsr::new(endpoint, "large-v3"));
/// # Ok::<(), mishear::Error>(())
/// ```
#[derive(Clone)]
pub struct HttpAsr {
    endpoint: Endpoint,
    model: String,
    language: &'static str,
    prompt: String,
    details: Details,
    concurrency: Option<usize>,
    service: Arc<OnceCell<Service>>,
}

impl HttpAsr {
    /// `model` is the model's name at that endpoint. Nothing is sent until a clip is transcribed.
    pub fn new(endpoint: Endpoint, model: impl Into<String>) -> Self {
        let language = lang::default().whisper_code();
        let (prompt, details, concurrency, service) = Default::default();
        Self { endpoint, model: model.into(), language, prompt, details, concurrency, service }
    }

    /// Sends this text as each request's `prompt`.
    #[must_use]
    pub fn initial_prompt(self, prompt: impl Into<String>) -> Self {
        Self { prompt: prompt.into().trim().into(), ..self }
    }

    fn decoding(&self) -> Vec<(&'static str, String)> {
        // OpenAI's GPT models give log probabilities and no times. Its Whisper, and other servers, give timed words.
        let (format, tokens) = match self.details.tokens {
            false => ("json", None),
            true if self.model.contains("gpt-") => ("json", Some(("include[]", "logprobs"))),
            true => ("verbose_json", Some(("timestamp_granularities[]", "word"))),
        };
        let usual = [("language", self.language), ("temperature", "0"), ("response_format", format)];
        let fields =
            usual.into_iter().chain(tokens).chain((!self.prompt.is_empty()).then_some(("prompt", &*self.prompt)));
        let alternatives =
            (self.details.alternatives > 1).then(|| ("alternatives", self.details.alternatives.to_string()));
        fields.map(|(name, value)| (name, value.into())).chain(alternatives).collect()
    }

    fn service(&self) -> Result<&Service> {
        self.service.get_or_try_init(|| Service::new(&self.endpoint))
    }

    fn request(&self, wav: &[u8]) -> Result<Request> {
        let failure = |cause: &dyn std::error::Error| Error::Engine(format!("cannot encode the request: {cause}"));
        let file =
            Part::bytes(wav.to_vec()).file_name("take.wav").mime_str("audio/wav").map_err(|cause| failure(&cause))?;
        let form = self.decoding().into_iter().fold(Form::new(), |form, (name, value)| form.text(name, value));
        let form = form.text("model", self.model.clone()).part("file", file);
        let headers = vec![("content-type", format!("multipart/form-data; boundary={}", form.boundary()))];
        let mut body = Vec::new();
        std::io::copy(&mut form.into_reader(), &mut body).map_err(|cause| failure(&cause))?;
        Ok(Request { path: "audio/transcriptions", headers, body })
    }

    fn hear(&self, samples: &[f32]) -> Result<Transcript> {
        let service = self.service()?;
        let reply = service.send(&self.request(&Clip::from_audio(Audio::new(samples.to_vec(), RATE))?.to_wav()?)?)?;
        let json: Value = serde_json::from_slice(&reply).unwrap_or_default();
        // A reply without a text is no empty transcript.
        match json["text"].as_str().filter(|_| !reports_error(&json)).map(without_markers) {
            Some(text) if text.chars().count() > LONGEST_TEXT => Err(Error::Take(format!(
                "{} sent a transcript of more than {LONGEST_TEXT} characters",
                service.address()
            ))),
            Some(text) => Transcript::from(text).with_details_of(&json, self.details),
            None => Err(Error::Take(format!(
                "{} did not send a transcript: {:?}",
                service.address(),
                service.excerpt(&reply)
            ))),
        }
    }
}

impl Asr for HttpAsr {
    fn settings(&self) -> Result<Value> {
        let decoding: Value = self.decoding().into_iter().collect();
        self.endpoint.recorded_in(json!({ "backend": "openai", "model": self.model, "decoding": decoding }))
    }

    fn in_language(&self, language: &dyn Language) -> Result<Option<Arc<dyn Asr>>> {
        Ok(Some(Arc::new(Self { language: language.whisper_code(), ..self.clone() })))
    }

    fn with_details(&self, details: Details) -> Result<Option<Arc<dyn Asr>>> {
        Ok(Some(Arc::new(Self { details, ..self.clone() })))
    }

    fn load(&self) -> Result<String> {
        self.service().map(|_| "service".into())
    }

    fn resources(&self) -> Resources {
        self.concurrency.map_or(Resources::OFFLOADED, |calls| Resources::OFFLOADED.concurrency(calls))
    }

    fn transcribe(&self, samples: &[f32]) -> Result<String> {
        Ok(self.hear(samples)?.text)
    }

    fn transcribe_batch(&self, clips: &[&[f32]]) -> Vec<Result<Transcript>> {
        clips.iter().map(|samples| self.hear(samples)).collect()
    }
}

/// Qwen3-ASR's server writes `language Chinese<asr_text>` before the transcript of each piece of the audio.
fn without_markers(text: &str) -> String {
    static MARKER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?:language [A-Za-z]+(?:, ?[A-Za-z]+)*\s*)?<asr_text>|</asr_text>"));
    MARKER.replace_all(text, "").trim().into()
}
