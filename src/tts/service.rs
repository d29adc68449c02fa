//! What the voices behind HTTP services share.

use std::num::NonZero;
use std::time::Duration;

use serde_json::Value;

use super::{Spoken, Tts};
use crate::audio::{self, Audio};
use crate::error::{Error, Result};
use crate::mandarin::Script;
use crate::service::{Endpoint, Request, Service};
use crate::threads::Lazy;

pub const CONCURRENCY: usize = 4;

/// Takes the keys that limit how a service is called out of a voice file. None of them changes the sound.
pub fn take_limits(settings: &mut toml::Table, per_minute: Option<u32>) -> Result<(Endpoint, usize), String> {
    let mut take = |key: &str| -> Result<Option<u32>, String> {
        let value = settings.remove(key).map(toml::Value::try_into::<NonZero<u32>>).transpose();
        Ok(value.map_err(|_| format!("{key} must be a whole number above 0"))?.map(NonZero::get))
    };
    let timeout = Duration::from_secs(take("timeout")?.unwrap_or(120).into());
    let endpoint =
        Endpoint { per_minute: take("requests_per_minute")?.or(per_minute), ..Endpoint::new("", None, timeout) };
    Ok((endpoint, take("concurrency")?.map_or(CONCURRENCY, |count| count.min(256) as usize)))
}

pub struct ServiceVoice {
    pub endpoint: Endpoint,
    pub concurrency: usize,
    pub settings: Value,
    pub pcm_rate: Option<u32>,
    /// Whether the service is sent Simplified script.
    pub simplify: bool,
    pub request: Box<dyn Fn(&str) -> Request + Send + Sync>,
    pub service: Lazy<Service>,
}

impl ServiceVoice {
    fn service(&self) -> Result<&Service> {
        self.service.get_or_try(|| Service::new(&self.endpoint))
    }
}

impl Tts for ServiceVoice {
    fn settings(&self) -> Result<Value> {
        let mut settings = self.settings.clone();
        settings["base_url"] = self.endpoint.address()?.into();
        Ok(settings)
    }

    fn prepare(&self, text: &str) -> Result<Spoken> {
        Ok(Spoken::by_another_program(&if self.simplify { Script::shared()?.simplified(text) } else { text.into() }))
    }

    fn load(&self) -> Result<()> {
        self.service().map(drop)
    }

    fn speak(&self, text: &str) -> Result<Audio> {
        let service = self.service()?;
        let reply = service.send(&(self.request)(text))?;
        audio::decode_or_raw(&reply, self.pcm_rate).map_err(|cause| {
            let is_text = !reply.is_empty() && str::from_utf8(&reply).is_ok();
            let start = if is_text { format!(", but {:?}", service.excerpt(&reply)) } else { String::new() };
            Error::Take(format!("{}: {cause}{start}", service.address()))
        })
    }

    fn concurrency(&self) -> Option<usize> {
        Some(self.concurrency)
    }
}
