//! Which sheet of a workbook holds the corpus, and its rows.

mod book;
mod values;

use std::collections::BTreeSet;

use calamine::Data;
use mishear_base::Remedy::ReadSheet;
use mishear_base::message;

use crate::formats::support::header::{self, Header};
use crate::io::error::{ReadError, Result};
use crate::io::limits::{self, Growth};
use crate::io::spool::Spool;
use crate::row::fields::Cell;
use crate::row::store::{Row, RowStore};
use crate::schema::dialect::Dialect;
use crate::schema::layout::FileLayout;
use crate::schema::options::ReadOptions;
use crate::schema::table::Table;
use book::Book;
use values::{cell, is_date, looks_like_a_date};

/// A sheet's first rows. The table's corner is at its first row and its first column that are not empty.
#[derive(Default)]
struct Top {
    sheet: String,
    first_row: u32,
    first_column: u32,
    rows: Vec<Vec<String>>,
}

pub fn read(bytes: &Spool, options: &ReadOptions) -> Result<Table> {
    let (mut book, sheet) = (Book::open(bytes)?, options.sheet.as_deref());
    let mut sheets = Vec::new();
    for name in book.sheets(sheet) {
        let top = Top::of(&mut book, name)?;
        let header = if options.columns.is_empty() {
            header::find_header(&top.rows, options)
        } else {
            top.rows.first().map(|_| 0)
        };
        // Only those that may be read are kept.
        if header.is_some() || sheets.is_empty() {
            sheets.push((header, top));
        }
    }
    let (all, with_header) = (book.names(), Vec::from_iter(sheets.iter().filter(|(header, _)| header.is_some())));
    let table = match with_header.first().copied().or(sheets.first()) {
        _ if with_header.len() > 1 => {
            Err(message!("several of its sheets {all:?} hold a corpus; name one with {ReadSheet}").into())
        }
        // With no header found, the first row stands in, so that the error can list its columns.
        Some((header, top)) => top.table(&mut book, header.unwrap_or(0), &options.columns),
        None => Err(format!("it has no sheet {:?}, only {all:?}", sheet.unwrap_or("that is visible")).into()),
    }?;
    let copy = book.is_xlsx().then(|| bytes.clone());
    Ok(Table { workbook: copy.as_ref().map(Spool::sha256).transpose()?, copy, ..table })
}

/// Where a corpus's cells are in its sheet. Rows and columns count from 0.
pub struct Places {
    pub sheet: String,
    pub header: Option<u32>,
    pub rows: Vec<u32>,
    /// The others follow it, in the order of the file's columns.
    pub first_column: u32,
}

impl Places {
    /// `copy` is the run's copy of the workbook.
    pub fn of(copy: &Spool, file: &FileLayout) -> Result<Self, String> {
        let Dialect::Xlsx { sheet, above, headerless, .. } = &file.format else {
            return Err("it is no workbook".into());
        };
        let read = || -> Result<Self> {
            let mut book = Book::open(copy)?;
            let top = Top::of(&mut book, sheet.clone())?;
            let named = if *headerless { &file.columns[..] } else { &[] };
            let rows = top.table(&mut book, above.len().saturating_sub(top.first_row as usize), named)?.rows;
            Ok(Self {
                sheet: sheet.clone(),
                header: (!headerless).then_some(above.len() as u32),
                rows: (0..rows.len()).map(|row| rows.line(row) as u32 - 1).collect(),
                first_column: top.first_column,
            })
        };
        read().map_err(|cause| cause.at(&file.path()).to_string())
    }
}

impl Top {
    fn of(book: &mut Book, sheet: String) -> Result<Self> {
        let (mut cells, mut first_row, mut first_column) = (Vec::new(), None, u32::MAX);
        let mut growth = Growth::of(book.stored);
        for next in book.cells(&sheet)? {
            let ((row, column), data) = next?;
            first_column = first_column.min(column);
            let below = row.saturating_sub(*first_row.get_or_insert(row)) as usize;
            if below < header::HEADER_SEARCH {
                let text = cell(&data).text();
                growth.add(text.len())?;
                cells.push((below, column, text));
            } else if first_column == 0 {
                break;
            }
        }
        let mut rows = vec![Vec::new(); cells.iter().map(|(below, ..)| below + 1).max().unwrap_or(0)];
        for (below, column, text) in cells {
            put(&mut rows[below], (column - first_column) as usize, text, String::new);
        }
        Ok(Self { sheet, first_row: first_row.unwrap_or(0), first_column, rows })
    }

    /// `header` is an index among the top rows. `named` are the columns of a sheet that has no header.
    fn table(&self, book: &mut Book, header: usize, named: &[String]) -> Result<Table> {
        let headerless = !named.is_empty();
        let head =
            Header::new(if headerless { named.to_vec() } else { self.rows.get(header).cloned().unwrap_or_default() })?;
        let start = self.first_row + if headerless { 0 } else { header as u32 + 1 };
        let (mut dates, mut texts, mut width, mut growth) =
            (BTreeSet::new(), BTreeSet::new(), 0, Growth::of(book.stored));
        let mut cells = book.cells(&self.sheet)?.peekable();
        let mut next_row = || -> Result<Option<Option<Row>>> {
            let Some(((row, column), data)) = cells.next().transpose()? else { return Ok(None) };
            let (mut next, mut own, mut length) = (Some((column, data)), Vec::new(), 0);
            while let Some((column, data)) = next {
                let column = column.saturating_sub(self.first_column) as usize;
                width = width.max(column + 1);
                dates.extend((row >= start && is_date(&data)).then_some(column));
                texts.extend((row >= start && looks_like_a_date(&data)).then_some(column));
                length += if let Data::String(text) = &data { text.len() } else { 0 };
                if length > limits::LONGEST_ROW {
                    return Err(format!("row {}: {}", row + 1, limits::too_long()).into());
                }
                put(&mut own, column, cell(&data), || Cell::new(()));
                let same_row = cells.next_if(|next| next.as_ref().is_ok_and(|((other, _), _)| *other == row));
                next = same_row.transpose()?.map(|((_, column), data)| (column, data));
            }
            own.resize_with(own.len().max(head.columns.len()), || Cell::new(()));
            let (count, row) = (own.len(), head.row(row as usize + 1, own, None).filter(|_| row >= start));
            growth.add_row(8 * count + row.as_ref().map_or(0, |row| row.json.len()))?;
            Ok(Some(row))
        };
        let rows = std::iter::from_fn(|| next_row().transpose()).filter_map(Result::<_, ReadError>::transpose);
        let rows = RowStore::collect(rows)?;
        let title =
            |row: &Vec<String>| row.iter().cloned().chain(std::iter::repeat(String::new())).take(width).collect();
        let empty = std::iter::repeat_n(Vec::new(), self.first_row as usize);
        let format = Dialect::Xlsx {
            sheet: self.sheet.clone(),
            above: empty.chain(self.rows.iter().take(header).map(title)).collect(),
            dates: dates.difference(&texts).filter_map(|&column| head.columns.get(column).cloned()).collect(),
            headerless,
        };
        Ok(Table::new(format, head.columns, rows))
    }
}

fn put<T>(row: &mut Vec<T>, column: usize, value: T, blank: fn() -> T) {
    row.resize_with(row.len().max(column + 1), blank);
    row[column] = value;
}
