//! The script that transcripts are written in. Whisper writes either, and often both in one sentence.

use std::fmt;
use std::str::FromStr;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_text::score::{Norm, in_script_of, repair};
use mishear_text::transcript::respelt;

use crate::store::{Database, Pair, Run};

/// The script that a transcript is converted to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Script {
    /// That of its clean text. A character that was heard rightly is just as the text has it.
    #[default]
    Source,
    /// Traditional characters, as Taiwan writes them.
    Traditional,
    /// Simplified characters.
    Simplified,
    /// As the recogniser wrote it.
    Heard,
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["source", "traditional", "simplified", "heard"][*self as usize])
    }
}

mishear_base::serde_as_text!(Script);

impl FromStr for Script {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "source" => Ok(Self::Source),
            "traditional" => Ok(Self::Traditional),
            "simplified" => Ok(Self::Simplified),
            "heard" | "raw" => Ok(Self::Heard),
            _ => {
                Err(Error::Input(message!("there is no script {name:?}; use source, traditional, simplified or heard")))
            }
        }
    }
}

/// Writes one run's transcripts in a script.
#[derive(Clone, Copy)]
pub struct Spelling {
    pub script: Script,
    norm: Norm,
    /// That of the corpus, for a text that shows none.
    usual: Option<&'static str>,
}

impl Spelling {
    pub async fn of(database: &Database, run: &Run, script: Script, norm: Norm) -> Result<Self> {
        let texts = if script == Script::Source { database.some_texts(run).await? } else { Vec::new() };
        Ok(Self { script, norm, usual: norm.language().script_of(&texts.join("\n")) })
    }

    pub fn transcript(&self, pair: &Pair) -> String {
        self.hypothesis(&pair.text, &pair.asr_text)
    }

    /// The pair with this spelling of its transcript, and with its alternatives and its tokens to match.
    pub fn shown_as(&self, mut pair: Pair, asr_text: String) -> Pair {
        pair.alternatives.iter_mut().for_each(|other| other.text = self.hypothesis(&pair.text, &other.text));
        Pair { tokens: respelt(pair.tokens, &asr_text, self.norm.language()), asr_text, ..pair }
    }

    fn hypothesis(&self, text: &str, asr_text: &str) -> String {
        let language = self.norm.language();
        match self.script {
            Script::Source => in_script_of(text, asr_text, language.script_of(text).or(self.usual), language),
            Script::Traditional => language.in_script(asr_text, "Hant"),
            Script::Simplified => language.in_script(asr_text, "Hans"),
            Script::Heard => asr_text.into(),
        }
    }

    /// A [`transcript`](Self::transcript) with its errors put right, and all else as the recogniser wrote it.
    pub fn control(&self, text: &str, transcript: &str) -> Result<String> {
        let language = self.norm.language();
        let script = match self.script {
            Script::Source => None,
            Script::Traditional => Some("Hant"),
            Script::Simplified => Some("Hans"),
            Script::Heard => language.script_of(transcript),
        };
        // Under a stricter normaliser, script and punctuation would themselves be errors.
        let norm = if self.norm.is_standard() { self.norm } else { Norm::newest(language) };
        repair(&script.map_or_else(|| text.into(), |script| language.in_script(text, script)), transcript, norm)
    }
}
