//! A corpus that has been read: its ids in memory, and its rows fetched by their index.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::threads::lock;
use rayon::prelude::*;

use super::compression::plain_name;
use super::error::ReadError;
use super::file::File;
use super::folder::Name;
use super::kaldi;
use super::layout::{FileLayout, Layout};
use super::limits::{self, MOST_TEXTS};
use super::options::ReadOptions;
use super::parsed::ParsedRow;
use super::recording::{Recent, Recording};
use super::spool::Spool;
use super::table::{Format, Table};
use super::utterance::Utterance;

type Test = Box<dyn Fn(&str) -> bool + Send + Sync + std::panic::RefUnwindSafe + std::panic::UnwindSafe>;

/// The utterances to speak. A row that cannot be read is kept, and fails alone when it is run.
///
/// A large corpus keeps its rows in a temporary file of its own, so the file that it was read from may change or go.
pub struct Corpus {
    /// Its file, or the folder of its files.
    #[doc(hidden)]
    pub path: PathBuf,
    #[doc(hidden)]
    pub sha256: String,
    #[doc(hidden)]
    pub layout: Layout,
    /// Each with the number of rows before it.
    files: Vec<(usize, File)>,
    copies: Vec<(String, Spool)>,
    /// Each utterance's row, and its index among `parts`.
    utterances: Vec<(u32, u32)>,
    parts: Vec<String>,
    is_left: Option<Test>,
    /// The row that was fetched last, with its index, for its other texts.
    last_row: Mutex<Option<(u32, Arc<ParsedRow>)>>,
    recent: Recent,
}

/// A table, with its file's path and its name in the corpus's folder.
pub type Named = (Table, PathBuf, Name);

impl Corpus {
    pub(super) fn of(tables: Vec<Named>, path: &Path, sha256: String, options: &ReadOptions) -> Result<Self> {
        let (mut files, mut layouts, mut copies, mut rows) = (Vec::<(usize, File)>::new(), Vec::new(), Vec::new(), 0);
        let (mut utterances, mut parts, mut index_of) = (Vec::new(), Vec::new(), HashMap::<String, u32>::new());
        // The ids of a Kaldi folder stay its own.
        let is_companion = |table: &Table| matches!(table.format, Format::Companion { .. });
        let names = || tables.iter().map(|(.., name)| &name.shown);
        let is_kaldi = names().any(|name| name == kaldi::RECORDINGS) && names().all(|name| !name.contains('/'));
        for (table, path, Name { shown: name, raw: raw_name }) in tables {
            let (format, charset, columns) = (
                table.format.clone(),
                table.charset.clone(),
                table.columns[..table.columns.len() - table.joined].into(),
            );
            let (before, prefix) = (rows, if name.is_empty() || is_kaldi { String::new() } else { format!("{name}:") });
            rows += table.rows.len();
            let workbook = table.workbook.clone();
            let layout = FileLayout { name, raw_name, end: rows as u64, format, charset, columns, workbook };
            copies.extend(layout.copy().map(String::from).zip(table.copy.clone()));
            layouts.push(layout);
            let mut add = |row: usize, part: &str| {
                let index = index_of.get(part).copied().unwrap_or_else(|| {
                    parts.push(part.to_owned());
                    *index_of.entry(part.into()).or_insert(parts.len() as u32 - 1)
                });
                utterances.extend((utterances.len() <= MOST_TEXTS).then_some(((before + row) as u32, index)));
            };
            if !is_companion(&table) {
                files.push((
                    before,
                    File::of(table, &path, prefix, options, &mut add).map_err(|cause| cause.at(&path))?,
                ));
            }
            if utterances.len() > MOST_TEXTS {
                return Err(ReadError::Refused(limits::too_many("texts").into()).at(&path));
            }
        }
        if files.is_empty() {
            return Err(ReadError::Refused("it has no rows".into()).at(path));
        }
        let layout = common_layout(&files, layouts)?;
        let is_left = layout
            .leave
            .as_ref()
            .map(|leave| leave.test().map(|test| Box::new(test) as Test))
            .transpose()
            .map_err(Error::input)?;
        let (path, last_row, recent) = (path.to_owned(), Mutex::default(), Recent::default());
        let corpus = Self { path, sha256, layout, files, copies, utterances, parts, is_left, last_row, recent };
        corpus.require_spans().map(|()| corpus)
    }

    fn require_spans(&self) -> Result<()> {
        let Some(scheme) = &self.layout.spans else { return Ok(()) };
        for index in 0..self.utterances.len() {
            let row = self.row_of(index)?;
            let labels = row.value().and_then(|row| self.layout.labels_in(row, Some(self.locate(index).2)));
            // A row whose spans cannot be read says so itself.
            if labels.map_or(true, |labels| labels.is_some_and(|labels| !labels.spans.is_empty())) {
                return Ok(());
            }
        }
        Err(ReadError::Refused(message!("no text of {:?} has a span; {}", self.layout.text, scheme.advice()))
            .at(&self.path))
    }

