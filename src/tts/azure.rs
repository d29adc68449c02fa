//! Azure's text to speech.

use std::sync::{Arc, Once};

use mishear_base::error::{Error, Result};
use mishear_base::http::{Endpoint, Request};
use once_cell::sync::OnceCell;
use serde::Deserialize;
use serde_json::json;

use super::service::{ServiceVoice, take_limits};
use super::synthesiser::Tts;
use crate::engine::EngineFile;

const OUTPUT_FORMAT: &str = "riff-24khz-16bit-mono-pcm";
/// What the free tier allows.
const PER_MINUTE: u32 = 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    voice: String,
    region: Option<String>,
    base_url: Option<String>,
    api_key_env: String,
}

pub(super) fn from_file(mut file: EngineFile) -> Result<Arc<dyn Tts>> {
    let (limits, concurrency) = take_limits(&mut file, Some(PER_MINUTE))?;
    let Options { voice, region, base_url, api_key_env } = file.options()?;
    // The region becomes part of the address that the key is sent to.
    let region = region.filter(|region| region.chars().all(|c| c.is_ascii_alphanumeric()));
    let base_url = base_url.or_else(|| Some(format!("https://{}.tts.speech.microsoft.com", region?)));
    let base_url =
        base_url.ok_or_else(|| Error::input("give a region of letters and digits, such as eastasia, or a base_url"))?;
    let settings = json!({ "backend": "azure", "voice": voice, "format": OUTPUT_FORMAT });
    // A voice's name starts with its locale, as en-GB-SoniaNeural does.
    let locale = match voice.splitn(3, '-').collect::<Vec<_>>()[..] {
        [language, region, _] if language != "zh" => escape(&format!("{language}-{region}")),
        _ => "zh-TW".into(),
    };
    let request = Box::new(move |text: &str| {
        let open = format!(r#"<speak version="1.0" xmlns="http://www.w3.org/2001/10/synthesis" xml:lang="{locale}">"#);
        let body = format!(r#"{open}<voice name="{}">{}</voice></speak>"#, escape(&voice), escape(text));
        let headers = [("content-type", "application/ssml+xml"), ("x-microsoft-outputformat", OUTPUT_FORMAT)];
        Request {
            path: "cognitiveservices/v1",
            headers: headers.map(|(name, value)| (name, value.into())).into(),
            body: body.into(),
        }
    });
    let endpoint =
        Endpoint { base_url, key_variable: Some(api_key_env), key_header: Some("ocp-apim-subscription-key"), ..limits };
    Ok(Arc::new(ServiceVoice {
        endpoint,
        concurrency,
        settings,
        pcm_rate: None,
        rate_check: None,
        speed: 1.0,
        simplify: false,
        request,
        service: OnceCell::new(),
        warned_of_short_audio: Once::new(),
    }))
}

/// XML cannot hold most control characters at all.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace(char::is_control, " ")
}
