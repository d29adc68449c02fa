//! A format that needs only to turn a file into rows and back. Each becomes an entry of the registry.

use std::io::{self, BufRead, BufWriter, Write};

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::message;
use tempfile::SpooledTempFile;

use crate::formats::support::format::{Content, Format};
use crate::formats::support::writer::{FileWriter, Original, Shape, edited};
use crate::io::error::ReadError;
use crate::io::limits::Growth;
use crate::io::spool::Spool;
use crate::io::stream::Stream;
use crate::row::edits::Edit;
use crate::row::fields::Fields;
use crate::row::names::Columns;
use crate::row::store::{self, RowStore};
use crate::schema::dialect::Dialect;
use crate::schema::options::ReadOptions;
use crate::schema::table::Table;

/// A row's cells, by the names of their columns.
pub type Row = serde_json::Map<String, serde_json::Value>;

/// Why a file cannot be read or written. mishear adds the file's name.
pub type FormatError = Box<dyn std::error::Error + Send + Sync>;

/// A file format of your own. Its columns get their roles by their names, as those of a CSV file do.
///
/// It sees a file's bytes, unpacked if the file is gzip or Zstandard, and decodes any text itself.
pub trait RowFormat {
    /// In lower case. A run stores it, to find the format again.
    const NAME: &'static str;
    /// What its files end in, in lower case and without the dot.
    const ENDINGS: &'static [&'static str];

    /// Whether a file that begins with these bytes, at most 1,024, is of this format whatever it is called.
    ///
    /// A format whose files are zip archives needs this, since they would be taken for workbooks.
    fn probe(_start: &[u8]) -> bool {
        false
    }

    /// A file's rows, in order. An error refuses the whole file.
    fn read(file: impl BufRead) -> Result<impl Iterator<Item = Result<Row, FormatError>>, FormatError>;

    /// Writes a noisy copy of `original`. Its `rows` have their transcripts in place, and come in order, each with its
    /// index among those that were read. One that never comes is to be left out.
    fn write(
        original: impl BufRead,
        rows: impl Iterator<Item = Result<(usize, Row), FormatError>>,
        out: impl Write,
    ) -> Result<(), FormatError>;
}

impl Format {
    pub const fn of<F: RowFormat>() -> Self {
        Self {
            probe: |file| Ok(F::probe(&file.head(1024)?)),
            content: Content::Bytes,
            patch: Some(patch::<F>),
            ..Self::new(F::NAME, F::ENDINGS, read::<F>)
        }
    }
}

fn read<F: RowFormat>(file: &Spool, _: &ReadOptions) -> Result<Table, ReadError> {
    let rows = F::read(file.reader()).map_err(|cause| format!("it is not a readable {} file: {cause}", F::NAME))?;
    let (mut columns, mut growth) = (Columns::default(), Growth::of(file.origin()));
    let rows = RowStore::collect((1..).zip(rows).map(|(number, row)| {
        let fields = Fields::of(row.map_err(|cause| format!("row {number}: {cause}"))?);
        columns.add(&fields)?;
        let row = store::Row::new(number, &fields);
        growth.add_row(row.json.len()).map(|()| row)
    }))?;
    let dialect = Dialect::Rows { format: F::NAME.into(), copy: file.sha256()? };
    Ok(Table { copy: Some(file.clone()), ..Table::new(dialect, columns.names, rows) })
}

/// The rows wait in a temporary file, so that the format can ask for them in its own time.
struct Pending {
    out: Stream,
    original: Spool,
    columns: Vec<String>,
    rows: BufWriter<SpooledTempFile>,
    write: fn(&Spool, &Spool, &mut Stream) -> Result<(), FormatError>,
}

fn patch<F: RowFormat>(out: Stream, shape: Shape, original: Original) -> Result<Box<dyn FileWriter>> {
    let write = |original: &Spool, rows: &Spool, out: &mut Stream| {
        F::write(original.reader(), rows.reader().lines().map(|line| Ok(serde_json::from_str(&line?)?)), out)
    };
    Ok(Box::new(Pending { out, original: original.copy.clone(), columns: shape.columns, rows: Spool::writer(), write }))
}

impl FileWriter for Pending {
    fn row(&mut self, index: usize, fields: &str, edits: Vec<Edit>) -> Result<()> {
        let mut row = edited(index, fields, &edits)?;
        // It may have columns from other files.
        row.0.retain(|(name, _)| self.columns.contains(name));
        writeln!(self.rows, "[{index},{}]", row.to_json()).cannot("write in", &std::env::temp_dir())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let Self { mut out, original, rows, write, .. } = *self;
        let rows = Spool::of(rows).cannot("write in", &std::env::temp_dir())?;
        write(&original, &rows, &mut out).map_err(|cause| match cause.downcast::<io::Error>() {
            Ok(cause) => Error::file("write", &out.name, *cause),
            Err(cause) => Error::Input(message!("cannot write {}: {cause}", out.name.display())),
        })?;
        out.finish()
    }
}
