//! Voices, and the TOML files that describe them.

use std::path::Path;
use std::sync::Arc;

use mishear_base::Remedy::{JobLanguage, JobMergers, JobVoices};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_kokoro::Source;
use mishear_text::lang::Language;

use super::runtime::SpeechRuntime;
use super::synthesiser::Tts;
use super::{azure, command, kokoro, openai};
use crate::engine::{Capabilities, EngineFile};

type Backend = fn(EngineFile) -> Result<Arc<dyn Tts>>;

const BACKENDS: [(&str, Backend); 4] = [
    (kokoro::BACKEND, kokoro::from_file),
    ("openai", openai::from_file),
    ("azure", azure::from_file),
    ("command", command::from_file),
];

/// A named synthesiser.
#[derive(Clone)]
pub struct Voice {
    pub(crate) name: String,
    backend: String,
    description: String,
    pub(crate) tts: Arc<dyn Tts>,
    /// What [`find`](Self::find) was given, if it came from there.
    pub(crate) found_by: Option<String>,
}

impl Voice {
    /// The name of the voice that speaks unless others are chosen.
    pub const DEFAULT: &str = Source::VOICES[0].name;

    /// A voice with a backend of your own.
    pub fn new(name: impl Into<String>, tts: impl Tts + 'static) -> Self {
        Self {
            name: name.into(),
            backend: String::new(),
            description: String::new(),
            tts: Arc::new(tts),
            found_by: None,
        }
    }

    /// A built-in voice by its name, or the voice that a TOML file describes. Loads no model.
    pub fn find(name_or_path: &str) -> Result<Self> {
        let (path, found_by) = (Path::new(name_or_path), Some(name_or_path.into()));
        if let Some(voice) = Source::VOICES.iter().find(|voice| voice.name == name_or_path) {
            let (name, backend, description) = (voice.name.into(), kokoro::BACKEND.into(), voice.description.into());
            return Ok(Self { name, backend, description, tts: kokoro::published(voice.name)?, found_by });
        }
        if !path.exists() && path.extension().is_none() {
            let names = Vec::from_iter(Source::VOICES.iter().map(|voice| voice.name)).join(", ");
            return Err(Error::Input(message!(
                "there is no voice {name_or_path:?}; give a voice file's path, or one of {names}"
            )));
        }
        Ok(Self { found_by, ..Self::from_file(EngineFile::read(path, "voice", "read the voice file")?)? })
    }

    pub(crate) fn is_built_in(name: &str) -> bool {
        Source::VOICES.iter().any(|voice| voice.name == name)
    }

    /// All the built-in voices. Loads no model.
    pub fn built_in() -> Result<Vec<Self>> {
        Source::VOICES.iter().map(|voice| Self::find(voice.name)).collect()
    }

    /// The built-in voice that speaks a language unless others are chosen.
    pub fn default_for(language: &dyn Language) -> Result<Self> {
        let code = language.code();
        match Source::VOICES.iter().find(|voice| voice.language == code) {
            Some(voice) => Self::find(voice.name),
            None => Err(Error::Input(message!("no built-in voice speaks {code:?}; give a voice with {JobVoices}"))),
        }
    }

    /// The built-in voices of a language, without any outlier.
    pub(crate) fn usual(language: &dyn Language) -> Result<Vec<Self>> {
        let voices = Source::VOICES.iter().filter(|voice| voice.language == language.code() && voice.is_talker);
        let voices = voices.map(|voice| Self::find(voice.name)).collect::<Result<Vec<_>>>()?;
        if voices.is_empty() { Self::default_for(language).map(|voice| vec![voice]) } else { Ok(voices) }
    }

    /// The voices of a language's babble, each with what it says.
    pub(crate) fn talkers(language: &dyn Language) -> Result<Vec<(Self, &'static str)>> {
        let voices = Source::VOICES.iter().filter(|voice| voice.language == language.code() && voice.is_talker);
        voices.zip(language.babble()).map(|(voice, text)| Ok((Self::find(voice.name)?, *text))).collect()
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

    pub(crate) fn capabilities(&self) -> Capabilities {
        self.tts.capabilities()
    }

    pub(crate) fn require_language(&self, language: &dyn Language) -> Result<()> {
        match self.capabilities().only_language.filter(|own| *own != language.code()) {
            Some(own) => Err(Error::Input(message!(
                "the voice {:?} speaks {own:?}, and not {:?}; choose another with {JobVoices}, or set {JobLanguage}",
                self.name,
                language.code()
            ))),
            None => Ok(()),
        }
    }

    /// Refuses mergers where they would not be heard.
    pub(crate) fn require_mergers(&self, mergers: &[String]) -> Result<()> {
        if mergers.is_empty() || self.capabilities().follows_manner {
            return Ok(());
        }
        let name = &self.name;
        Err(Error::Input(message!(
            "the voice {name:?} takes text and not sounds, so it cannot speak with {JobMergers}"
        )))
    }

    pub(crate) fn on_runtime(self, runtime: &SpeechRuntime) -> Self {
        Self { tts: self.tts.on_runtime(runtime).unwrap_or(self.tts), ..self }
    }

    fn from_file(file: EngineFile) -> Result<Self> {
        let tts = file.make(&BACKENDS, |make, file| make(file))?;
        Ok(Self { tts, name: file.name(), backend: file.backend, description: file.description, found_by: None })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str, path: &Path) -> Result<Voice> {
        Voice::from_file(EngineFile::parse(text, path, "voice")?)
    }

    #[test]
    fn each_sentence_of_a_languages_babble_has_a_talker() {
        let language = mishear_text::lang::default();
        assert_eq!(Voice::talkers(language).unwrap().len(), language.babble().len());
    }

    #[test]
    fn every_built_in_voice_has_its_own_settings() {
        let settings = |voice: &Voice| voice.tts.settings().unwrap().to_string();
        let distinct: std::collections::HashSet<_> = Voice::built_in().unwrap().iter().map(settings).collect();
        assert_eq!(distinct.len(), 8 + 28);
    }

    #[test]
    fn one_command_in_two_voices_may_sound_two_ways() {
        let settings = |path| {
            parse("backend = 'command'\ncommand = ['./speak']", Path::new(path)).unwrap().tts.settings().unwrap()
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
            ("backend = 'kokoro'\nvoice = 'jf_alpha'", "jf_alpha"),
            ("backend = 'kokoro'\nvoice = ", "line 2"),
        ];
        for (text, cause) in cases {
            let error = parse(text, Path::new("mine.toml")).err().unwrap().to_string();
            assert!(error.contains("mine.toml") && error.contains(cause), "{error}");
        }
    }
}
