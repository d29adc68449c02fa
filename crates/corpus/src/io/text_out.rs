//! Writes text in the encoding that its file had.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use mishear_base::Remedy::{ExportTraditional, ExportUtf8};
use mishear_base::error::{Error, Result};
use mishear_base::message;

use crate::io::encoding::Charset;
use crate::io::stream::Stream;

pub struct TextOut {
    out: Stream,
    encoding: &'static Encoding,
    owes_bom: bool,
}

impl TextOut {
    pub fn new(out: Stream, charset: &Charset) -> Self {
        Self { out, encoding: Encoding::for_label(charset.name.as_bytes()).unwrap_or(UTF_8), owes_bom: charset.bom }
    }

    pub fn put(&mut self, text: &str) -> Result<()> {
        if std::mem::take(&mut self.owes_bom) {
            self.put("\u{FEFF}")?;
        }
        if let Some(order) = [UTF_16LE, UTF_16BE].iter().position(|utf16| *utf16 == self.encoding) {
            let units = text.encode_utf16();
            return self.out.put(Vec::from_iter(units.flat_map([u16::to_le_bytes, u16::to_be_bytes][order])));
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

    pub fn finish(self) -> Result<()> {
        self.out.finish()
    }
}
