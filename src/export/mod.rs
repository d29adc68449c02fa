//! A run's pairs, written for other tools.

mod audiofolder;
mod destination;
mod kaldi;
mod matched;
mod matching;
mod nemo;
mod record;
mod replace;
mod select;
mod speech_ids;
pub mod tables;
mod trn;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::mandarin::Script;
use crate::score::{Norm, Score, Thresholds};
use crate::store::{Database, Pair, Run, TakeState};
use crate::util::error::{Error, Result};
use crate::util::files;
pub use destination::Destination;
pub use matching::Target;
pub use record::Records;
pub use replace::REPLACE;
pub use select::Filter;
use select::Selection;

/// Takes the chosen takes one by one, in corpus order.
pub trait Sink {
    fn write(&mut self, pair: &Pair) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}

/// Starts a format's output. Nothing appears at the destination unless the whole export succeeds.
pub type Open = for<'a> fn(&'a Export<'a>, &'a Destination) -> Result<Box<dyn Sink + 'a>>;

#[derive(Clone, Copy)]
pub struct Format {
    pub name: &'static str,
    pub open: Open,
    /// Whether it writes whole corpus rows, and so needs exactly one take of each of a row's texts.
    pub by_row: bool,
}

const fn format(name: &'static str, open: Open) -> Format {
    Format { name, open, by_row: false }
}

pub const FORMATS: [Format; 9] = [
    format("jsonl", record::jsonl),
    format("json", record::json),
    format("csv", record::csv),
    format("tsv", record::tsv),
    format("xlsx", record::xlsx),
    format("nemo", nemo::open),
    format("audiofolder", audiofolder::open),
    format("kaldi", kaldi::open),
    format("trn", trn::open),
];

pub struct Export<'a> {
    pub run: &'a Run,
    pub format: Format,
    pub norm: Norm,
    pub thresholds: Thresholds,
    pub filter: Filter,
    /// Choose one take of each utterance, to have these shares of severity.
    pub target: Option<Target>,
    /// Convert the Simplified characters of each transcript.
    pub traditional: bool,
    /// Make CSV safe to open in a spreadsheet, at the price of changing some cells.
    pub spreadsheet: bool,
    /// With [`REPLACE`], write UTF-8 whatever the input was.
    pub utf8: bool,
    /// The split that an audiofolder is filed under, or the set of a benchmark.
    pub split: Option<String>,
    pub allow_partial: bool,
    pub overwrite: bool,
}

impl Export<'_> {
    /// Writes to `out`, or to stdout, and returns the number of takes written.
    pub async fn write(&self, database: &Database, out: Option<&Path>) -> Result<usize> {
        if let Some(out) = out.filter(|_| self.format.name == REPLACE.name) {
            replace::require_fitting_name(&self.run.corpus.layout, out)?;
        }
        let destination = Destination::new(out, self.overwrite);
        let mut sink = (self.format.open)(self, &destination)?;
        let selection = Selection::of(self, database).await?;
        if selection.failed + selection.pending > 0 {
            let lack = format!(
                "the run {:?} has {} failed and {} unfinished takes",
                self.run.name, selection.failed, selection.pending
            );
            if !self.allow_partial {
                return Err(Error::Conflict(format!("{lack}; finish it, or pass --allow-partial to export the rest")));
            }
            tracing::warn!("{lack}, which are left out");
        }
        selection.matched.iter().for_each(matched::Matched::log);
        let (mut index, mut written) = (0, 0);
        let visit = |state| {
            if let (TakeState::Done(pair), Some(_)) =
                (state, selection.chosen.get(written).filter(|&&next| next == index))
            {
                sink.write(&self.present(pair)?)?;
                written += 1;
            }
            index += 1;
            Ok(())
        };
        database.each_take(self.run, visit).await?;
        if written != selection.chosen.len() {
            return Err(Error::Conflict(format!("the run {:?} changed during the export; try again", self.run.name)));
        }
        sink.finish()?;
        for path in destination.commit()? {
            files::write_output(&provenance_of(&path), format!("{:#}\n", self.provenance(&selection)).as_bytes())?;
        }
        Ok(written)
    }

    /// The pair as it is exported: its score is always that of the transcript beside it.
    fn present(&self, mut pair: Pair) -> Result<Pair> {
        if self.traditional {
            pair.asr_text = Script::shared()?.traditional(&pair.asr_text);
            pair.score = Score::of(&pair.text, &pair.asr_text, self.norm)?;
        } else {
            pair.score = pair.score_under(self.norm)?;
        }
        Ok(Pair { norm: self.norm, ..pair })
    }

    fn provenance(&self, selection: &Selection) -> Value {
        let mut provenance = self.run.provenance();
        provenance["export"] = json!({
            "mishear": env!("CARGO_PKG_VERSION"),
            "format": self.format.name,
            "norm": self.norm.to_string(),
            "thresholds": self.thresholds.edges(),
            "script": if self.traditional { "traditional" } else { "raw" },
            "filter": self.filter,
            "match": selection.matched.as_ref().map(matched::Matched::to_json),
            "takes": selection.chosen.len(),
            "failed": selection.failed,
            "pending": selection.pending,
        });
        provenance
    }
}

fn provenance_of(out: &Path) -> PathBuf {
    files::with_suffix(out, ".provenance.json")
}

/// The take's audio. An export never leaves out a take for lack of it.
fn audio_of(pair: &Pair) -> Result<&Path> {
    match &pair.audio {
        Some(path)
            if path
                .file_stem()
                .is_some_and(|stem| files::sha256_of_file(path).is_ok_and(|sha256| *stem == *sha256)) =>
        {
            Ok(path)
        }
        Some(path) => Err(Error::Input(format!(
            "the audio of {:?} (row {}) is missing or damaged: {}; the command that made the run, with --update, puts it back",
            pair.id,
            pair.position,
            path.display()
        ))),
        None => Err(Error::Input(format!(
            "this format needs audio, and {:?} has none: its pair was made elsewhere, or with --keep-audio none",
            pair.id
        ))),
    }
}
