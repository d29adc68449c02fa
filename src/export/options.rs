//! What a user may ask of an export.

use std::path::PathBuf;

use mishear_corpus::{Formulas, LostSpans};
use mishear_text::score::ErrorUnit;
use serde::{Deserialize, Serialize};

use crate::noisy::Script;
use crate::run::Scoring;
use crate::store::Filter;

/// What to export, in which form, and where to. The default is every take, as JSON Lines, to stdout.
///
/// In TOML and JSON, its keys are the Python package's keywords.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The file or folder to write, with a record of provenance beside it. By default, stdout.
    #[serde(skip_serializing)]
    pub out: Option<PathBuf>,
    /// Whether what `out` names may be replaced. In a folder, that is only what an earlier export wrote.
    #[serde(skip_serializing)]
    pub overwrite: bool,
    /// One of [`formats`](Self::formats). By default the one that `out` ends in, or else `jsonl`.
    pub format: Option<String>,
    /// In place of a format: the corpus's own rows, columns and format, with transcripts in place of its texts.
    pub replace: bool,
    /// In a format that is a table: a row for each error, with its place and cause, and none for a take without errors.
    pub errors: bool,
    /// With `errors`: give so many characters on each side of an error, in place of the two whole texts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<usize>,
    /// With `replace`, write UTF-8 and not the corpus's encoding.
    pub utf8: bool,
    /// The split that an audiofolder is filed under, or the set of a benchmark's format.
    pub split: Option<String>,
    /// The script of the transcripts. By default that of their texts with `replace`, and otherwise as they were heard.
    pub script: Option<Script>,
    /// Write each transcript with its errors put right, so that only its punctuation, script and numerals differ.
    pub control: bool,
    /// Make CSV safe to open in a spreadsheet, at the price of changing some cells.
    pub spreadsheet: bool,
    /// Write CSV cells as they are, though a spreadsheet would run some. By default such a cell is an error.
    pub exact: bool,
    /// In a format that is a table: give failed and unfinished takes a row too, with no transcript and no score.
    /// A filter that tests a score still leaves them out.
    pub keep_failed: bool,
    /// Leave out failed and unfinished takes. By default they are an [error](crate::Error::Incomplete).
    pub allow_partial: bool,
    /// The takes to choose from.
    pub filter: Filter,
    /// Draw this many of them.
    pub sample: Option<usize>,
    /// With `sample`, keep the shares of this column's values.
    pub stratify: Option<String>,
    /// In place of a sample: one take of each utterance, chosen so that the severities match one of
    /// the [published profiles](crate::AuditOptions::profiles), or five shares such as `10,30,40,15,5`.
    #[serde(rename = "match")]
    pub profile: Option<String>,
    /// The seed of the sample, and of the choice among equal matches.
    pub seed: u64,
    /// How the takes are scored.
    pub scoring: Scoring,
    /// What `errors`, `ref_chars` and `cer` count.
    pub unit: ErrorUnit,
    /// What becomes of a take that loops or is empty.
    pub flagged: FlaggedTakes,
    /// What becomes of a row with a lost span.
    pub lost_spans: LostSpans,
}

impl ExportOptions {
    pub(crate) fn formulas(&self) -> Formulas {
        match self {
            Self { spreadsheet: true, .. } => Formulas::Escape,
            Self { exact: true, .. } => Formulas::Keep,
            _ => Formulas::Refuse,
        }
    }
}

/// What an export does with a take that is flagged `looping` or `empty`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FlaggedTakes {
    /// Write its transcript.
    #[default]
    Keep,
    /// Leave it out. With [`replace`](ExportOptions::replace), leave out its row.
    Drop,
    /// With [`replace`](ExportOptions::replace), leave its text as it was.
    Original,
}