    /// Refuses recordings that are in doubt or missing. An `earlier` run of them goes on, since it has their transcripts.
    #[doc(hidden)]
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
    #[doc(hidden)]
    pub fn stem(&self) -> String {
        let stem = if self.layout.is_folder() { self.path.file_name() } else { plain_name(&self.path).file_stem() };
        stem.map_or("corpus".into(), |stem| stem.to_string_lossy().into_owned())
    }

    /// The number of rows.
    #[doc(hidden)]
    pub fn len(&self) -> usize {
        self.files.last().map_or(0, |(before, file)| before + file.table.rows.len())
    }

    /// The files that are to be stored whole, with their hashes.
    #[doc(hidden)]
    pub fn copies(&self) -> Vec<(String, Spool)> {
        self.copies.clone()
    }

    #[doc(hidden)]
    pub fn utterances(&self) -> impl Iterator<Item = Result<Utterance>> {
        (0..self.utterances.len()).map(|index| self.utterance(index))
    }

    /// An utterance's file, its row there, and its part.
    fn locate(&self, index: usize) -> (&File, usize, &str) {
        let (row, part) = self.utterances[index];
        let (before, file) = &self.files[self.files.partition_point(|(before, _)| *before <= row as usize) - 1];
        (file, row as usize - before, &self.parts[part as usize])
    }

    /// An utterance's id and part.
    #[doc(hidden)]
    pub fn name(&self, index: usize) -> (&str, &str) {
        let (file, row, part) = self.locate(index);
        (file.ids.get(row), part)
    }

    /// The place of an utterance's row among the rows, from 1.
    #[doc(hidden)]
    pub fn position(&self, index: usize) -> usize {
        self.utterances[index].0 as usize + 1
    }

    /// A function from an id and a part to that utterance's index.
    #[doc(hidden)]
    pub fn finder(&self) -> impl Fn(&str, &str) -> Option<usize> {
        let mut sorted: Vec<u32> = (0..self.utterances.len() as u32).collect();
        sorted.sort_unstable_by_key(|&index| self.name(index as usize));
        move |id, part| {
            let at = sorted.binary_search_by_key(&(id, part), |&index| self.name(index as usize)).ok()?;
            Some(sorted[at] as usize)
        }
    }

    /// Where an utterance's text is, for a message: `a.csv, line 3, column "text"`.
    #[doc(hidden)]
    pub fn place(&self, index: usize) -> String {
        let (file, row, part) = self.locate(index);
        file.place(row, Some(if part.is_empty() { &self.layout.text[0] } else { part }))
    }

    /// A message about an utterance: its id, `verb`, its place unless `reason` starts with one, and `reason`.
    #[doc(hidden)]
    pub fn about(&self, index: usize, verb: &str, reason: &str) -> String {
        let is_placed = reason.starts_with(&format!("{}, ", self.locate(index).0.path.display()));
        let place = if is_placed { String::new() } else { self.place(index) + ": " };
        format!("row {:?}{verb} {place}{reason}", self.name(index).0)
    }

    #[doc(hidden)]
    pub fn utterance(&self, index: usize) -> Result<Utterance> {
        Ok(self.utterance_of(index, &*self.row_of(index)?))
    }

    /// Maps each utterance, with its index, on every core. The results come in order, `size` at a time.
    #[doc(hidden)]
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

    fn row_of(&self, index: usize) -> Result<Arc<ParsedRow>> {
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
        let utterance = file.utterance(in_file, row, part);
        let is_left =
            utterance.fault.is_none() && self.is_left.as_ref().is_some_and(|is_left| is_left(&utterance.text));
        Utterance { position: self.position(index), is_left: is_left || utterance.is_left, ..utterance }
    }

    /// The recording of the utterance that has this index.
    #[doc(hidden)]
    pub fn recording(&self, index: usize, utterance: &Utterance) -> Option<Recording> {
        let (file, row, _) = self.locate(index);
        file.recording(row, utterance, self.recent.clone())
    }
}

/// With every file's columns. Refuses files whose texts are in different ones.
fn common_layout(files: &[(usize, File)], mut each: Vec<FileLayout>) -> Result<Layout> {
    let (_, first) = files.first().ok_or_else(|| Error::Input("a corpus needs at least one file".into()))?;
    let mut common = first.layout.clone();
    for (_, File { path, layout, .. }) in files {
        let roles = |layout: &Layout| (layout.text.clone(), layout.transcript.clone());
        let mut others = [(&mut common.audio, &layout.audio), (&mut common.spoken, &layout.spoken)].into_iter();
        if roles(layout) != roles(&first.layout)
            || others
                .any(|(known, own)| own.as_ref().is_some_and(|own| known.get_or_insert_with(|| own.clone()) != own))
        {
            let (columns, other) = (&layout.columns, first.path.display());
            return Err(ReadError::Refused(message!(
                "its columns {columns:?} do not have the roles of those in {other}"
            ))
            .at(path));
        }
        common.id = common.id.or_else(|| layout.id.clone());
        let added = Vec::from_iter(layout.columns.iter().filter(|column| !common.columns.contains(column)).cloned());
        common.columns.extend(added);
    }
    each.retain(|file| !file.name.is_empty() || file.columns != common.columns);
    Ok(Layout { files: each, ..common })
}
