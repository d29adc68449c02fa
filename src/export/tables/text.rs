//! Lines, CSV and JSON. CSV cells are exact by default, because programs read them.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use mishear_base::Remedy::{ExportTraditional, ExportUtf8};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_corpus::{Fields, Format, non_finite};

use super::formulas::Formulas;
use super::shape::{Shape, TableWriter};
use crate::export::stream::Stream;

pub struct Text {
    out: Stream,
    shape: Shape,
    encoding: &'static Encoding,
    /// Nothing is written before the first row, so a refused export prints nothing.
    started: bool,
    rows: u64,
}

impl Text {
    pub fn new(mut out: Stream, shape: Shape) -> Self {
        if shape.is_csv() && shape.formulas == Formulas::Refuse {
            out.hold();
        }
        let encoding = Encoding::for_label(shape.charset.name.as_bytes()).unwrap_or(UTF_8);
        Self { out, shape, encoding, started: false, rows: 0 }
    }

    fn start(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.started, true) {
            return Ok(());
        }
        // Without the mark, Excel reads UTF-8 as the system's legacy encoding.
        let for_excel = self.shape.formulas == Formulas::Escape && self.encoding == UTF_8 && self.shape.is_csv();
        if self.shape.charset.bom || for_excel {
            self.put("\u{FEFF}")?;
        }
        let opening = match self.shape.format.clone() {
            Format::Csv { above, headerless: true, .. } => above,
            Format::Csv { delimiter, above, .. } => above + &self.csv_line(self.shape.columns.clone(), delimiter)?,
            Format::Json { key: Some(key) } => format!("{{{}: [", serde_json::json!(key)),
            Format::Json { key: None } => "[".into(),
            _ => String::new(),
        };
        self.put(&opening)
    }

    fn csv_line(&self, mut cells: Vec<String>, delimiter: char) -> Result<String> {
        for (cell, column) in cells.iter_mut().zip(&self.shape.columns) {
            self.shape.formulas.apply(cell, || match self.rows {
                0 => "a column's name".into(),
                row => format!("row {row}, column {column:?}"),
            })?;
        }
        Ok(match self.shape.format {
            Format::Csv { quoting, .. } if !quoting.writes_quotes() => unquoted_line(&cells, delimiter),
            _ => csv_line(&cells, delimiter),
        })
    }

    fn put(&mut self, text: &str) -> Result<()> {
        let text = &*non_finite::restore(text);
        if let Some(order) = [UTF_16LE, UTF_16BE].iter().position(|utf16| *utf16 == self.encoding) {
            return self
                .out
                .put(text.encode_utf16().flat_map([u16::to_le_bytes, u16::to_be_bytes][order]).collect::<Vec<_>>());
        }
        match self.encoding.encode(text) {
            (bytes, _, false) => self.out.put(bytes),
            _ => Err(Error::Input(message!(
                "the input's encoding, {}, cannot hold {:?}; pass {ExportUtf8}, or try {ExportTraditional}",
                self.encoding.name(),
                String::from_iter(text.trim().chars().take(200))
            ))),
        }
    }
}

/// Writes a text that is complete, in this encoding.
pub fn write_whole(out: Stream, shape: Shape, text: &str) -> Result<()> {
    let mut file = Text::new(out, shape);
    file.start()?;
    // Line by line, so that an error can show where.
    text.split_inclusive('\n').try_for_each(|line| file.put(line))?;
    file.out.finish()
}

pub fn csv_line(cells: &[String], delimiter: char) -> String {
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter as u8).buffer_capacity(256).from_writer(Vec::new());
    // One record, written to memory, cannot fail.
    let _ = writer.write_record(cells);
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

/// Without quoting, a cell cannot hold the separator or a line break. Each becomes a space.
fn unquoted_line(cells: &[String], delimiter: char) -> String {
    let cells: Vec<_> = cells.iter().map(|cell| cell.replace([delimiter, '\r', '\n'], " ")).collect();
    cells.join(&delimiter.to_string()) + "\n"
}

impl TableWriter for Text {
    fn row(&mut self, row: &Fields) -> Result<()> {
        let separator = if self.started { "," } else { "" };
        self.start()?;
        self.rows += 1;
        let line = match self.shape.format {
            // Kaldi's `text`, whose last cell may have spaces.
            _ if self.shape.format.is_kaldi() => {
                format!("{} {}\n", row.text("id"), row.text("text").replace(['\r', '\n'], " "))
            }
            Format::Csv { delimiter, .. } => {
                self.csv_line(self.shape.columns.iter().map(|column| row.text(column)).collect(), delimiter)?
            }
            Format::Json { .. } => format!("{separator}\n{}", row.to_json()),
            Format::Txt => row.text("text").replace(['\r', '\n'], " ") + "\n",
            Format::Trn => format!("{} ({})\n", row.text("text").replace(['\r', '\n'], " "), row.text("id")),
            _ => row.to_json() + "\n",
        };
        self.put(&line)
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.start()?;
        if let Format::Json { key } = &self.shape.format {
            let closing = if key.is_some() { "\n]}\n" } else { "\n]\n" };
            self.put(closing)?;
        }
        self.out.finish()
    }
}
