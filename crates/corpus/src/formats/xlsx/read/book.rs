//! A workbook's cells, one at a time. A whole sheet would take memory for every empty cell up to the farthest one.

use std::io::{self, Cursor, Read};

use bytes::Bytes;
use calamine::{Data, DataRef, Reader, SheetVisible, Sheets, XlsxError};
use regex::bytes::Regex;
use zip::ZipArchive;

use crate::io::error::Result;
use crate::io::limits::{self, Growth, MOST_COLUMNS};
use crate::io::spool::Spool;

const MOST_ROWS: u32 = 1 << 20;
/// In an OpenDocument workbook, which is held whole. Empty cells count.
const MOST_HELD_CELLS: usize = 20_000_000;

/// A row and a column, from 0, and what is there.
pub type Placed = ((u32, u32), Data);

pub struct Book {
    sheets: Sheets<Cursor<Bytes>>,
    /// The size of its file.
    pub stored: usize,
}

fn unreadable(cause: impl std::fmt::Display) -> String {
    format!("it is not a readable workbook: {cause}")
}

impl Book {
    pub fn open(file: &Spool) -> Result<Self> {
        let bytes = Bytes::from(file.head(usize::MAX)?);
        check_size(&bytes, file.origin())?;
        let sheets = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
        Ok(Self { sheets, stored: file.origin() })
    }

    pub fn is_xlsx(&self) -> bool {
        matches!(self.sheets, Sheets::Xlsx(_))
    }

    pub fn names(&self) -> Vec<String> {
        self.sheets.sheet_names()
    }

    /// The one that is named, or else those that are visible.
    pub fn sheets(&self, named: Option<&str>) -> Vec<String> {
        let all = self.sheets.sheets_metadata().iter();
        let chosen = all.filter(|each| named.map_or(each.visible == SheetVisible::Visible, |name| each.name == name));
        chosen.map(|each| each.name.clone()).collect()
    }

    /// Those that are not empty, row by row.
    pub fn cells<'a>(&'a mut self, sheet: &str) -> Result<impl Iterator<Item = Result<Placed, String>> + use<'a>> {
        let placed = |cell: calamine::Cell<DataRef>| (cell.get_position(), cell.get_value().clone().into());
        let cells: Box<dyn Iterator<Item = Result<Placed, String>>> = match &mut self.sheets {
            Sheets::Xlsx(book) => match book.worksheet_cells_reader(sheet) {
                Err(XlsxError::NotAWorksheet(_)) => Box::new(std::iter::empty()),
                reader => {
                    let mut reader = reader.map_err(unreadable)?;
                    let cells = std::iter::from_fn(move || reader.next_cell().transpose());
                    Box::new(cells.map(move |cell| cell.map(placed).map_err(unreadable)))
                }
            },
            Sheets::Xlsb(book) => {
                let mut reader = book.worksheet_cells_reader(sheet).map_err(unreadable)?;
                let cells = std::iter::from_fn(move || reader.next_cell().transpose());
                Box::new(cells.map(move |cell| cell.map(placed).map_err(unreadable)))
            }
            book => {
                let range = book.worksheet_range(sheet).map_err(unreadable)?;
                let (top, left) = range.start().unwrap_or_default();
                let placed = |(row, column, data): (usize, usize, &Data)| {
                    Ok(((top + row as u32, left + column as u32), data.clone()))
                };
                Box::new(Vec::from_iter(range.used_cells().map(placed)).into_iter())
            }
        };
        let mut last_row = 0;
        Ok(cells.filter(|cell| !matches!(cell, Ok((_, Data::Empty)))).map(move |cell| match cell? {
            ((_, column), _) if column as usize >= MOST_COLUMNS => Err(limits::too_wide()),
            ((row, _), _) if row >= MOST_ROWS || row < std::mem::replace(&mut last_row, row) => {
                Err(unreadable(format!("row {} is out of place", u64::from(row) + 1)))
            }
            cell => Ok(cell),
        }))
    }
}

/// What is no zip archive is left to the workbook's reader.
fn check_size(bytes: &[u8], stored: usize) -> Result<(), String> {
    let Ok(mut archive) = ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    let mut growth = Growth::of(stored);
    for index in 0..archive.len() {
        let Ok(part) = archive.by_index(index) else { continue };
        let size = part.size();
        growth.add(usize::try_from(size).unwrap_or(usize::MAX))?;
        if io::copy(&mut part.take(size + 1), &mut io::sink()).map_err(unreadable)? > size {
            return Err(unreadable("a part is longer than it says"));
        }
    }
    let mut content = Vec::new();
    if let Ok(mut part) = archive.by_name("content.xml") {
        part.read_to_end(&mut content).map_err(unreadable)?;
    }
    if open_document_cells(&content)? > MOST_HELD_CELLS {
        let most = MOST_HELD_CELLS / 1_000_000;
        return Err(format!("its sheets reach over more than {most} million cells; save it as xlsx"));
    }
    Ok(())
}

/// The cells of each sheet, up to its last row and its last column that have a value.
fn open_document_cells(content: &[u8]) -> Result<usize, String> {
    if content.is_empty() {
        return Ok(0);
    }
    let tags =
        Regex::new(r"<table:(table|table-row|table-cell|covered-table-cell)(\s[^>]*)?/?>").map_err(unreadable)?;
    let repeats = Regex::new(r#"-repeated\s*=\s*["']([0-9]+)"#).map_err(unreadable)?;
    let (mut earlier, mut row, mut column, mut height, mut width) = (0_usize, 0_usize, 0_usize, 0_usize, 0);
    for tag in tags.captures_iter(content) {
        let count = repeats.captures(&tag[0]).map(|count| String::from_utf8_lossy(&count[1]).parse());
        let count = count.map_or(1, |count| count.unwrap_or(usize::MAX));
        match &tag[1] {
            b"table" => (earlier, row, height, width) = (earlier.saturating_add(height.saturating_mul(width)), 0, 0, 0),
            b"table-row" => (row, column) = (row.saturating_add(count), 0),
            _ => column = column.saturating_add(count),
        }
        if memchr::memmem::find(&tag[0], b"value").is_some() {
            (height, width) = (row, width.max(column));
        }
    }
    Ok(earlier.saturating_add(height.saturating_mul(width)))
}
