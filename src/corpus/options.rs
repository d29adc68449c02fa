//! What a caller says of a corpus file.

use std::ops::Range;

/// How to read a corpus file, where its name and header do not say.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The columns to speak, each separately.
    pub text_columns: Vec<String>,
    /// The column of ids.
    pub id_column: Option<String>,
    /// The column of recordings' paths.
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
