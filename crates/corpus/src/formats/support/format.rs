//! An entry of the registry: how a format is known, read and written.

use std::io;

use mishear_base::error::Result;

use crate::formats::support::writer::{FileWriter, Original, Shape, TableWriter};
use crate::io::error::ReadError;
use crate::io::spool::Spool;
use crate::io::stream::Stream;
use crate::schema::layout::FileLayout;
use crate::schema::options::ReadOptions;
use crate::schema::table::Table;

pub type Read = fn(&Spool, &ReadOptions) -> Result<Table, ReadError>;
pub type Write = fn(Stream, Shape) -> Result<Box<dyn TableWriter>>;
pub type Patch = fn(Stream, Shape, Original) -> Result<Box<dyn FileWriter>>;

#[derive(Clone, Copy)]
pub struct Format {
    pub name: &'static str,
    /// Those of the files that are read in a folder.
    pub endings: &'static [&'static str],
    /// More endings, for a file that is named by itself.
    pub aliases: &'static [&'static str],
    /// Whether the content shows a file to be of this format, whatever it is called.
    pub probe: fn(&Spool) -> io::Result<bool>,
    pub content: Content,
    /// Whether a file may lack a header, so that the caller names its columns.
    pub takes_columns: bool,
    pub read: Read,
    /// Writes a file from its rows alone.
    pub write: Option<Write>,
    /// Writes a file by editing the run's copy of it. It is used wherever the run has one.
    pub patch: Option<Patch>,
    /// What a noisy copy of a file may end in, where that is not just `endings`.
    pub copy_endings: Option<fn(&FileLayout) -> &'static [&'static str]>,
    /// Whether a row has room for another cell.
    pub is_extensible: bool,
}

/// What `read` is given, once a file is unpacked.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Bytes,
    /// UTF-8, with about one line to a row.
    Lines,
    /// UTF-8, with any number of lines to a row.
    Text,
}

impl Format {
    /// A format of lines, for an entry to start from.
    pub const fn new(name: &'static str, endings: &'static [&'static str], read: Read) -> Self {
        Self {
            name,
            endings,
            aliases: &[],
            probe: |_| Ok(false),
            content: Content::Lines,
            takes_columns: false,
            read,
            write: None,
            patch: None,
            copy_endings: None,
            is_extensible: true,
        }
    }

    /// Its name and all its endings.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        [self.name].into_iter().chain(self.endings.iter().chain(self.aliases).copied())
    }
}

/// Why a format cannot be used in a build that leaves it out.
#[cfg(not(all(feature = "parquet", feature = "xlsx")))]
pub fn left_out(what: &str, feature: &str) -> String {
    format!("this build cannot read or write {what}; build mishear with its feature \"{feature}\", or use JSON Lines")
}
