//! What a format is given, and what it must do.

use std::path::Path;

use super::destination::Destination;
use super::matching::Target;
use super::options::ExportOptions;
use crate::mandarin::Script;
use crate::score::{Norm, Score, Thresholds};
use crate::store::{Pair, Run};
use crate::util::error::{Error, Result};
use crate::util::files;

/// Takes the chosen takes one by one, in corpus order.
pub trait Sink: Send {
    fn write(&mut self, pair: &Pair) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}

/// Starts a format's output. Nothing appears at the destination unless the whole export succeeds.
type Open = for<'a> fn(&'a Export<'a>, &'a Destination) -> Result<Box<dyn Sink + 'a>>;

#[derive(Clone, Copy)]
pub struct Format {
    pub name: &'static str,
    pub open: Open,
    /// Whether it writes whole corpus rows, and so needs exactly one take of each of a row's texts.
    pub by_row: bool,
    /// Whether it adds files to a folder, and leaves the rest of that as it is.
    pub adds_files: bool,
    pub splits: &'static [&'static str],
}

impl Format {
    pub const fn new(name: &'static str, open: Open) -> Self {
        Self { name, open, by_row: false, adds_files: false, splits: &[] }
    }
}

/// An export whose options have been checked, and their defaults filled in.
pub struct Export<'a> {
    pub run: &'a Run,
    pub options: &'a ExportOptions,
    pub format: Format,
    pub norm: Norm,
    pub thresholds: Thresholds,
    pub target: Option<Target>,
}

impl Export<'_> {
    /// The pair as it is exported: its score is always that of the transcript beside it.
    pub(super) fn present(&self, mut pair: Pair) -> Result<Pair> {
        if self.options.traditional {
            pair.asr_text = Script::shared().traditional(&pair.asr_text);
            pair.score = Score::of(&pair.text, &pair.asr_text, self.norm)?;
        } else {
            pair.score = pair.score_under(self.norm)?;
        }
        Ok(Pair { norm: self.norm, ..pair })
    }
}

/// The take's audio. An export never leaves out a take for lack of it.
pub fn audio_of(pair: &Pair) -> Result<&Path> {
    match &pair.audio {
        Some(path)
            if path
                .file_stem()
                .is_some_and(|stem| files::sha256_of_file(path).is_ok_and(|sha256| *stem == *sha256)) =>
        {
            Ok(path)
        }
        Some(path) => Err(Error::Input(format!(
            "the audio of {:?} (row {}) is missing or damaged: {}; the job that made the run, with `Job::update`, puts it back",
            pair.id,
            pair.position,
            path.display()
        ))),
        None => Err(Error::Input(format!(
            "this format needs audio, and {:?} has none: its pair was made elsewhere, or with `Job::keep_audio = false`",
            pair.id
        ))),
    }
}
