//! The records of a delimited file, each with its place and its own spelling.

use csv::{Reader, ReaderBuilder, StringRecord};

pub struct Record<'a> {
    /// The line and the byte that it starts at.
    pub line: usize,
    pub start: usize,
    pub raw: &'a str,
    pub cells: StringRecord,
    /// Whether its quotes are in order.
    pub is_sound: bool,
}

pub struct Records<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
    delimiter: u8,
    quoted: bool,
    /// The line and the byte that the last record started at.
    last: (usize, usize),
}

impl<'a> Records<'a> {
    /// Unless `quoted`, a quotation mark is a character like any other.
    pub fn new(text: &'a str, delimiter: u8, quoted: bool) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(delimiter).quoting(quoted);
        Self { text, reader: builder.from_reader(text.as_bytes()), delimiter, quoted, last: (1, 0) }
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = Result<Record<'a>, String>;

    fn next(&mut self) -> Option<Self::Item> {
        let (from, mut cells) = (self.reader.position().byte() as usize, StringRecord::new());
        match self.reader.read_record(&mut cells) {
            Ok(true) => {}
            Ok(false) => return None,
            Err(cause) => return Some(Err(cause.to_string())),
        }
        let end = self.reader.position().byte() as usize;
        let span = self.text.get(from..end).unwrap_or_default().trim_start_matches(['\r', '\n']);
        let (raw, start) = (span.trim_end_matches(['\r', '\n']), end - span.len());
        let passed = self.text.get(self.last.1..start).unwrap_or_default();
        let line = self.last.0 + passed.matches(['\r', '\n']).count() - passed.matches("\r\n").count();
        self.last = (line, start);
        Some(Ok(Record { line, start, raw, cells, is_sound: !self.quoted || quotes_are_sound(raw, self.delimiter) }))
    }
}

/// Whether each cell that opens with a quote closes with one. The `csv` crate forgives those that
/// do not, and drops quotes or joins rows without a word.
fn quotes_are_sound(record: &str, delimiter: u8) -> bool {
    #[derive(Clone, Copy, PartialEq)]
    enum At {
        Start,
        Plain,
        Quoted,
        Closed,
    }
    let end = record.bytes().try_fold(At::Start, |at, byte| match (at, byte) {
        (At::Quoted, b'"') => Some(At::Closed),
        (At::Quoted, _) | (At::Start | At::Closed, b'"') => Some(At::Quoted),
        _ if byte == delimiter => Some(At::Start),
        (At::Closed, b' ') => Some(At::Closed),
        (At::Closed, _) => None,
        _ => Some(At::Plain),
    });
    end.is_some_and(|at| at != At::Quoted)
}
