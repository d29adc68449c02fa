//! Voices, and the TOML files that describe them.

use std::path::Path;
use std::sync::Arc;

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::files;
use mishear_base::message;
use serde::Deserialize;

use super::runtime::Runtime;
use super::synthesiser::Tts;
use super::{azure, command, kokoro, openai};

/// Makes a backend from a voice file's other keys, the folder that its paths start from, and its name.
type Backend = fn(toml::Table, &Path, &str) -> Result<Arc<dyn Tts>, String>;

const BACKENDS: [(&str, Backend); 4] = [
    ("kokoro", kokoro::from_file),
    ("openai", openai::from_file),
    ("azure", azure::from_file),
    ("command", command::from_file),
];

macro_rules! built_in {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../voices/", $name, ".toml")))),*] };
}

/// The first is the default.
const BUILT_IN: [(&str, &str); 8] = built_in!(
    "zf_xiaoxiao",
    "zf_xiaoyi",
    "zf_xiaobei",
    "zf_xiaoni",
    "zm_yunxia",
    "zm_yunxi",
    "zm_yunjian",
    "zm_yunyang"
);

/// A named synthesiser.
#[derive(Clone)]
pub struct Voice {
    pub(crate) name: String,
    backend: String,
    description: String,
    pub(crate) tts: Arc<dyn Tts>,
}

#[derive(Deserialize)]
struct VoiceFile {
    backend: String,
    name: Option<String>,
    #[serde(default)]
    description: String,
    #[serde(flatten)]
    settings: toml::Table,
}

impl Voice {
    /// The name of the voice that speaks unless others are chosen.
    pub const DEFAULT: &str = BUILT_IN[0].0;

    /// A voice with a backend of your own.
    pub fn new(name: impl Into<String>, tts: impl Tts + 'static) -> Self {
        Self { name: name.into(), backend: String::new(), description: String::new(), tts: Arc::new(tts) }
    }

    /// A built-in voice by its name, or the voice that a TOML file describes. Loads no model.
    pub fn find(name_or_path: &str) -> Result<Self> {
        let path = Path::new(name_or_path);
        if let Some((_, text)) = BUILT_IN.iter().find(|(name, _)| *name == name_or_path) {
            return Self::parse(text, path);
        }
        if !path.exists() && path.extension().is_none() {
            let names = BUILT_IN.map(|(name, _)| name).join(", ");
            return Err(Error::Input(message!(
                "there is no voice {name_or_path:?}; give a voice file's path, or one of {names}"
            )));
        }
        Self::parse(&files::read_text(path).cannot("read the voice file", path)?, path)
    }

    /// All the built-in voices. Loads no model.
    pub fn built_in() -> Result<Vec<Self>> {
        BUILT_IN.iter().map(|(name, _)| Self::find(name)).collect()
    }

    /// What a run calls it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The `backend` of its voice file, such as `kokoro`. Empty if it has no file.
    pub fn backend(&self) -> &str {
        &self.backend
    }

    /// The `description` of its voice file, which may be empty.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// Whether mishear's own model speaks it. Nothing but time is then spent by trying it out.
    pub(crate) fn is_built_in(&self) -> bool {
        self.backend == BACKENDS[0].0
    }

    /// Only a built-in voice changes.
    pub(crate) fn on_runtime(self, runtime: &Runtime) -> Self {
        Self { tts: self.tts.on_runtime(runtime).unwrap_or(self.tts), ..self }
    }

    fn parse(text: &str, path: &Path) -> Result<Self> {
        let bad = |cause: &str| Error::Input(message!("voice file {}: {}", path.display(), cause.trim_end()));
        // The message alone: toml's full error quotes the line, which could hold a misplaced key.
        let file: VoiceFile = toml::from_str(text).map_err(|cause| {
            let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            bad(&format!("line {}: {}", before.matches('\n').count() + 1, cause.message()))
        })?;
        let Some((_, make)) = BACKENDS.iter().find(|(name, _)| *name == file.backend) else {
            let known = BACKENDS.map(|(name, _)| name).join(", ");
            return Err(bad(&format!("there is no backend {:?}; use one of: {known}", file.backend)));
        };
        let name = file.name.unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into_owned());
        Ok(Self {
            tts: make(file.settings, files::folder_of(path), &name).map_err(|cause| bad(&cause))?,
            name,
            backend: file.backend,
            description: file.description,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_voice_has_its_own_settings() {
        let settings = |voice: &Voice| voice.tts.settings().unwrap().to_string();
        let distinct: std::collections::HashSet<_> = Voice::built_in().unwrap().iter().map(settings).collect();
        assert_eq!(distinct.len(), 8);
    }

    #[test]
    fn one_command_in_two_voices_may_sound_two_ways() {
        let settings = |path| {
            Voice::parse("backend = 'command'\ncommand = ['./speak']", Path::new(path)).unwrap().tts.settings().unwrap()
        };
        assert_ne!(settings("low/low.toml"), settings("high/high.toml"));
        assert_eq!(settings("low/low.toml"), settings("copy/low.toml"));
    }

    #[test]
    fn a_bad_voice_file_is_refused_with_its_cause() {
        let cases = [
            ("voice = 'zf_xiaoyi'", "missing field `backend`"),
            ("backend = 'nope'", "no backend \"nope\""),
            ("backend = 'kokoro'\nvoice = 'zf_xiaoyi'\nsped = 1.0", "unknown field `sped`"),
            ("backend = 'kokoro'\nvoice = 'zf_xiaoyi'\nspeed = 0", "speed"),
            ("backend = 'kokoro'\nvoice = 'af_bella'", "af_bella"),
            ("backend = 'kokoro'\nvoice = ", "line 2"),
        ];
        for (text, cause) in cases {
            let error = Voice::parse(text, Path::new("mine.toml")).err().unwrap().to_string();
            assert!(error.contains("mine.toml") && error.contains(cause), "{error}");
        }
    }
}
