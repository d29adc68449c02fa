//! Writes a text file that has an opening, a line for each row, and a closing.

use mishear_base::error::Result;

use crate::formats::support::writer::TableWriter;
use crate::io::encoding::Charset;
use crate::io::stream::Stream;
use crate::io::text_out::TextOut;
use crate::row::fields::Fields;
use crate::row::non_finite;

pub struct Lines<F> {
    out: TextOut,
    /// It waits for the first row, so that a refused export prints nothing.
    opening: Option<String>,
    closing: &'static str,
    line: F,
    rows: u64,
}

impl<F: Fn(u64, &Fields) -> Result<String> + Send + 'static> Lines<F> {
    /// `line` is given each row, after its number from 1.
    pub fn new(out: Stream, charset: &Charset, line: F) -> Box<Self> {
        Box::new(Self { out: TextOut::new(out, charset), opening: None, closing: "", line, rows: 0 })
    }

    pub fn between(mut self: Box<Self>, opening: String, closing: &'static str) -> Box<Self> {
        (self.opening, self.closing) = (Some(opening), closing);
        self
    }

    fn put(&mut self, text: &str) -> Result<()> {
        if let Some(opening) = self.opening.take() {
            self.put(&opening)?;
        }
        self.out.put(&non_finite::restore(text))
    }
}

impl<F: Fn(u64, &Fields) -> Result<String> + Send + 'static> TableWriter for Lines<F> {
    fn row(&mut self, row: &Fields) -> Result<()> {
        self.rows += 1;
        self.put(&(self.line)(self.rows, row)?)
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.put(self.closing)?;
        self.out.finish()
    }
}

/// A row's text, for a format that has no way to write a line break.
pub fn text_on_one_line(row: &Fields) -> String {
    row.text("text").replace(['\r', '\n'], " ")
}
