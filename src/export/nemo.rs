//! A NeMo manifest, which Speech Data Explorer opens. It points into the database's audio folder.

use std::path::Path;

use mishear_base::error::{FileContext, Result};
use mishear_base::files;
use mishear_corpus::{Fields, Stream};

use super::destination::Destination;
use super::record::Records;
use super::sink::{Export, Sink, audio_of};
use crate::store::Pair;

struct Nemo<'a> {
    records: Records<'a>,
    out: Stream,
    /// The manifest's folder, which its paths start from. On stdout they are absolute.
    folder: Option<&'a Path>,
}

pub fn open<'a>(export: &'a Export, destination: &'a Destination) -> Result<Box<dyn Sink + 'a>> {
    let records = Records::new(export, &["audio_filepath", "duration", "offset", "pred_text"]);
    Ok(Box::new(Nemo { records, out: destination.stream()?, folder: destination.path().map(files::folder_of) }))
}

impl Sink for Nemo<'_> {
    fn write(&mut self, pair: &Pair) -> Result<()> {
        let audio = audio_of(pair)?;
        let path = self
            .folder
            .map_or_else(|| audio.canonicalize().cannot("find", audio), |folder| files::relative_to(audio, folder))?;
        let mut line = Fields::default();
        line.push("audio_filepath", path.to_string_lossy());
        line.push("duration", pair.seconds);
        line.push("pred_text", &pair.asr_text);
        line.0.extend(self.records.of(pair)?.0.into_iter().filter(|(name, _)| name != "asr_text"));
        self.out.put(line.to_json() + "\n")
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.out.finish()
    }
}
