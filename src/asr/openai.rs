//! Any OpenAI-compatible transcription endpoint.

use serde_json::{Value, json};

use super::Asr;
use crate::audio::{Audio, Clip, RATE};
use crate::corpus::LONGEST_TEXT;
use crate::util::error::{Error, Result};
use crate::util::files;
use crate::util::service::{Endpoint, Request, Service, reports_error};
use crate::util::threads::Lazy;

const OPTIONS: [(&str, &str); 3] = [("language", "zh"), ("temperature", "0"), ("response_format", "json")];

pub struct Transcriptions {
    endpoint: Endpoint,
    model: String,
    service: Lazy<Service>,
}

impl Transcriptions {
    pub fn new(endpoint: Endpoint, model: String) -> Self {
        Self { endpoint, model, service: Lazy::new() }
    }

    fn service(&self) -> Result<&Service> {
        self.service.get_or_try(|| Service::new(&self.endpoint))
    }

    fn request(&self, wav: &[u8]) -> Request {
        // No file holds its own hash.
        let boundary = files::sha256(wav);
        let part = |name: &str| format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"");
        let fields = OPTIONS.into_iter().chain([("model", self.model.as_str())]);
        let mut head: String = fields.map(|(name, value)| format!("{}\r\n\r\n{value}\r\n", part(name))).collect();
        head += &format!("{}; filename=\"take.wav\"\r\nContent-Type: audio/wav\r\n\r\n", part("file"));
        Request {
            path: "audio/transcriptions",
            headers: vec![("content-type", format!("multipart/form-data; boundary={boundary}"))],
            body: [head.as_bytes(), wav, format!("\r\n--{boundary}--\r\n").as_bytes()].concat(),
        }
    }
}

impl Asr for Transcriptions {
    fn settings(&self) -> Result<Value> {
        let decoding: Value = OPTIONS.into_iter().collect();
        Ok(
            json!({ "backend": "openai", "base_url": self.endpoint.address()?, "model": self.model, "decoding": decoding }),
        )
    }

    fn load(&self) -> Result<String> {
        self.service().map(|_| "service".into())
    }

    fn transcribe(&self, samples: &[f32]) -> Result<String> {
        let service = self.service()?;
        let reply = service.send(&self.request(&Clip::from_audio(Audio::new(samples.to_vec(), RATE))?.to_wav()?))?;
        let json: Value = serde_json::from_slice(&reply).unwrap_or_default();
        // A reply without a text is no empty transcript.
        match json["text"].as_str().filter(|_| !reports_error(&json)).map(str::trim) {
            Some(text) if text.chars().count() > LONGEST_TEXT => Err(Error::Take(format!(
                "{} sent a transcript of more than {LONGEST_TEXT} characters",
                service.address()
            ))),
            Some(text) => Ok(text.into()),
            None => Err(Error::Take(format!(
                "{} did not send a transcript: {:?}",
                service.address(),
                service.excerpt(&reply)
            ))),
        }
    }
}
