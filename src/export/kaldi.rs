//! A Kaldi data folder, which Lhotse and ESPnet import.

use std::collections::BTreeMap;
use std::path::PathBuf;

use mishear_base::error::{FileContext, Result};

use super::destination::{Destination, copy_file, put_file};
use super::sink::{Export, Sink, audio_of};
use super::speech_ids::SpeechIds;
use crate::store::Pair;

const FILES: [&str; 4] = ["wav.scp", "text", "asr_text", "utt2spk"];

struct Kaldi<'a> {
    ids: SpeechIds<'a>,
    folder: PathBuf,
    /// Where the folder will lie. Kaldi takes paths from its own working folder, so they are absolute.
    home: PathBuf,
    /// Each id's line in each of [`FILES`], sorted bytewise as Kaldi requires.
    lines: BTreeMap<String, [String; 4]>,
}

pub fn open<'a>(export: &'a Export, destination: &'a Destination) -> Result<Box<dyn Sink + 'a>> {
    let folder = destination.folder()?;
    let home = std::path::absolute(destination.path().unwrap_or(&folder)).cannot("find", &folder)?;
    Ok(Box::new(Kaldi { ids: SpeechIds::new(export), folder, home, lines: BTreeMap::new() }))
}

impl Sink for Kaldi<'_> {
    fn write(&mut self, pair: &Pair) -> Result<()> {
        let (speaker, id) = self.ids.next(pair)?;
        let wav = format!("wav/{id}.wav");
        copy_file(&self.folder, &wav, audio_of(pair)?)?;
        let one_line = |text: &str| {
            text.split(|c: char| c.is_whitespace() || c.is_control())
                .filter(|word| !word.is_empty())
                .collect::<Vec<_>>()
                .join(" ")
        };
        self.lines.insert(
            id,
            [self.home.join(wav).display().to_string(), one_line(&pair.text), one_line(&pair.asr_text), speaker],
        );
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        for (index, name) in FILES.into_iter().enumerate() {
            put_file(
                &self.folder,
                name,
                self.lines.iter().map(|(id, lines)| format!("{id} {}\n", lines[index])).collect::<String>(),
            )?;
        }
        let mut speakers = BTreeMap::<&str, String>::new();
        self.lines.iter().for_each(|(id, [.., speaker])| *speakers.entry(speaker).or_default() += &format!(" {id}"));
        put_file(
            &self.folder,
            "spk2utt",
            speakers.iter().map(|(speaker, ids)| format!("{speaker}{ids}\n")).collect::<String>(),
        )?;
        self.ids.finish(&self.folder)
    }
}
