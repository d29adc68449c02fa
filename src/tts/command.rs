//! Any program as a voice.

use std::sync::Arc;

use mishear_audio::{self as audio, Audio};
use mishear_base::error::Result;
use serde::Deserialize;
use serde_json::Value;

use super::spoken::Spoken;
use super::synthesiser::Tts;
use crate::engine::{EngineFile, Program};

const TEXT: &str = "{text}";
const TIMEOUT_SECONDS: u32 = 120;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    command: Vec<String>,
    pcm_rate: Option<u32>,
    #[serde(default)]
    files: Vec<String>,
}

struct ProgramVoice {
    program: Program,
    pcm_rate: Option<u32>,
}

pub(super) fn from_file(mut file: EngineFile) -> Result<Arc<dyn Tts>> {
    let timeout = file.take_timeout(TIMEOUT_SECONDS)?;
    let Options { command, pcm_rate, files } = file.options()?;
    Ok(Arc::new(ProgramVoice { program: Program::new(&file, command, files, timeout)?, pcm_rate }))
}

impl Tts for ProgramVoice {
    fn settings(&self) -> Result<Value> {
        self.program.settings(&[("pcm_rate", self.pcm_rate.into())])
    }

    fn prepare(&self, text: &str) -> Result<Spoken> {
        Ok(Spoken::by_another_program(text))
    }

    fn load(&self) -> Result<()> {
        self.program.require_found()
    }

    fn speak(&self, text: &str) -> Result<Audio> {
        // The space keeps a text from passing for an option.
        let argument = format!("{}{}", if text.starts_with('-') { " " } else { "" }, text.replace('\0', " "));
        let stdin = if self.program.mentions(TEXT) { String::new() } else { format!("{text}\n") };
        let decode = |bytes: Option<&[u8]>| {
            audio::decode_or_raw(bytes.unwrap_or_default(), self.pcm_rate).map_err(|cause| cause.to_string())
        };
        self.program.run(stdin.as_bytes(), &[(TEXT, &argument)], "audio.wav", decode)
    }
}
