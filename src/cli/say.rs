//! `mishear say`

use std::io::{self, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mishear::extend::language;
use mishear::{Output, Population, Pronunciation, Speech, Voice};

use super::exit::Exit;
use super::options::{LanguageChoice, Pronouncing, Speaking};
use super::terminal;

/// Speak one text into a WAV file, exactly as the recogniser would hear it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear say 前面是音樂廳 --out hall.wav
  mishear say 前面是音樂廳 --speakers everyday --examples 8
  mishear say --pinyin < corpus.txt
  mishear say --pinyin --all 搭MRT去101
  mishear say --language en --phonemes Worcestershire")]
pub struct Args {
    /// [default: read from stdin]
    text: Option<String>,
    /// A built-in name or a voice file [default: the language's first, such as zf_xiaoxiao]
    #[arg(long, value_name = "V")]
    voice: Option<String>,
    #[command(flatten)]
    language: LanguageChoice,
    /// The file to write, or - for stdout
    #[arg(long, short, value_name = "FILE.wav", default_value = "say.wav")]
    out: PathBuf,
    /// Replace what --out names
    #[arg(long)]
    force: bool,
    /// Print how each line is read, and load no model
    #[arg(long, visible_alias = "phonemes", conflicts_with = "speakers")]
    pinyin: bool,
    /// With --pinyin, print all that is said: English with its phonemes, pauses, and tones as they are spoken
    #[arg(long, requires = "pinyin")]
    all: bool,
    #[command(flatten)]
    pronouncing: Pronouncing,
    #[command(flatten)]
    speaking: Speaking,
    /// How many of those speakers say it, one after another
    #[arg(long, value_name = "N", default_value = "4", requires = "speakers")]
    examples: NonZero<usize>,
    /// The seed that draws them
    #[arg(long, value_name = "N", default_value_t = 0, requires = "speakers")]
    seed: u64,
}

impl Args {
    pub fn run(self, db: &Path) -> Result<Exit> {
        let language = self.language.language.as_deref().map_or(Ok(language::default()), language::find)?;
        let pronunciation =
            Pronunciation::in_language(language, self.pronouncing.accent(), self.pronouncing.lexicon.as_deref())?
                .mergers(&self.speaking.mergers)?;
        let text = self.text.map_or_else(|| io::read_to_string(io::stdin()), Ok).context("cannot read stdin")?;
        if self.pinyin {
            for line in text.lines() {
                let reading = if self.all { pronunciation.sounds(line) } else { pronunciation.pinyin(line) };
                terminal::print(reading? + "\n")?;
            }
            return Ok(Exit::Done);
        }
        let voice = self.voice.as_deref().map(Voice::find).transpose()?;
        let population = self.speaking.speakers.as_ref().map(Population::find).transpose()?;
        let say = || match population {
            None => voice.map_or_else(|| Voice::default_for(language), Ok)?.say(&text, &pronunciation),
            Some(population) => {
                let examples = population.say(&text, &pronunciation, voice, self.seed)?.take(self.examples.get());
                let examples = examples.map(|example| {
                    example.map(|(speaker, speech)| {
                        tracing::info!("{:.1} s by {speaker}", speech.seconds());
                        speech
                    })
                });
                Ok(Speech::join(examples.collect::<Result<Vec<_>, _>>()?))
            }
        };
        if self.out.as_os_str() == "-" {
            io::stdout().write_all(&say()?.to_wav()?)?;
            return Ok(Exit::Done);
        }
        let inputs = [db, Path::new("/dev/stdin")].into_iter().chain(self.voice.as_deref().map(Path::new));
        let output = Output::new(&self.out)
            .overwrite(self.force)
            .inputs(inputs)
            .inputs(&self.pronouncing.lexicon)
            .inputs(&self.speaking.speakers);
        Speech::check_output(&output)?;
        let speech = say()?;
        speech.save(output)?;
        tracing::info!("wrote {:.1} s to {}", speech.seconds(), self.out.display());
        Ok(Exit::Done)
    }
}
