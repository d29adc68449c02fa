//! Workbooks. A build without the feature still knows one, so that it can say what it lacks.

#[cfg(feature = "xlsx")]
mod copy;
#[cfg(not(feature = "xlsx"))]
mod left_out;
#[cfg(feature = "xlsx")]
mod read;
#[cfg(feature = "xlsx")]
mod write;

use crate::formats::support::format::{Content, Format};
#[cfg(not(feature = "xlsx"))]
use left_out::{patch, read, write};
#[cfg(feature = "xlsx")]
use {copy::patch, read::read, write::write};

pub const XLSX: Format = Format {
    aliases: &["xlsm", "xls", "ods"],
    probe: |file| Ok(file.head(4)? == b"PK\x03\x04"),
    content: Content::Bytes,
    takes_columns: true,
    write: Some(write),
    patch: Some(patch),
    copy_endings: Some(|file| if file.copy().is_some() { &["xlsx", "xlsm"] } else { &["xlsx"] }),
    ..Format::new("xlsx", &["xlsx"], read)
};
