//! What a caller says of a corpus file.

use std::ops::Range;
use std::path::PathBuf;

/// How to read a corpus file, where its name and header do not say.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The columns to speak, each separately. One that starts with `$` is a JSONPath, and each string that it matches is spoken.
    pub text_columns: Vec<String>,
    /// The column of ids.
    pub id_column: Option<String>,
    /// The column of recordings, or `none` to speak every row. By default its name or its cells tell.
    pub audio_column: Option<String>,
    /// The column of transcripts, in a file of pairs to score. A corpus that is to be spoken has none.
    pub asr_column: Option<String>,
    /// The file's encoding, such as `big5`.
    pub encoding: Option<String>,
    /// The file's format, named as its extension would be.
    pub format: Option<String>,
    /// For a table with no header, a name for each of its columns, in order.
    pub columns: Vec<String>,
    /// Whether quotation marks enclose cells, as in CSV, or are part of the text. By default the file tells.
    pub quoted: Option<bool>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// For pairs: a second file, with the transcripts. Its rows go with the first file's by id, or else in order.
    pub hypotheses: Option<PathBuf>,
    /// How the texts are labelled: `squad`, `brackets`, `bio` or `offsets`. After a colon comes the labels' column, if it is unusual.
    pub spans: Option<String>,
    /// Leave a text as written, unspoken and unscored, if it has no Han character.
    pub leave_without_han: bool,
    /// Leave it as written if it has fewer characters than this.
    pub leave_shorter_than: usize,
    /// Leave it as written if any of these regular expressions is found in it.
    pub leave_matching: Vec<String>,
    /// Whether the file must have transcripts.
    pub(crate) is_pairs: bool,
    pub(crate) embedded_texts: &'static [Embedded],
    pub(crate) embedded_transcripts: &'static [Embedded],
}

/// A column that serves where no plain one is found, with the text somewhere inside its cell.
#[derive(Debug, Clone, Copy)]
pub struct Embedded {
    pub column: &'static str,
    pub span: fn(&str) -> Option<Range<usize>>,
}
