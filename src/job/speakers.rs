//! A job's speakers and mergers, checked against its other options.

use mishear_base::Remedy::{JobMergers, JobReuseClauses, JobSpeakerColumn, JobSpeakers, ReadAudioColumnNone};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_text::lang::Language;

use super::options::Job;
use crate::speakers::{Speakers, mergers};
use crate::tts::Voice;

impl Job {
    pub(super) fn draw_speakers(&self, voices: &[Voice], language: &dyn Language) -> Result<Option<Speakers>> {
        let (layout, path) = (&self.corpus.layout, self.corpus.path.display());
        let Some(population) = &self.population else {
            return match self.speaker_column {
                Some(_) => Err(Error::Input(message!("{JobSpeakerColumn} needs {JobSpeakers}"))),
                None => Ok(None),
            };
        };
        if self.reuse_clauses {
            return Err(Error::Input(message!(
                "speakers say every clause anew, so {JobSpeakers} cannot go with {JobReuseClauses}: use the reference preset"
            )));
        }
        let lacking = |name| {
            Error::Input(message!("{path} has no column {name:?} for {JobSpeakerColumn}, only {:?}", layout.columns))
        };
        let column = self.speaker_column.as_ref().map(|name| layout.column(name).cloned().ok_or_else(|| lacking(name)));
        Ok(Some(Speakers::draw(population, voices, language, self.seed)?.tied_by(column.transpose()?)))
    }

    pub(super) fn find_mergers(&self, voices: &[Voice], language: &dyn Language) -> Result<Vec<String>> {
        let mergers = mergers::find(&self.mergers, language)?;
        voices.iter().try_for_each(|voice| voice.require_mergers(&mergers)).map(|()| mergers)
    }

    /// Whether some row has no recording.
    pub(super) fn speaks(&self) -> bool {
        self.corpus.utterances().flatten().any(|utterance| utterance.recording.is_none())
    }

    /// Refuses speakers or mergers that would change nothing, since the run would pass for one that has them.
    pub(super) fn require_speech(&self) -> Result<()> {
        let option = if self.population.is_some() { JobSpeakers } else { JobMergers };
        if self.population.is_none() && self.mergers.is_empty() || self.speaks() {
            return Ok(());
        }
        Err(Error::Input(message!(
            "every row of {} has a recording, so nothing is spoken with {option}; to speak their texts, pass {ReadAudioColumnNone}",
            self.corpus.path.display()
        )))
    }
}
