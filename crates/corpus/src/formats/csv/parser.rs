//! The records of a delimited file, each with its place and its own spelling.

use std::io::{self, BufReader, Read, Take};

use csv::{Reader, ReaderBuilder, StringRecord};

use crate::io::limits::LONGEST_ROW;
use crate::io::spool::Spool;
use crate::io::text::read_exactly;

pub struct CsvRecord {
    /// The line and the byte that it starts at.
    pub line: usize,
    pub start: usize,
    pub raw: String,
    pub cells: StringRecord,
    /// Whether its quotes are in order.
    pub is_sound: bool,
    pub is_too_long: bool,
}

impl CsvRecord {
    /// Those that are not blank, as they are written.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.raw.split(['\r', '\n']).filter(|line| !line.trim().is_empty())
    }

    /// Whether two stray marks could have made it of several lines. A doubled mark shows that they did not.
    pub fn may_be_joined(&self) -> bool {
        self.is_sound && self.lines().nth(1).is_some() && !self.cells.iter().any(|cell| cell.contains('"'))
    }
}

pub struct Parser {
    reader: Reader<Take<Spool>>,
    /// Follows `reader`, which does not give the bytes that it has parsed.
    text: BufReader<Spool>,
    delimiter: u8,
    quoted: bool,
    /// The line that `text` is at, and whether a CR has just ended the one before.
    line: usize,
    is_after_cr: bool,
}

impl Parser {
    /// Unless `quoted`, a quotation mark is a character like any other.
    pub fn new(text: &Spool, delimiter: u8, quoted: bool) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(delimiter).quoting(quoted);
        let reader = builder.from_reader(text.clone().take(0));
        Self { reader, text: text.reader(), delimiter, quoted, line: 1, is_after_cr: false }
    }

    fn read(&mut self) -> io::Result<Option<CsvRecord>> {
        let (from, mut cells) = (self.reader.position().byte() as usize, StringRecord::new());
        // One that is too long is cut off some way past the limit, and is the last.
        self.reader.get_mut().set_limit((LONGEST_ROW + (1 << 20)) as u64);
        if !self.reader.read_record(&mut cells)? {
            return Ok(None);
        }
        let passed = read_exactly(&mut self.text, self.reader.position().byte() as usize - from)?;
        let (breaks, span) = passed.split_at(passed.len() - passed.trim_start_matches(['\r', '\n']).len());
        self.count_lines(breaks);
        let (line, raw) = (self.line, span.trim_end_matches(['\r', '\n']));
        self.count_lines(span);
        let is_sound = !self.quoted || quotes_are_sound(raw, self.delimiter);
        Ok(Some(CsvRecord {
            line,
            start: from + breaks.len(),
            raw: raw.into(),
            cells,
            is_sound,
            is_too_long: passed.len() > LONGEST_ROW,
        }))
    }

    fn count_lines(&mut self, text: &str) {
        for &byte in text.as_bytes() {
            self.line += usize::from(byte == b'\r' || byte == b'\n' && !self.is_after_cr);
            self.is_after_cr = byte == b'\r';
        }
    }
}

impl Iterator for Parser {
    type Item = io::Result<CsvRecord>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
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
