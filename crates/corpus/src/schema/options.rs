//! What a caller says of a corpus file.

use std::ops::Range;
use std::path::PathBuf;

use mishear_base::forms::one_or_many;
use serde::{Deserialize, Serialize};

/// How to read a corpus file, where its name and header do not say.
///
/// In TOML and JSON, its keys are the Python package's keywords.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The columns to speak, each separately. One that starts with `$` is a JSONPath, and each string that it matches is spoken.
    #[serde(rename = "text_column", deserialize_with = "one_or_many")]
    pub text_columns: Vec<String>,
    /// Speak a row's texts as one utterance, as a person reads a question and its choices.
    pub together: bool,
    /// Regular expressions for marks within a text that are not spoken, and that a noisy copy keeps. They add to the
    /// usual ones, such as `(A)` and `#idiom#`, unless one is `none`.
    #[serde(deserialize_with = "one_or_many")]
    pub protect: Vec<String>,
    /// The column of ids, or `none` to make them from the texts.
    pub id_column: Option<String>,
    /// The column of recordings, or `none` to speak every row. By default its name or its cells tell.
    pub audio_column: Option<String>,
    /// The column of transcripts, in a file of pairs to score. A corpus that is to be spoken has none.
    pub asr_column: Option<String>,
    /// The file's encoding, such as `big5`.
    pub encoding: Option<String>,
    /// The file's format, named as its extension would be.
    #[serde(rename = "input_format")]
    pub format: Option<String>,
    /// For a table with no header, a name for each of its columns, in order.
    #[serde(deserialize_with = "one_or_many")]
    pub columns: Vec<String>,
    /// Whether quotation marks enclose cells, as in CSV, or are part of the text. By default the file tells.
    pub quoted: Option<bool>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// For pairs: a second file, with the transcripts. Its rows go with the first file's by id, or else in order.
    #[serde(rename = "hyp")]
    pub hypotheses: Option<PathBuf>,
    /// How the texts are labelled: `squad`, `brackets`, `bio`, `offsets`, `values`, `slurp` or `none`. After a colon may come
    /// the labels' column, and after another the text that they belong to. By default the rows tell.
    pub spans: Option<String>,
    /// The names of tags that are class numbers, from 0. By default a Parquet file's own.
    #[serde(deserialize_with = "one_or_many")]
    pub tag_names: Vec<String>,
    /// Leave a text as written, unspoken and unscored, if it has no Han character.
    #[serde(rename = "leave_no_han")]
    pub leave_without_han: bool,
    /// Leave it as written if it has fewer characters than this.
    #[serde(rename = "leave_shorter")]
    pub leave_shorter_than: usize,
    /// Leave it as written if any of these regular expressions is found in it.
    #[serde(deserialize_with = "one_or_many")]
    pub leave_matching: Vec<String>,
    /// Whether the file must have transcripts.
    #[serde(skip)]
    pub(crate) is_pairs: bool,
    #[serde(skip)]
    pub(crate) embedded_texts: &'static [Embedded],
    #[serde(skip)]
    pub(crate) embedded_transcripts: &'static [Embedded],
}

/// A column that serves where no plain one is found, with the text somewhere inside its cell.
#[derive(Debug, Clone, Copy)]
pub struct Embedded {
    pub column: &'static str,
    pub span: fn(&str) -> Option<Range<usize>>,
}
