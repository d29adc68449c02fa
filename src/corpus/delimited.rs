//! CSV and its relatives.

use std::cmp::Reverse;

use super::fields::Cell;
use super::grid::{self, Grid};
use super::quoting::{self, Quoting};
use super::records::Records;
use super::roles::Wanted;
use super::table::{Format, Table};

/// `usual` is the separator that the file's name suggests. The header decides.
pub fn read(text: &str, usual: u8, wanted: &Wanted) -> Result<Table, String> {
    // Excel's hint, which the header will repeat.
    let hint = text.strip_prefix("sep=").and_then(|rest| rest.get(1..)).filter(|rest| rest.starts_with(['\r', '\n']));
    let (whole, text) = (text, hint.unwrap_or(text));
    let delimiters = delimiters(usual);
    let (delimiter, index, header) = if wanted.columns.is_empty() {
        let (delimiter, index, header) = find_header(text, delimiters, wanted);
        (delimiter, Some(index), header)
    } else {
        (find_delimiter(text, delimiters, wanted.columns.len())?, None, wanted.columns.clone())
    };
    let (quoting, doubt) = match wanted.quoted {
        Some(true) => (Quoting::Csv, None),
        Some(false) => (Quoting::None, None),
        None => Quoting::detect(text, delimiter, index, grid::width(&header))?,
    };

    // Typed by hand, with a space after each separator.
    let spaced = header.len() > 1 && header[1..].iter().all(|name| name.starts_with(' '));
    let unspace = |cell: &str| cell.strip_prefix(' ').filter(|_| spaced).unwrap_or(cell).to_owned();
    let mut grid = Grid::new(header.iter().map(|name| unspace(name)).collect())?;
    let mut above = String::new();
    for (number, record) in Records::new(text, delimiter, quoting.reads_quotes()).enumerate() {
        let record = record?;
        let fault = quoting::fault_of(&record)?;
        if number == index.unwrap_or(0) {
            above = whole.get(..whole.len() - text.len() + record.start).unwrap_or_default().to_owned();
        }
        if Some(number) > index {
            grid.add(record.line, record.cells.iter().map(unspace).map(Cell::new).collect(), fault);
        }
    }
    let format = Format::Csv { delimiter: delimiter.into(), above, quoting, headerless: index.is_none() };
    Ok(Table { doubts: doubt.into_iter().collect(), ..grid.finish(format) })
}

pub fn has_header(text: &str, wanted: &Wanted) -> bool {
    wanted.is_header(&find_header(text, delimiters(b','), wanted).2)
}

fn delimiters(usual: u8) -> [u8; 5] {
    [usual, b',', b'\t', b';', b'|']
}

fn top(text: &str, delimiter: u8, quoted: bool) -> Vec<Vec<String>> {
    let records = Records::new(text, delimiter, quoted).map_while(Result::ok).take(grid::HEADER_SEARCH);
    records.map(|record| record.cells.iter().map(str::to_owned).collect()).collect()
}

/// The separator, and the header with its place among the records.
fn find_header(text: &str, delimiters: [u8; 5], wanted: &Wanted) -> (u8, usize, Vec<String>) {
    let top = |delimiter| top(text, delimiter, wanted.quoted != Some(false));
    let found = delimiters.into_iter().filter_map(|delimiter| {
        let rows = top(delimiter);
        let index = grid::find_header(&rows, wanted)?;
        Some((delimiter, index, rows[index].clone()))
    });
    // With no header found, the first row stands in, so that the error can list its columns.
    let first_rows =
        delimiters.into_iter().map(|delimiter| (delimiter, 0, top(delimiter).into_iter().next().unwrap_or_default()));
    let widest = |(_, index, header): &(u8, usize, Vec<String>)| (*index, Reverse(header.len()));
    found.min_by_key(widest).or_else(|| first_rows.min_by_key(widest)).unwrap_or_default()
}

/// For a file with no header: the first separator that gives at least half of its top rows `width` cells.
fn find_delimiter(text: &str, delimiters: [u8; 5], width: usize) -> Result<u8, String> {
    let fits = |delimiter, quoted| {
        let rows = top(text, delimiter, quoted);
        let has_width =
            |row: &&Vec<String>| row.iter().skip(width).all(|cell| grid::is_blank(cell)) && row.len() >= width;
        rows.iter().filter(has_width).count() * 2 >= rows.len()
    };
    // Any separator that the file lacks would give one column.
    let candidates = &delimiters[..if width == 1 { 1 } else { delimiters.len() }];
    candidates.iter().copied().find(|&delimiter| fits(delimiter, true) || fits(delimiter, false)).ok_or_else(|| {
        let first = top(text, delimiters[0], false).into_iter().next().unwrap_or_default();
        format!("--columns names {width}, but most rows have another number of cells; the first is {first:?}")
    })
}
