//! Any program as a recogniser.

use std::io::Write;
use std::sync::Arc;

use mishear_audio::{Audio, Clip, RATE};
use mishear_base::error::{FileContext, Result};
use mishear_base::files;
use mishear_corpus::LONGEST_TEXT;
use mishear_text::lang::{self, Language};
use serde::Deserialize;
use serde_json::Value;

use super::options::RecogniserOptions;
use super::recogniser::Asr;
use crate::engine::{EngineFile, Program, program_settings};
use crate::run::Resources;

const INPUT: &str = "{input}";
const LANGUAGE: &str = "{language}";
const TIMEOUT_SECONDS: u32 = 300;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    command: Vec<String>,
    #[serde(default)]
    files: Vec<String>,
}

#[derive(Clone)]
struct ProgramAsr {
    program: Arc<Program>,
    resources: Resources,
    language: &'static str,
}

pub(super) fn from_file(mut file: EngineFile, _: &RecogniserOptions) -> Result<Arc<dyn Asr>> {
    let timeout = file.take_timeout(TIMEOUT_SECONDS)?;
    let resources = file.take_concurrency()?.map_or(Resources::CPU, |calls| Resources::OFFLOADED.concurrency(calls));
    let Options { command, files } = file.options()?;
    let program = Arc::new(Program::new(&file, command, files, timeout)?);
    Ok(Arc::new(ProgramAsr { program, resources, language: lang::default().whisper_code() }))
}

impl Asr for ProgramAsr {
    fn settings(&self) -> Result<Value> {
        self.program.settings(&[]).map(program_settings::without_arguments)
    }

    fn in_language(&self, language: &dyn Language) -> Result<Option<Arc<dyn Asr>>> {
        Ok(Some(Arc::new(Self { language: language.whisper_code(), ..self.clone() })))
    }

    fn load(&self) -> Result<String> {
        self.program.require_found().map(|()| "command".into())
    }

    fn transcribe(&self, samples: &[f32]) -> Result<String> {
        let wav = Clip::from_audio(Audio::new(samples.to_vec(), RATE))?.to_wav()?;
        let run = |stdin: &[u8], input: &str| {
            self.program.run(stdin, &[(LANGUAGE, self.language), (INPUT, input)], "transcript.txt", transcript)
        };
        if !self.program.mentions(INPUT) {
            return run(&wav, "");
        }
        let mut file =
            tempfile::NamedTempFile::with_suffix(".wav").cannot("create a file in", &std::env::temp_dir())?;
        file.write_all(&wav).cannot("write", file.path())?;
        run(&[], &file.path().to_string_lossy())
    }

    fn resources(&self) -> Resources {
        self.resources
    }
}

fn transcript(bytes: Option<&[u8]>) -> Result<String, String> {
    let bytes = bytes.ok_or("it wrote no file at {output}")?;
    let text = files::as_utf8(bytes).map_err(|_| "its transcript is not UTF-8")?;
    match text.trim_start_matches('\u{FEFF}').trim() {
        text if text.chars().count() > LONGEST_TEXT => {
            Err(format!("its transcript has more than {LONGEST_TEXT} characters"))
        }
        text => Ok(text.into()),
    }
}
