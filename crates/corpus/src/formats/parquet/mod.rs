//! Parquet files. A build without the feature still knows one, so that it can say what it lacks.

#[cfg(feature = "parquet")]
mod categories;
#[cfg(feature = "parquet")]
mod copy;
#[cfg(feature = "parquet")]
mod file;
#[cfg(feature = "parquet")]
mod int96;
#[cfg(feature = "parquet")]
mod json;
#[cfg(not(feature = "parquet"))]
mod left_out;
#[cfg(feature = "parquet")]
mod read;
#[cfg(feature = "parquet")]
mod write;

use crate::formats::support::format::{Content, Format};
#[cfg(not(feature = "parquet"))]
pub use left_out::{patch, read, write_typed};
#[cfg(feature = "parquet")]
pub use {copy::patch, read::read, write::write_typed};

const MAGIC: &[u8] = b"PAR1";

pub const PARQUET: Format = Format {
    probe: |file| Ok(file.head(4)? == MAGIC && file.after(file.len() - 4).head(4)? == MAGIC),
    content: Content::Bytes,
    patch: Some(patch),
    copy_endings: Some(|_| &["parquet", "pq", "parq"]),
    ..Format::new("parquet", &["parquet"], read)
};
