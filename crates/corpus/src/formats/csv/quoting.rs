//! Whether a file's quotation marks enclose cells, as pandas and Excel write them, or are only text,
//! as in Common Voice and Tatoeba. Reading one kind as the other joins rows without an error.

use mishear_base::Message;
use mishear_base::Remedy::ReadQuotedFalse;
use mishear_base::message;

use crate::formats::csv::joined_rows::Codes;
use crate::formats::csv::parser::{CsvRecord, Parser};
use crate::io::error::Advice;
use crate::io::error::{ReadError, Result};
use crate::io::spool::Spool;
use crate::row::fields::is_blank;
use crate::schema::dialect::Quoting;

const OPTION: Advice = Advice("", ReadQuotedFalse, " if quotation marks are part of the text");

impl Quoting {
    /// `header` is the header's place among the records, if there is one, and `width` the number of columns.
    /// Refuses a file in which a quoted cell may have taken in rows.
    pub(crate) fn detect(text: &Spool, delimiter: u8, header: Option<usize>, width: usize) -> Result<Self> {
        let mut seen = Evidence::default();
        if text.contains(b"\"")? {
            for (number, record) in Parser::new(text, delimiter, true).enumerate() {
                let record = record?;
                if Some(number) >= header {
                    seen.add(&record, Some(number) == header, delimiter.into(), width);
                }
            }
        }
        let refuse = |line| {
            Err(ReadError::Quotes(format!("line {line}: a quoted cell takes in lines that could be rows of their own")))
        };
        // Only tabs and bars are commonly used without quoting, and a single column shows nothing by its width.
        if !b"\t|".contains(&delimiter) || width == 1 {
            if seen.quotes_everything || !seen.may_be_joined {
                return Ok(Self::Csv);
            }
            let rows = || Parser::new(text, delimiter, true).skip(header.map_or(0, |header| header + 1));
            let Some(codes) = Codes::of(rows(), width)? else { return seen.mostly_rows.map_or(Ok(Self::Csv), refuse) };
            let is_joined = |row: &CsvRecord| row.may_be_joined() && codes.show_rows_in(row, delimiter.into());
            let joined = rows().find(|row| row.as_ref().map_or(true, is_joined)).transpose()?;
            return joined.map_or(Ok(Self::Csv), |row| refuse(row.line));
        }
        let may_be_bare = !seen.quoted && !seen.ragged;
        match seen.joins_rows.or(seen.may_join_rows) {
            // Every line is a whole row, and nothing is quoted as a CSV writer would.
            Some(_) if may_be_bare => Ok(Self::None),
            Some(line) => refuse(line),
            None if may_be_bare && seen.bare => Ok(if seen.opens_cell { Self::None } else { Self::Unused }),
            None => seen.resembles_rows.filter(|_| !seen.quotes_everything).map_or(Ok(Self::Csv), refuse),
        }
    }
}

/// What the records show when they are read with quoting.
#[derive(Default)]
struct Evidence {
    /// A mark stands where no CSV writer would leave it.
    bare: bool,
    /// A cell is quoted as only a CSV writer would: in the header, or with a doubled mark inside.
    quoted: bool,
    /// Its writer quotes even the header's first cell.
    quotes_everything: bool,
    opens_cell: bool,
    /// Without quoting, a line that has a mark would not have the table's width.
    ragged: bool,
    /// A record [may be joined](CsvRecord::may_be_joined).
    may_be_joined: bool,
    /// The first such, most of whose lines are as wide as the table.
    mostly_rows: Option<usize>,
    /// The first record whose several lines are each as wide as the table.
    joins_rows: Option<usize>,
    /// The first other with separators and line breaks in a cell, whose lines are alike or whose width is wrong.
    may_join_rows: Option<usize>,
    /// The first such that has neither sign of being rows.
    resembles_rows: Option<usize>,
}

impl Evidence {
    fn add(&mut self, record: &CsvRecord, is_header: bool, delimiter: char, width: usize) {
        if !record.raw.contains('"') {
            return;
        }
        let lines = || record.lines();
        let cells = || lines().flat_map(|line| line.split(delimiter));
        let widths: Vec<_> = lines().map(|line| line.split(delimiter).count()).collect();
        let fits =
            |line: &&str| line.split(delimiter).count() >= width && line.split(delimiter).skip(width).all(is_blank);
        let (count, fitting) = (widths.len(), lines().filter(fits).count());
        // Rows that all leave off the same last cells.
        let is_even = count > 2 && widths.iter().all(|&each| each == widths[0]);
        let opens_cell = cells().any(|cell| cell.starts_with('"'));
        let holds_delimiter = record.cells.iter().any(|cell| cell.contains(delimiter));
        self.opens_cell |= opens_cell;
        self.quotes_everything |= is_header && count == 1 && record.raw.starts_with('"');
        self.may_be_joined |= record.may_be_joined();
        if record.may_be_joined() && fitting * 2 > count {
            self.mostly_rows.get_or_insert(record.line);
        }
        self.ragged |= opens_cell && fitting < count;
        if count > 1 && fitting == count && record.is_sound {
            self.joins_rows.get_or_insert(record.line);
        } else if count > 1
            && holds_delimiter
            && record.is_sound
            && (fitting > 1 || is_even || record.cells.len() != width)
        {
            self.may_join_rows.get_or_insert(record.line);
        } else if !record.is_sound || holds_delimiter && fitting == count {
            self.bare = true;
        } else if count > 1 && holds_delimiter {
            self.resembles_rows.get_or_insert(record.line);
        } else if count == 1 && !holds_delimiter {
            for (raw, cell) in cells().zip(&record.cells) {
                let is_enclosed = raw.starts_with('"');
                self.quoted |= is_enclosed && (is_header || cell.contains('"'));
                self.bare |= !is_enclosed && cell.contains('"');
            }
        }
    }
}

/// Why a record whose quotes are unsound cannot be read: alone, or as an error if it takes others with it.
pub(crate) fn fault_of(record: &CsvRecord) -> Result<Option<String>, Message> {
    if record.is_sound {
        Ok(None)
    } else if record.raw.contains(['\r', '\n']) {
        Err(message!(
            "line {}: a quoted cell is not closed, and would swallow the rows after it; close it, or pass {OPTION}",
            record.line
        ))
    } else {
        // A row's fault is stored, and shown as it is to users of the library and of the command line.
        let remedy = "or set quoting to none if quotation marks are part of the text";
        Ok(Some(format!("a quotation mark is out of place; double it inside a quoted cell, {remedy}")))
    }
}
