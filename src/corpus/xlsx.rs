//! Workbooks. Numbers and booleans keep their types, and dates become ISO 8601 strings.

use std::collections::BTreeSet;
use std::io::Cursor;

use calamine::{Data, Range, Reader, SheetVisible};

use super::error::{ReadError, Result};
use super::fields::Cell;
use super::grid::{self, Grid};
use super::options::ReadOptions;
use super::rows::Rows;
use super::table::{Format, Table};

pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Table> {
    let sheet = options.sheet.as_deref();
    let unreadable = |cause: calamine::Error| format!("it is not a readable workbook: {cause}");
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let all = book.sheet_names();
    let chosen = book
        .sheets_metadata()
        .iter()
        .filter(|each| sheet.map_or(each.visible == SheetVisible::Visible, |name| each.name == name));
    let mut sheets = Vec::new();
    for name in chosen.map(|each| each.name.clone()).collect::<Vec<_>>() {
        let cells = book.worksheet_range(&name).map_err(unreadable)?;
        let top: Vec<Vec<String>> = cells
            .rows()
            .take(grid::HEADER_SEARCH)
            .map(|row| row.iter().map(|data| cell(data).text()).collect())
            .collect();
        let header = if options.columns.is_empty() { grid::find_header(&top, options) } else { top.first().map(|_| 0) };
        sheets.push((header, name, top, cells));
    }
    let with_header: Vec<_> = sheets.iter().filter(|sheet| sheet.0.is_some()).collect();
    match with_header.first().copied().or(sheets.first()) {
        _ if with_header.len() > 1 => {
            Err(format!("several of its sheets {all:?} hold a corpus; name one with `ReadOptions::sheet`").into())
        }
        // With no header found, the first row stands in, so that the error can list its columns.
        Some((header, name, top, cells)) => table(name, top, header.unwrap_or(0), cells, &options.columns),
        None => Err(format!("it has no sheet {:?}, only {all:?}", sheet.unwrap_or("that is visible")).into()),
    }
}

/// `named` are the columns of a sheet that has no header.
fn table(sheet: &str, top: &[Vec<String>], header: usize, cells: &Range<Data>, named: &[String]) -> Result<Table> {
    let headerless = !named.is_empty();
    let grid = Grid::new(if headerless { named.to_vec() } else { top.get(header).cloned().unwrap_or_default() })?;
    let first_row = cells.start().map_or(0, |(row, _)| row as usize);
    let mut dates = BTreeSet::new();
    let rows = cells.rows().enumerate().skip(if headerless { 0 } else { header + 1 }).filter_map(|(index, row)| {
        dates.extend(
            row.iter()
                .enumerate()
                .filter(|(_, data)| matches!(data, Data::DateTime(time) if time.is_datetime()))
                .map(|(column, _)| column),
        );
        grid.row(first_row + index + 1, row.iter().map(cell).collect(), None)
    });
    let rows = Rows::collect(rows.map(Ok::<_, ReadError>))?;
    let format = Format::Xlsx {
        sheet: sheet.into(),
        above: std::iter::repeat_n(Vec::new(), first_row).chain(top[..header].iter().cloned()).collect(),
        dates: dates.into_iter().filter_map(|column| grid.columns.get(column).cloned()).collect(),
        headerless,
    };
    Ok(Table::new(format, grid.columns, rows))
}

fn cell(data: &Data) -> Cell {
    match data {
        Data::Empty => Cell::new(()),
        Data::Bool(value) => Cell::new(value),
        Data::Int(value) => Cell::new(value),
        // A workbook stores the id 7 as 7.0.
        Data::Float(value) if value.fract() == 0.0 && value.abs() < 1e15 => Cell::new(*value as i64),
        Data::Float(value) => Cell::new(value),
        Data::DateTime(time) if time.is_duration() => Cell::new(time.as_f64()),
        Data::DateTime(time) => Cell::new(match time.to_ymd_hms_milli() {
            (.., hour, minute, second, _) if time.as_f64() < 1.0 => format!("{hour:02}:{minute:02}:{second:02}"),
            (year, month, day, 0, 0, 0, 0) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
            }
        }),
        other => Cell::new(other.to_string()),
    }
}
