//! What CSV files and spreadsheets share: a header somewhere near the top, and rows of cells below.

use std::collections::HashSet;

use mishear_base::Message;
use mishear_base::message;

use crate::io::limits::{self, MOST_COLUMNS};
use crate::row::fields::{Cell, Fields, is_blank};
use crate::row::store::Row;
use crate::schema::options::ReadOptions;
use crate::schema::roles::NAME_THE_COLUMNS;

/// How many rows from the top are searched for the header.
pub const HEADER_SEARCH: usize = 20;

/// The number of cells, without blank ones at the end.
pub fn width(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !is_blank(cell)).map_or(0, |last| last + 1)
}

/// The index of the first row that names the text column. Only titles may stand above it: rows
/// that are narrower. Otherwise a data cell that happens to say `text` would pass for a header.
pub fn find_header(rows: &[Vec<String>], options: &ReadOptions) -> Option<usize> {
    let filled = |row: &[String]| row.iter().filter(|cell| !is_blank(cell)).count();
    let index = rows.iter().position(|row| options.is_header(row))?;
    rows[..index].iter().all(|title| filled(title) < filled(&rows[index]).max(2)).then_some(index)
}

pub struct Header {
    pub columns: Vec<String>,
    header: Vec<String>,
}

impl Header {
    pub fn new(mut header: Vec<String>) -> Result<Self, Message> {
        header.truncate(width(&header));
        if header.len() > MOST_COLUMNS {
            return Err(limits::too_wide().into());
        }
        let (mut columns, mut seen) = (Vec::new(), HashSet::new());
        for (index, name) in header.iter().enumerate() {
            // What pandas would call it.
            let name = if is_blank(name) { format!("Unnamed: {index}") } else { name.clone() };
            if !seen.insert(name.clone()) {
                return Err(message!("two columns are named {name:?}; rename one, or {NAME_THE_COLUMNS}"));
            }
            columns.push(name);
        }
        Ok(Self { columns, header })
    }

    /// A row, unless it is empty or is the header again, as where files were joined.
    pub fn row(&self, line: usize, cells: Vec<Cell>, fault: Option<String>) -> Option<Row> {
        let texts: Vec<String> = cells.iter().map(Cell::text).collect();
        let width = width(&texts);
        if width == 0 || texts[..width].iter().map(|text| text.trim_start_matches('\u{FEFF}')).eq(&self.header) {
            return None;
        }
        let columns = &self.columns;
        let too_wide = (width > columns.len()).then(|| {
            format!(
                "it has {width} cells, but the header has {}; quote any cell that holds the separator",
                columns.len()
            )
        });
        let padded = cells.into_iter().chain(std::iter::repeat_with(|| Cell::new("")));
        let fields = Fields(columns.iter().cloned().zip(padded).collect());
        let row = Row { lacking: columns.len().saturating_sub(texts.len()), ..Row::new(line, &fields) };
        Some(match fault.or(too_wide) {
            Some(cause) => row.faulty(&texts.join(","), cause),
            None => row,
        })
    }
}
