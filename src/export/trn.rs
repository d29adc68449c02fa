//! sclite's trn: `ref.trn` and `hyp.trn`, normalised, with one unit to a word.

use std::path::PathBuf;

use mishear_base::error::Result;
use mishear_text::score::Metric;
use mishear_text::score::diff::Alignment;

use super::destination::{Destination, put_file};
use super::sink::{Export, Sink};
use super::speech_ids::SpeechIds;
use crate::store::Pair;

struct Trn<'a> {
    ids: SpeechIds<'a>,
    metric: Metric,
    folder: PathBuf,
    said: String,
    heard: String,
}

pub fn open<'a>(export: &'a Export, destination: &'a Destination) -> Result<Box<dyn Sink + 'a>> {
    let folder = destination.folder()?;
    Ok(Box::new(Trn {
        ids: SpeechIds::new(export),
        metric: export.metric(),
        folder,
        said: String::new(),
        heard: String::new(),
    }))
}

impl Sink for Trn<'_> {
    fn write(&mut self, pair: &Pair) -> Result<()> {
        let (_, id) = self.ids.next(pair)?;
        let alignment = Alignment::new(&pair.text, &pair.asr_text, self.metric)?;
        for (file, units) in [(&mut self.said, &alignment.said), (&mut self.heard, &alignment.heard)] {
            for unit in units {
                file.extend(
                    alignment.word(unit).unwrap_or(unit.c.encode_utf8(&mut [0; 4])).chars().map(word).chain([' ']),
                );
            }
            *file += &format!("({id})\n");
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        put_file(&self.folder, "ref.trn", self.said)?;
        put_file(&self.folder, "hyp.trn", self.heard)?;
        self.ids.finish(&self.folder)
    }
}

/// Braces, brackets and other ASCII signs are syntax to sclite, so they are written full-width.
fn word(c: char) -> char {
    match c {
        _ if c.is_ascii_punctuation() => char::from_u32(c as u32 + 0xFEE0).unwrap_or(c),
        _ if c.is_whitespace() || c.is_control() => '␣',
        _ => c,
    }
}
