//! Utterance ids for Kaldi and sclite, whose files have no quoting and whose ids name their speaker.

use std::collections::HashSet;
use std::path::Path;

use mishear_audio::conditions::CLEAN;
use mishear_base::error::Result;
use mishear_corpus::Fields;

use super::destination::put_file;
use super::record::Records;
use super::sink::Export;
use crate::store::Pair;

pub struct SpeechIds<'a> {
    records: Records<'a>,
    /// In lower case, since sclite and some file systems ignore case.
    used: HashSet<String>,
    table: String,
}

impl<'a> SpeechIds<'a> {
    pub fn new(export: &'a Export) -> Self {
        Self { records: Records::new(export, &["utt_id"]), used: HashSet::new(), table: String::new() }
    }

    /// The take's speaker, and an id of the form `speaker-id` that no other take has.
    pub fn next(&mut self, pair: &Pair) -> Result<(String, String)> {
        let plain = |text: &str| {
            text.chars().take(100).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect::<String>()
        };
        let speaker = plain(pair.speaker_name().as_deref().or(pair.voice.as_deref()).unwrap_or("unknown"));
        let details = pair.text_column.iter().chain(Some(&pair.condition).filter(|condition| *condition != CLEAN));
        let mut id =
            details.fold(format!("{speaker}-{}", plain(&pair.id)), |id, detail| format!("{id}_{}", plain(detail)));
        while !self.used.insert(id.to_lowercase()) {
            id += &format!("_{}", self.used.len() + 1);
        }
        let mut row = Fields::default();
        row.push("utt_id", &id);
        row.0.extend(self.records.of(pair)?.0);
        self.table += &(row.to_json() + "\n");
        Ok((speaker, id))
    }

    /// Writes the table that leads from each of these ids back to its take.
    pub fn finish(self, folder: &Path) -> Result<()> {
        put_file(folder, "takes.jsonl", self.table)
    }
}
