//! Any program as a recogniser.

use std::io::Write;
use std::sync::Arc;

use mishear_audio::{Audio, Clip, RATE};
use mishear_base::Remedy::{JobAlternatives, JobTokens};
use mishear_base::error::{Error, FileContext, Result};
use mishear_base::{files, message};
use mishear_corpus::LONGEST_TEXT;
use mishear_text::lang::{self, Language};
use mishear_text::transcript::{Details, Transcript};
use serde::Deserialize;
use serde_json::{Value, json};

use super::options::RecogniserOptions;
use super::recogniser::Asr;
use crate::engine::{EngineFile, Program, program_settings};
use crate::run::Resources;

const INPUT: &str = "{input}";
const LANGUAGE: &str = "{language}";
const ALTERNATIVES: &str = "{alternatives}";
const TIMEOUT_SECONDS: u32 = 300;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    command: Vec<String>,
    #[serde(default)]
    files: Vec<String>,
    #[serde(default)]
    format: Format,
}

/// What the program writes.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Text,
    /// An object with a `text`, and perhaps `tokens` and `alternatives`.
    Json,
}

#[derive(Clone)]
struct ProgramAsr {
    program: Arc<Program>,
    resources: Resources,
    language: &'static str,
    format: Format,
    details: Details,
}

pub(super) fn from_file(mut file: EngineFile, _: &RecogniserOptions) -> Result<Arc<dyn Asr>> {
    let timeout = file.take_timeout(TIMEOUT_SECONDS)?;
    let resources = file.take_concurrency()?.map_or(Resources::CPU, |calls| Resources::OFFLOADED.concurrency(calls));
    let Options { command, files, format } = file.options()?;
    let program = Arc::new(Program::new(&file, command, files, timeout)?);
    let (language, details) = (lang::default().whisper_code(), Details::default());
    Ok(Arc::new(ProgramAsr { program, resources, language, format, details }))
}

impl Asr for ProgramAsr {
    fn settings(&self) -> Result<Value> {
        let mut settings = program_settings::without_arguments(self.program.settings(&[])?);
        if self.format == Format::Json {
            settings["format"] = "json".into();
        }
        Ok(settings)
    }

    fn in_language(&self, language: &dyn Language) -> Result<Option<Arc<dyn Asr>>> {
        Ok(Some(Arc::new(Self { language: language.whisper_code(), ..self.clone() })))
    }

    fn with_details(&self, details: Details) -> Result<Option<Arc<dyn Asr>>> {
        if self.format == Format::Text {
            let asked = if details.tokens { JobTokens } else { JobAlternatives };
            return Err(Error::Input(message!(
                r#"for {asked}, the recogniser's program must write JSON, and its file must have format = "json""#
            )));
        }
        Ok(Some(Arc::new(Self { details, ..self.clone() })))
    }

    fn load(&self) -> Result<String> {
        self.program.require_found().map(|()| "command".into())
    }

    fn transcribe(&self, samples: &[f32]) -> Result<String> {
        Ok(self.hear(samples)?.text)
    }

    fn transcribe_batch(&self, clips: &[&[f32]]) -> Vec<Result<Transcript>> {
        clips.iter().map(|samples| self.hear(samples)).collect()
    }

    fn resources(&self) -> Resources {
        self.resources
    }
}

impl ProgramAsr {
    fn hear(&self, samples: &[f32]) -> Result<Transcript> {
        let wav = Clip::from_audio(Audio::new(samples.to_vec(), RATE))?.to_wav()?;
        let alternatives = self.details.alternatives.max(1).to_string();
        let run = |stdin: &[u8], input: &str| {
            let values = [(LANGUAGE, self.language), (ALTERNATIVES, &alternatives), (INPUT, input)];
            self.program.run(stdin, &values, "transcript.txt", |bytes| self.transcript(bytes))
        };
        if !self.program.mentions(INPUT) {
            return run(&wav, "");
        }
        let mut file =
            tempfile::NamedTempFile::with_suffix(".wav").cannot("create a file in", &std::env::temp_dir())?;
        file.write_all(&wav).cannot("write", file.path())?;
        run(&[], &file.path().to_string_lossy())
    }

    fn transcript(&self, bytes: Option<&[u8]>) -> Result<Transcript, String> {
        let bytes = bytes.ok_or("it wrote no file at {output}")?;
        let written = files::as_utf8(bytes).map_err(|_| "its transcript is not UTF-8")?;
        let written = written.trim_start_matches('\u{FEFF}');
        let reply = match self.format {
            Format::Text => json!({ "text": written }),
            Format::Json => serde_json::from_str(written).map_err(|cause| format!("it did not write JSON: {cause}"))?,
        };
        match reply["text"].as_str().ok_or("its JSON has no `text`")?.trim() {
            text if text.chars().count() > LONGEST_TEXT => {
                Err(format!("its transcript has more than {LONGEST_TEXT} characters"))
            }
            text => Transcript::from(text.to_owned())
                .with_details_of(&reply, self.details)
                .map_err(|cause| cause.to_string()),
        }
    }
}
