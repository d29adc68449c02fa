//! Why a whole file cannot be read, before the file is named.

use std::io;
use std::path::Path;

use crate::util::error::Error;

pub type Result<T, E = ReadError> = std::result::Result<T, E>;

pub enum ReadError {
    Refused(String),
    /// A refusal because no one column can be taken for the text.
    NoTextColumn(String),
    /// Why its quotation marks can be read in two ways.
    Quotes(String),
    /// From the user's file.
    Source(io::Error),
    /// From our copy of it.
    Spool(io::Error),
}

impl ReadError {
    pub fn at(self, path: &Path) -> Error {
        match self {
            Self::Refused(cause) | Self::NoTextColumn(cause) => {
                Error::Input(format!("cannot use {}: {cause}", path.display()))
            }
            Self::Quotes(doubt) => Self::Refused(format!(
                "{doubt}; pass `ReadOptions::quoted = false` if quotation marks are part of the text, \
                 or `ReadOptions::quoted = true` if they enclose cells"
            ))
            .at(path),
            Self::Source(cause) => Error::File { action: "read", path: path.to_owned(), cause },
            Self::Spool(cause) => Error::File {
                action: "keep a copy of the corpus in",
                path: std::env::temp_dir(),
                cause: io::Error::new(cause.kind(), format!("{cause}; TMPDIR names another folder")),
            },
        }
    }
}

impl From<String> for ReadError {
    fn from(cause: String) -> Self {
        Self::Refused(cause)
    }
}

impl From<io::Error> for ReadError {
    fn from(cause: io::Error) -> Self {
        Self::Spool(cause)
    }
}
