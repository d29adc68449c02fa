//! What the voices behind HTTP services share.

use std::sync::Once;

use mishear_audio::{self as audio, Audio};
use mishear_base::error::{Error, Result};
use mishear_base::http::{Endpoint, Request, Service};
use mishear_base::message;
use mishear_text::lang;
use once_cell::sync::OnceCell;
use serde_json::Value;

use super::pace;
use super::spoken::Spoken;
use super::synthesiser::Tts;
use crate::engine::EngineFile;
use crate::run::Resources;

const CONCURRENCY: usize = 4;
const TIMEOUT_SECONDS: u32 = 120;

/// Takes the keys that limit how a service is called out of a voice file.
pub fn take_limits(file: &mut EngineFile, per_minute: Option<u32>) -> Result<(Endpoint, usize)> {
    Ok((file.take_service_limits(TIMEOUT_SECONDS, per_minute)?, file.take_concurrency()?.unwrap_or(CONCURRENCY)))
}

pub struct ServiceVoice {
    pub endpoint: Endpoint,
    pub concurrency: usize,
    pub settings: Value,
    pub pcm_rate: Option<u32>,
    /// A request for a WAV file, whose header shows whether `pcm_rate` is right.
    pub rate_check: Option<Request>,
    pub speed: f64,
    /// Whether the service is sent Simplified script.
    pub simplify: bool,
    pub request: Box<dyn Fn(&str) -> Request + Send + Sync>,
    pub service: OnceCell<Service>,
    pub warned_of_short_audio: Once,
}

impl ServiceVoice {
    fn service(&self) -> Result<&Service> {
        self.service.get_or_try_init(|| {
            let service = Service::new(&self.endpoint)?;
            self.check_rate(&service).map(|()| service)
        })
    }

    /// Bare samples do not show their rate, and under a wrong one they play too slow or too fast.
    fn check_rate(&self, service: &Service) -> Result<()> {
        let Some((request, given)) = self.rate_check.as_ref().zip(self.pcm_rate) else { return Ok(()) };
        let sent = match service.send(request) {
            Ok(reply) => audio::decode(&reply).ok().map(|audio| audio.rate),
            Err(Error::Take(_)) => None,
            Err(fatal) => return Err(fatal),
        };
        let address = service.address();
        match sent {
            Some(sent) if sent != given => {
                return Err(Error::Input(message!(
                    "{address} speaks at {sent} Hz, and pcm_rate = {given} would play that at the wrong speed; \
                     remove pcm_rate from the voice file, since a service cannot be asked for a rate"
                )));
            }
            Some(_) => {}
            None => tracing::warn!(
                "{address} does not say its sample rate; unless it is {given} Hz, as pcm_rate says, the speech has the wrong speed"
            ),
        }
        Ok(())
    }
}

impl Tts for ServiceVoice {
    fn settings(&self) -> Result<Value> {
        self.endpoint.recorded_in(self.settings.clone())
    }

    fn speech_key(&self, settings: Value) -> Value {
        // Speech that was stored before queries were recorded is still found.
        Endpoint::without_empty_query(settings)
    }

    fn prepare(&self, text: &str) -> Result<Spoken> {
        let form = if self.simplify { lang::default().in_script(text, "Hans") } else { text.into() };
        Ok(Spoken { shortest: pace::shortest(text, self.speed), ..Spoken::new(form) })
    }

    fn load(&self) -> Result<()> {
        self.service().map(drop)
    }

    fn speak(&self, text: &str) -> Result<Audio> {
        let service = self.service()?;
        let reply = service.send(&(self.request)(text))?;
        let audio = audio::decode_or_raw(&reply, self.pcm_rate).map_err(|cause| {
            let is_text = !reply.is_empty() && str::from_utf8(&reply).is_ok();
            let start = if is_text { format!(", but {:?}", service.excerpt(&reply)) } else { String::new() };
            Error::Take(format!("{}: {cause}{start}", service.address()))
        })?;
        if (audio.samples.len() as f64) < pace::shortest(text, self.speed).as_secs_f64() * f64::from(audio.rate) {
            self.warned_of_short_audio.call_once(|| {
                tracing::warn!(
                    "{} sent too little audio for a text, and may have left part out; a run flags such takes short_audio",
                    service.address()
                );
            });
        }
        Ok(audio)
    }

    fn compute_backend(&self) -> Option<String> {
        Some("service".into())
    }

    fn resources(&self) -> Resources {
        Resources::OFFLOADED.concurrency(self.concurrency)
    }
}
