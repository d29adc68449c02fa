//! How one file was written, as a run stores it. The names of the variants and fields are in users' databases.

use std::ops::Not;

use serde::{Deserialize, Serialize};

/// A file's format, with what it takes to write another like it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    Txt,
    Csv {
        delimiter: char,
        /// Whatever stands before the header.
        #[serde(default)]
        above: String,
        #[serde(default, skip_serializing_if = "Quoting::writes_quotes")]
        quoting: Quoting,
        #[serde(default, skip_serializing_if = "Not::not")]
        headerless: bool,
        /// The places of the columns that have no name in the header, such as pandas's index.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        unnamed: Vec<usize>,
    },
    Jsonl,
    Json {
        /// The key that holds the array, where the file is an object.
        key: Option<String>,
    },
    Xlsx {
        sheet: String,
        above: Vec<Vec<String>>,
        /// The columns whose ISO 8601 strings were date cells.
        dates: Vec<String>,
        #[serde(default, skip_serializing_if = "Not::not")]
        headerless: bool,
    },
    /// sclite's: a text, and then its id in parentheses.
    Trn,
    /// The rest are written back from a copy of the file, which is stored under this hash.
    Parquet {
        copy: String,
    },
    /// One JSON value, whose texts are found by JSONPath.
    Document {
        copy: String,
    },
    /// A token and its tag on each line.
    Conll {
        copy: String,
    },
    /// A file of a [`RowFormat`](crate::RowFormat).
    Rows {
        format: String,
        copy: String,
    },
    /// A file that has no rows of its own, such as Kaldi's `wav.scp` or an empty shard.
    Companion {
        copy: String,
    },
}

impl Dialect {
    /// Plain CSV, with a header.
    pub fn csv(delimiter: char) -> Self {
        Self::Csv { delimiter, above: String::new(), quoting: Quoting::Csv, headerless: false, unnamed: Vec::new() }
    }

    /// A new workbook.
    pub fn xlsx(dates: Vec<String>) -> Self {
        Self::Xlsx { sheet: "Sheet1".into(), above: Vec::new(), dates, headerless: false }
    }

    /// The name of the format that writes it. A companion is only copied.
    pub fn format_name(&self) -> Option<&str> {
        Some(match self {
            Self::Txt => "txt",
            _ if self.is_kaldi() => "kaldi",
            Self::Csv { .. } => "csv",
            Self::Jsonl => "jsonl",
            Self::Json { .. } | Self::Document { .. } => "json",
            Self::Xlsx { .. } => "xlsx",
            Self::Trn => "trn",
            Self::Conll { .. } => "conll",
            Self::Parquet { .. } => "parquet",
            Self::Rows { format, .. } => format,
            Self::Companion { .. } => return None,
        })
    }

    /// What a row's number counts.
    pub fn place_word(&self) -> &'static str {
        if matches!(self, Self::Parquet { .. } | Self::Rows { .. }) { "row" } else { "line" }
    }

    /// The columns of a workbook whose cells were dates.
    pub fn dates(&self) -> &[String] {
        if let Self::Xlsx { dates, .. } = self { dates } else { &[] }
    }

    /// Kaldi's `text` is stored as a table that is separated by spaces.
    pub fn is_kaldi(&self) -> bool {
        matches!(self, Self::Csv { delimiter: ' ', .. })
    }

    pub fn copy(&self) -> Option<&str> {
        match self {
            Self::Parquet { copy }
            | Self::Document { copy }
            | Self::Conll { copy }
            | Self::Rows { copy, .. }
            | Self::Companion { copy } => Some(copy),
            _ => None,
        }
    }
}

/// Whether the quotation marks of a CSV file enclose cells.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quoting {
    #[default]
    Csv,
    /// Marks are text, and none opens a cell. The file reads the same as under `Csv`, and is written as under `None`.
    Unused,
    None,
}

impl Quoting {
    pub fn reads_quotes(self) -> bool {
        !matches!(self, Self::None)
    }

    pub fn writes_quotes(&self) -> bool {
        matches!(self, Self::Csv)
    }
}
