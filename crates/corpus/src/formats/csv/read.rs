//! Finds the separator and the header of a delimited file, and reads its rows.

use std::cmp::Reverse;
use std::io;

use mishear_base::Remedy::ReadColumns;
use mishear_base::message;

use crate::formats::csv::parser::{CsvRecord, Parser};
use crate::formats::csv::quoting;
use crate::formats::support::header::{self, Header};
use crate::io::error::Result;
use crate::io::limits::{self, Growth, LONGEST_ROW, MOST_COLUMNS};
use crate::io::spool::Spool;
use crate::io::text::{first_long_line, read_exactly};
use crate::row::fields::{Cell, is_blank};
use crate::row::store::RowStore;
use crate::schema::dialect::Dialect;
use crate::schema::dialect::Quoting;
use crate::schema::options::ReadOptions;
use crate::schema::table::Table;

/// `usual` is the separator that the file's name suggests. The header decides.
pub fn read(text: &Spool, usual: u8, options: &ReadOptions) -> Result<Table> {
    if let Some(line) = first_long_line(text, LONGEST_ROW)? {
        return Err(format!("line {line}: {}", limits::too_long()).into());
    }
    // Excel's hint, which the header will repeat.
    let hint = if let [b's', b'e', b'p', b'=', _, b'\r' | b'\n'] = text.head(6)?[..] { 5 } else { 0 };
    let (whole, text) = (text, &text.after(hint));
    let delimiters = delimiters(usual);
    let (delimiter, index, header) = if options.columns.is_empty() {
        let (delimiter, index, header) = find_header(text, delimiters, options)?;
        (delimiter, Some(index), header)
    } else {
        (find_delimiter(text, delimiters, options.columns.len())?, None, options.columns.clone())
    };
    let quoting = match options.quoted {
        Some(true) => Quoting::Csv,
        Some(false) => Quoting::None,
        None => Quoting::detect(text, delimiter, index, header::width(&header))?,
    };

    // Typed by hand, with a space after each separator.
    let spaced = header.len() > 1 && header[1..].iter().all(|name| name.starts_with(' '));
    let unspace = |cell: &str| cell.strip_prefix(' ').filter(|_| spaced).unwrap_or(cell).to_owned();
    let head = Header::new(header.iter().map(|name| unspace(name)).collect())?;
    let (mut above, mut growth) = (String::new(), Growth::of(text.origin()));
    let mut row = |number, record: io::Result<CsvRecord>| -> Result<_> {
        let record = record?;
        let fault = quoting::fault_of(&record)?;
        if record.is_too_long {
            return Err(format!("line {}: {}", record.line, limits::too_long()).into());
        } else if record.cells.len() > MOST_COLUMNS {
            return Err(format!("line {}: {}", record.line, limits::too_wide()).into());
        }
        if number == index.unwrap_or(0) {
            above = read_exactly(&mut whole.reader(), hint + record.start)?;
        }
        let cells = record.cells.iter().map(unspace).map(Cell::new);
        let row = if Some(number) > index { head.row(record.line, cells.collect(), fault) } else { None };
        growth.add_row(row.as_ref().map_or(0, |row| row.json.len()))?;
        Ok(row)
    };
    let records = Parser::new(text, delimiter, quoting.reads_quotes()).enumerate();
    let rows = RowStore::collect(records.filter_map(|(number, record)| row(number, record).transpose()))?;
    let unnamed = (0..head.columns.len()).filter(|&place| is_blank(&header[place])).collect();
    let format = Dialect::Csv { delimiter: delimiter.into(), above, quoting, headerless: index.is_none(), unnamed };
    Ok(Table::new(format, head.columns, rows))
}

pub fn has_header(text: &Spool, options: &ReadOptions) -> io::Result<bool> {
    Ok(options.is_header(&find_header(text, delimiters(b','), options)?.2))
}

fn delimiters(usual: u8) -> [u8; 5] {
    [usual, b',', b'\t', b';', b'|']
}

fn top(text: &Spool, delimiter: u8, quoted: bool) -> io::Result<Vec<Vec<String>>> {
    let records = Parser::new(text, delimiter, quoted).take(header::HEADER_SEARCH);
    records.map(|record| Ok(record?.cells.iter().take(MOST_COLUMNS + 1).map(str::to_owned).collect())).collect()
}

/// The separator, and the header with its place among the records.
fn find_header(text: &Spool, delimiters: [u8; 5], options: &ReadOptions) -> io::Result<(u8, usize, Vec<String>)> {
    let mut candidates = Vec::new();
    for delimiter in delimiters {
        let rows = top(text, delimiter, options.quoted != Some(false))?;
        // With no header found, the first row stands in, so that the error can list its columns.
        let index = header::find_header(&rows, options);
        candidates.push((delimiter, index, rows.into_iter().nth(index.unwrap_or(0)).unwrap_or_default()));
    }
    let best = candidates.into_iter().min_by_key(|(_, index, header)| (index.is_none(), *index, Reverse(header.len())));
    let (delimiter, index, header) = best.unwrap_or_default();
    Ok((delimiter, index.unwrap_or(0), header))
}

/// For a file with no header: the first separator that gives at least half of its top rows `width` cells.
fn find_delimiter(text: &Spool, delimiters: [u8; 5], width: usize) -> Result<u8> {
    let has_width = |row: &&Vec<String>| row.iter().skip(width).all(|cell| is_blank(cell)) && row.len() >= width;
    let fits = |rows: Vec<Vec<String>>| rows.iter().filter(has_width).count() * 2 >= rows.len();
    // Any separator that the file lacks would give one column.
    for &delimiter in &delimiters[..if width == 1 { 1 } else { delimiters.len() }] {
        if fits(top(text, delimiter, true)?) || fits(top(text, delimiter, false)?) {
            return Ok(delimiter);
        }
    }
    let first = top(text, delimiters[0], false)?.into_iter().next().unwrap_or_default();
    Err(message!("{ReadColumns} names {width}, but most rows have another number of cells; the first is {first:?}")
        .into())
}
