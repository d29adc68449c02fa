//! Why a whole file cannot be read, before the file is named.

use std::path::Path;
use std::{fmt, io};

use mishear_base::Remedy::{ReadQuotedFalse, ReadQuotedTrue};
use mishear_base::error::Error;
use mishear_base::message;
use mishear_base::{Message, Remedy};

pub type Result<T, E = ReadError> = std::result::Result<T, E>;

pub enum ReadError {
    Refused(Message),
    /// A refusal because no one column can be taken for the text.
    NoTextColumn(Message),
    /// Why its quotation marks can be read in two ways.
    Quotes(String),
    /// From the user's file.
    Unreadable(io::Error),
    /// From our copy of it.
    Spool(io::Error),
}

impl ReadError {
    pub fn at(self, path: &Path) -> Error {
        match self {
            Self::Refused(cause) | Self::NoTextColumn(cause) => {
                Error::Input(message!("cannot use {}: {cause}", path.display()))
            }
            Self::Quotes(doubt) => Self::Refused(message!(
                "{doubt}; pass {ReadQuotedFalse} if quotation marks are part of the text, \
                 or {ReadQuotedTrue} if they enclose cells"
            ))
            .at(path),
            Self::Unreadable(cause) => Error::file("read", path.to_owned(), cause),
            Self::Spool(cause) => Error::file(
                "keep a copy of the corpus in",
                std::env::temp_dir(),
                io::Error::new(cause.kind(), format!("{cause}; TMPDIR names another folder")),
            ),
        }
    }
}

impl From<Message> for ReadError {
    fn from(cause: Message) -> Self {
        Self::Refused(cause)
    }
}

impl From<String> for ReadError {
    fn from(cause: String) -> Self {
        Self::Refused(cause.into())
    }
}

impl From<io::Error> for ReadError {
    fn from(cause: io::Error) -> Self {
        Self::Spool(cause)
    }
}

/// A remedy that several messages give, with the words before and after it.
pub struct Advice(pub &'static str, pub Remedy, pub &'static str);

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.0, self.1, self.2)
    }
}
