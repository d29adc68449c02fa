//! What mishear's other crates ask of a corpus. None of it is for users.

use std::sync::Arc;

use mishear_base::error::Result;
use mishear_base::threads::lock;
use rayon::prelude::*;

use crate::corpus::file::File;
use crate::corpus::index::Corpus;
use crate::io::compression::plain_name;
use crate::io::error::ReadError;
use crate::io::spool::Spool;
use crate::row::parsed::ParsedRow;
use crate::schema::layout::Layout;
use crate::schema::recording::Recording;
use crate::schema::utterance::Utterance;

#[doc(hidden)]
impl Corpus {
    /// Refuses recordings that are in doubt or missing. An `earlier` run of them goes on, since it has their transcripts.
    pub fn require_recordings(&self, earlier: Option<&Layout>) -> Result<()> {
        let known = earlier.and_then(|layout| layout.audio.as_ref());
        let new = self
            .files
            .iter()
            .map(|(_, file)| file)
            .filter(|file| known.is_none() || known != file.layout.audio.as_ref());
        let mut doubts = new.filter_map(|file| Some(ReadError::Refused(file.audio_doubt.clone()?).at(&file.path)));
        doubts.next().map_or(Ok(()), Err)
    }

    /// The default name of its run.
    pub fn stem(&self) -> String {
        let stem = if self.layout.is_folder() { self.path.file_name() } else { plain_name(&self.path).file_stem() };
        stem.map_or("corpus".into(), |stem| stem.to_string_lossy().into_owned())
    }

    /// The number of rows.
    #[allow(clippy::len_without_is_empty, reason = "a corpus with no rows is refused")]
    pub fn len(&self) -> usize {
        self.files.last().map_or(0, |(before, file)| before + file.table.rows.len())
    }

    /// The files that are to be stored whole, with their hashes.
    pub fn copies(&self) -> Vec<(String, Spool)> {
        self.copies.clone()
    }

    pub fn utterances(&self) -> impl Iterator<Item = Result<Utterance>> {
        (0..self.utterances.len()).map(|index| self.utterance(index))
    }

    /// An utterance's file, its row there, and its part.
    pub(super) fn locate(&self, index: usize) -> (&File, usize, &str) {
        let (row, part) = self.utterances[index];
        let (before, file) = &self.files[self.files.partition_point(|(before, _)| *before <= row as usize) - 1];
        (file, row as usize - before, &self.parts[part as usize])
    }

    /// An utterance's id and part.
    pub fn name(&self, index: usize) -> (&str, &str) {
        let (file, row, part) = self.locate(index);
        (file.ids.get(row), part)
    }

    /// The place of an utterance's row among the rows, from 1.
    pub fn position(&self, index: usize) -> usize {
        self.utterances[index].0 as usize + 1
    }

    /// A function from an id and a part to that utterance's index.
    pub fn finder(&self) -> impl Fn(&str, &str) -> Option<usize> {
        let mut sorted: Vec<u32> = (0..self.utterances.len() as u32).collect();
        sorted.sort_unstable_by_key(|&index| self.name(index as usize));
        move |id, part| {
            let at = sorted.binary_search_by_key(&(id, part), |&index| self.name(index as usize)).ok()?;
            Some(sorted[at] as usize)
        }
    }

    /// Where an utterance's text is, for a message: `a.csv, line 3, column "text"`.
    pub fn place(&self, index: usize) -> String {
        let (file, row, part) = self.locate(index);
        file.place(row, Some(if part.is_empty() { &self.layout.text[0] } else { part }))
    }

    /// A message about an utterance: its id, `verb`, its place unless `reason` starts with one, and `reason`.
    pub fn about(&self, index: usize, verb: &str, reason: &str) -> String {
        let is_placed = reason.starts_with(&format!("{}, ", self.locate(index).0.path.display()));
        let place = if is_placed { String::new() } else { self.place(index) + ": " };
        format!("row {:?}{verb} {place}{reason}", self.name(index).0)
    }

    pub fn utterance(&self, index: usize) -> Result<Utterance> {
        Ok(self.utterance_of(index, &*self.row_of(index)?))
    }

    /// Maps each utterance, with its index, on every core. The results come in order, `size` at a time.
    pub fn map_batches<T: Send>(
        &self,
        size: usize,
        work: impl Fn(usize, Utterance) -> Result<T> + Sync,
    ) -> impl Iterator<Item = Result<Vec<T>>> {
        (0..self.utterances.len()).step_by(size).map(move |start| {
            let rows =
                Vec::from_iter((start..self.utterances.len()).take(size).map(|index| (index, self.row_of(index))));
            // Into a list first, which rayon fills in place.
            let results: Vec<_> =
                rows.into_par_iter().map(|(index, row)| work(index, self.utterance_of(index, &*row?))).collect();
            results.into_iter().collect()
        })
    }

    pub(super) fn row_of(&self, index: usize) -> Result<Arc<ParsedRow>> {
        let ((file, row, _), (place, _)) = (self.locate(index), self.utterances[index]);
        let fetch = || file.table.rows.get(row).map(ParsedRow::new).map(Arc::new).map_err(|cause| cause.at(&file.path));
        if !self.layout.has_parts() {
            return fetch();
        }
        let mut last = lock(&self.last_row);
        let row = last.take().filter(|(known, _)| *known == place).map_or_else(fetch, |(_, row)| Ok(row))?;
        *last = Some((place, Arc::clone(&row)));
        Ok(row)
    }

    fn utterance_of(&self, index: usize, row: &ParsedRow) -> Utterance {
        let (file, in_file, part) = self.locate(index);
        Utterance { position: self.position(index), ..file.utterance(in_file, row, part) }
    }

    /// The recording of the utterance that has this index.
    pub fn recording(&self, index: usize, utterance: &Utterance) -> Option<Recording> {
        let (file, row, _) = self.locate(index);
        file.recording(row, utterance, self.recent.clone())
    }
}
