//! What only a whole corpus shows: how its labels are written, and whether its texts have marks to protect.

use mishear_base::error::Result;
use mishear_base::{Message, message};

use crate::corpus::index::Corpus;
use crate::io::error::ReadError;
use crate::schema::protect;
use crate::spans::Sample;

impl Corpus {
    pub(super) fn with_labelling(mut self) -> Result<Self> {
        let files = || self.files.iter().map(|(_, file)| file);
        let refuse = |cause: Message| ReadError::Refused(cause).at(&self.path);
        let (has_marks, embedded) = (files().any(|file| file.has_marks), files().any(|file| file.embeds_its_text()));
        let protect = protect::patterns(&self.reading, &self.layout, has_marks, embedded).map_err(refuse)?;
        let (asked, mut spans) = (self.layout.spans.clone(), None);
        if !self.layout.ignores_labels {
            let classes = |column: &str| match &self.reading.tag_names[..] {
                [] => files().find_map(|file| file.table.classes.get(column).cloned()).unwrap_or_default(),
                names => names.to_vec(),
            };
            spans = self.sample()?.settle(asked.clone(), &self.layout.text[0], classes).map_err(refuse)?;
        }
        if let Some(scheme) = spans.as_ref().filter(|_| asked.is_none()) {
            tracing::info!("the labels are read as {} spans, and follow their texts", scheme.name());
        }
        if !protect.is_empty() && self.reading.protect.is_empty() {
            tracing::info!("marks such as (A) and #idiom# are not spoken, and a noisy copy keeps them");
        }
        for layout in self.files.iter_mut().map(|(_, file)| &mut file.layout).chain([&mut self.layout]) {
            (layout.spans, layout.protect) = (spans.clone(), protect.clone());
        }
        asked.map_or(Ok(()), |_| self.require_spans()).map(|()| self)
    }

    /// Rows from all over the corpus, since one of its files may have no labels.
    fn sample(&self) -> Result<Sample> {
        let (mut sample, roles, mut last) = (Sample::default(), self.layout.other_roles(), None);
        for index in (0..self.utterances.len()).step_by(Sample::step(self.utterances.len())) {
            let row = self.utterances[index].0;
            if last.replace(row) != Some(row) && !sample.is_full() {
                let first = self.utterances.partition_point(|(other, _)| *other < row);
                let texts = (first..self.utterances.len()).take_while(|&other| self.utterances[other].0 == row);
                let texts = Vec::from_iter(texts.flat_map(|other| self.layout.locations(Some(self.locate(other).2))));
                sample.add(&self.row_of(index)?.row.json, &texts, &roles);
            }
        }
        Ok(sample)
    }

    fn require_spans(&self) -> Result<()> {
        let Some(scheme) = &self.layout.spans else { return Ok(()) };
        if self.layout.text.iter().all(|name| scheme.is_question(name)) {
            return Ok(());
        }
        for index in 0..self.utterances.len() {
            let row = self.row_of(index)?;
            let spoken = row.value().and_then(|row| self.layout.spoken_text_in(row, Some(self.locate(index).2), ""));
            // A row whose spans cannot be read says so itself.
            if spoken.map_or(true, |spoken| !spoken.spans().is_empty()) {
                return Ok(());
            }
        }
        Err(ReadError::Refused(message!("no text of {:?} has a span; {}", self.layout.text, scheme.advice()))
            .at(&self.path))
    }
}
