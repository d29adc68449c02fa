//! Speaking one text, and showing how it is read.

use std::path::Path;

use mishear_audio::Clip;
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::output::Output;
use mishear_base::random::Random;
use mishear_text::lang::{self, Accent, FrontEnd, Language};
use serde_json::Value;

use crate::speakers::{Population, Speakers, mergers};
use crate::tts::kokoro::front_ends;
use crate::tts::{Manner, Voice};

/// How text is read aloud. Loads no model.
///
/// ```
/// let pronunciation = mishear::Pronunciation::new(mishear::Accent::Tw, None)?;
/// assert_eq!(pronunciation.pinyin("銀行")?, "銀/yin2 行/hang2");
/// # Ok::<(), mishear::Error>(())
/// ```
pub struct Pronunciation {
    language: &'static dyn Language,
    front_end: Box<dyn FrontEnd>,
    mergers: Vec<String>,
}

impl Pronunciation {
    /// With an accent's readings, and those of a lexicon file over them.
    pub fn new(accent: Accent, lexicon: Option<&Path>) -> Result<Self> {
        Self::in_language(lang::default(), accent, lexicon)
    }

    /// As [`new`](Self::new), for any [language](crate::extend::language).
    pub fn in_language(language: &'static dyn Language, accent: Accent, lexicon: Option<&Path>) -> Result<Self> {
        Ok(Self { language, front_end: language.front_end(accent, lexicon)?, mergers: Vec::new() })
    }

    /// With these sounds merged, as by [`Job::mergers`](crate::Job::mergers).
    pub fn mergers(self, names: &[impl AsRef<str>]) -> Result<Self> {
        Ok(Self { mergers: mergers::find(names, self.language)?, ..self })
    }

    /// Each Han character of a line with its pinyin, or each English word with its phonemes. What is guessed or left unsaid is logged.
    pub fn pinyin(&self, line: &str) -> Result<String> {
        front_ends::of_language(self.language.code())?.show_readings(line, &*self.front_end, &self.mergers)
    }

    /// All that is said: English with its phonemes, pauses, and tones as they are spoken.
    pub fn sounds(&self, line: &str) -> Result<String> {
        front_ends::of_language(self.language.code())?.show_sounds(line, &*self.front_end, &self.mergers)
    }
}

/// Speech exactly as a recogniser would hear it: 16-bit mono at 16 kHz.
pub struct Speech(Clip);

impl Speech {
    /// Its length.
    pub fn seconds(&self) -> f64 {
        self.0.seconds()
    }

    /// One after another, with half a second between them.
    pub fn join(all: impl IntoIterator<Item = Self>) -> Self {
        let all = Vec::from_iter(all.into_iter().map(|Self(Clip(samples))| samples));
        Self(Clip(all.join(&[0; mishear_audio::RATE as usize / 2][..])))
    }

    /// The bytes of its WAV file.
    pub fn to_wav(&self) -> Result<Vec<u8>> {
        self.0.to_wav()
    }

    /// Writes its WAV file, whole or not at all.
    pub fn save(&self, to: impl Into<Output>) -> Result<()> {
        let output = to.into();
        require_wav_name(output.path())?;
        output.write(&self.to_wav()?)
    }

    /// Refuses what [`save`](Self::save) would refuse, before there is any speech.
    pub fn check_output(output: &Output) -> Result<()> {
        match output.check() {
            // A wrong name comes first, since replacing the file would not help.
            checked @ (Ok(()) | Err(Error::Exists { .. })) => require_wav_name(output.path()).and(checked),
            refused => refused,
        }
    }
}

fn require_wav_name(path: &Path) -> Result<()> {
    const OTHERS: [&str; 12] = ["aac", "aif", "aiff", "flac", "gz", "m4a", "mp3", "mp4", "ogg", "opus", "webm", "zst"];
    if path.extension().is_some_and(|last| OTHERS.iter().any(|other| last.eq_ignore_ascii_case(other))) {
        return Err(Error::Input(message!("speech is saved as WAV, so {} should end in .wav", path.display())));
    }
    Ok(())
}

impl Voice {
    /// Speaks one text, loading the voice's model if need be. It blocks, so call it off tokio's threads.
    pub fn say(&self, text: &str, pronunciation: &Pronunciation) -> Result<Speech> {
        self.say_as(text, pronunciation, Manner::default()).map(Speech)
    }

    fn say_as(&self, text: &str, pronunciation: &Pronunciation, manner: Manner) -> Result<Clip> {
        self.require_language(pronunciation.language)?;
        self.require_mergers(&pronunciation.mergers)?;
        let spoken =
            self.tts.prepare_as(text, &*pronunciation.front_end, &manner.with_mergers(&pronunciation.mergers))?;
        if let Some(caveat) = spoken.caveat() {
            tracing::warn!("{caveat}");
        }
        self.tts.load()?;
        Clip::from_audio(self.tts.speak(&spoken.form)?)
    }
}

impl Population {
    /// Has each of the speakers that a run with this `seed` draws say one text, in turn. Each comes with their name,
    /// voice and habits. Any `voice` takes the place of its own. It blocks, as [`Voice::say`] does.
    pub fn say<'a>(
        &self,
        text: &'a str,
        pronunciation: &'a Pronunciation,
        voice: Option<Voice>,
        seed: u64,
    ) -> Result<impl Iterator<Item = Result<(Value, Speech)>> + use<'a>> {
        let population = self.in_language(pronunciation.language)?;
        let mut voices =
            voice.map_or_else(|| population.find_voices(pronunciation.language), |voice| Ok(vec![voice]))?;
        voices.sort_by(|a, b| a.name.cmp(&b.name));
        let (speakers, mut random) =
            (Speakers::draw(&population, &voices, pronunciation.language, seed)?, Random::new(seed, "say"));
        Ok(speakers.into_all().into_iter().map(move |speaker| {
            let (voice, seed, mut who) = (&voices[usize::from(speaker.voice)], random.bits(), speaker.to_json());
            who["voice"] = voice.name().into();
            Ok((
                who,
                Speech(speaker.channel(seed).apply(&voice.say_as(text, pronunciation, speaker.manner(seed))?, 0)?),
            ))
        }))
    }
}
