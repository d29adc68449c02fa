//! `mishear say`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::options::Pronouncing;
use super::{Exit, terminal};
use crate::Voice;
use crate::audio::Clip;
use crate::mandarin::{G2p, Token};
use crate::tts::kokoro::english;
use crate::util::files;

/// Speak one text into a WAV file, exactly as the recogniser would hear it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear say 前面是音樂廳 --out hall.wav
  mishear say --pinyin < corpus.txt
  mishear say --pinyin --all 搭MRT去101")]
pub struct Args {
    /// [default: read from stdin]
    text: Option<String>,
    /// A built-in name or a voice file
    #[arg(long, value_name = "V", default_value = Voice::DEFAULT)]
    voice: String,
    /// The file to write, or - for stdout
    #[arg(long, short, value_name = "FILE.wav", default_value = "say.wav")]
    out: PathBuf,
    /// Print how each line is read, and load no model
    #[arg(long)]
    pinyin: bool,
    /// With --pinyin, print all that is said: English with its phonemes, pauses, and tones as they are spoken
    #[arg(long, requires = "pinyin")]
    all: bool,
    #[command(flatten)]
    pronouncing: Pronouncing,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let g2p = G2p::new(self.pronouncing.accent(), self.pronouncing.lexicon.as_deref())?;
        let text = self.text.map_or_else(|| io::read_to_string(io::stdin()), Ok).context("cannot read stdin")?;
        if self.pinyin {
            for line in text.lines() {
                terminal::print(pinyin(&g2p, line, self.all)? + "\n")?;
            }
            return Ok(Exit::Done);
        }
        let tts = Voice::find(&self.voice)?.tts;
        let spoken = tts.prepare_with(&text, &g2p)?;
        if let Some(caveat) = spoken.caveat() {
            tracing::warn!("{caveat}");
        }
        tts.load()?;
        let clip = Clip::from_audio(tts.speak(&spoken.form)?)?;
        if self.out.as_os_str() == "-" {
            io::stdout().write_all(&clip.to_wav()?)?;
        } else {
            files::write_output(&self.out, &clip.to_wav()?)?;
            tracing::info!("wrote {:.1} s to {}", clip.seconds(), self.out.display());
        }
        Ok(Exit::Done)
    }
}

fn pinyin(g2p: &G2p, line: &str, all: bool) -> Result<String> {
    let mut items = Vec::new();
    for token in if all { g2p.read_aloud(line)? } else { g2p.read(line)? } {
        match token {
            Token::Word(word) => items.extend(word.iter().map(|(c, syllable)| format!("{c}/{syllable}"))),
            Token::Unspoken(c) => tracing::warn!("{c:?} cannot be spoken"),
            Token::Guess(written) => tracing::warn!("the reading of {written:?} is a guess"),
            Token::Latin(letters) if all => {
                items.push(format!("{letters}/{}", english::read(&letters).words.join("-")))
            }
            Token::Pause(mark) if all => items.push(mark.into()),
            Token::Latin(_) | Token::Pause(_) => {}
        }
    }
    Ok(items.join(" "))
}
