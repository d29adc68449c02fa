//! Chooses a file's writer, by how the file was written.

use std::collections::HashMap;
use std::io;

use mishear_base::Remedy::{ExportLostSpans, ExportReplace};
use mishear_base::error::{Error, FileContext, Result};
use mishear_base::message;

use crate::formats::registry;
use crate::formats::support::flat::Flat;
use crate::formats::support::format::Format;
use crate::formats::support::writer::{CopyOptions, FileWriter, Original, Shape, TableWriter};
use crate::io::encoding::Charset;
use crate::io::spool::Spool;
use crate::io::stream::Stream;
use crate::row::edits::Edit;
use crate::schema::dialect::Dialect;
use crate::schema::layout::{FileLayout, Layout};
use crate::spans::LOST_SPANS;

impl Shape {
    /// Starts a new table.
    pub fn open(self, out: Stream) -> Result<Box<dyn TableWriter>> {
        format_of(&self.format)?.and_then(|format| format.write).ok_or_else(no_copy)?(out, self)
    }
}

/// Starts a noisy copy of one of a corpus's files. `copies` are those that its run has stored whole, by their hashes.
pub fn write_back(
    mut out: Stream,
    file: &FileLayout,
    layout: &Layout,
    copies: &HashMap<String, Spool>,
    CopyOptions { utf8, formulas, marks }: CopyOptions,
) -> Result<Box<dyn FileWriter>> {
    let format = format_of(&file.format)?;
    if marks && file.columns.iter().any(|column| column == LOST_SPANS) {
        return Err(Error::Input(message!(
            "the corpus has a column {LOST_SPANS:?}, which {ExportLostSpans} would overwrite"
        )));
    } else if marks && format.is_some_and(|format| !format.is_extensible) {
        return Err(Error::Input(message!("the corpus's format has no room for the marks of {ExportLostSpans}")));
    }
    let shape = Shape {
        format: file.format.clone(),
        charset: if utf8 { Charset::default() } else { file.charset.clone() },
        columns: file.columns.iter().cloned().chain(marks.then(|| LOST_SPANS.into())).collect(),
        formulas,
    };
    match (format, file.copy().map(|sha256| copies.get(sha256))) {
        (Some(Format { write: Some(write), .. }), None) => Ok(Box::new(Flat::new(out, shape, write)?)),
        (Some(Format { patch: Some(patch), .. }), Some(Some(copy))) => {
            patch(out, shape, Original { copy, file, layout, marks })
        }
        (None, Some(Some(copy))) => {
            io::copy(&mut copy.reader(), &mut out).cannot("write", &out.name.clone())?;
            Ok(Box::new(Copied(out)))
        }
        _ => Err(no_copy()),
    }
}

/// What a noisy copy of this file may end in.
pub fn copy_endings(file: &FileLayout) -> Result<&'static [&'static str]> {
    let of_format = |format: Format| format.copy_endings.map_or(format.endings, |of_file| of_file(file));
    Ok(format_of(&file.format)?.map_or(&[], of_format))
}

/// `None` for a companion.
fn format_of(dialect: &Dialect) -> Result<Option<Format>> {
    let unknown = |name| {
        Error::Input(message!(
            "the corpus is in the format {name:?}, which this program has not registered; \
             export it from one that has, or without {ExportReplace}"
        ))
    };
    dialect.format_name().map(|name| registry::find(name).ok_or_else(|| unknown(name))).transpose()
}

fn no_copy() -> Error {
    Error::Database("the run has no copy of its corpus".into())
}

/// A file that has no rows.
struct Copied(Stream);

impl FileWriter for Copied {
    fn row(&mut self, _: usize, _: &str, _: Vec<Edit>) -> Result<()> {
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.0.finish()
    }
}
