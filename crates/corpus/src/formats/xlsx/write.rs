//! Workbooks, with real number, boolean and date cells. Text is always a string cell, never a formula.

use std::{env, io};

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::threads::catch_quietly;
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use crate::formats::support::writer::{Shape, TableWriter};
use crate::io::stream::Stream;
use crate::row::fields::{Cell, Fields};
use crate::schema::dialect::Dialect;

/// A number cell keeps this many digits, and would silently round a longer whole number.
const EXACT_DIGITS: usize = 15;

pub fn write(out: Stream, Shape { format, columns, .. }: Shape) -> Result<Box<dyn TableWriter>> {
    let Dialect::Xlsx { sheet: name, above: mut top, dates, headerless } = format else {
        return Err(Error::input("the table is no workbook"));
    };
    out.require_no_terminal("a workbook")?;
    top.extend((!headerless).then(|| columns.clone()));
    // With the time of day in it, the same export would never have the same bytes.
    let (mut book, epoch) = (Workbook::new(), ExcelDateTime::from_ymd(1980, 1, 1).unwrap_or_default());
    book.set_properties(&rust_xlsxwriter::DocProperties::new().set_creation_datetime(&epoch));
    let mut sheet = Sheet { out, book, columns, dates, next_row: top.len() as u32 };
    sheet.step(|| "its header".into(), |sheet| sheet.start(&name, &top))?;
    Ok(Box::new(sheet))
}

struct Sheet {
    out: Stream,
    book: Workbook,
    columns: Vec<String>,
    dates: Vec<String>,
    next_row: u32,
}

impl Sheet {
    /// `top` has the rows before the first record: any titles, and the header.
    fn start(&mut self, name: &str, top: &[Vec<String>]) -> Result<(), XlsxError> {
        // A fixed date, so that the same takes give the same bytes.
        self.book.set_properties(&DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?));
        let sheet = self.book.add_worksheet_with_low_memory()?.set_name(name)?;
        for (row, cells) in (0..).zip(top) {
            sheet.write_row(row, 0, cells)?;
        }
        sheet.set_freeze_panes(self.next_row, 0).map(drop)
    }

    /// The rows wait in a temporary file, and the library panics if that cannot be written.
    fn step<T>(
        &mut self,
        place: impl FnOnce() -> String,
        work: impl FnOnce(&mut Self) -> Result<T, XlsxError>,
    ) -> Result<T> {
        let outcome = catch_quietly(|| work(self));
        let name = self.out.name.display();
        let outcome = outcome.map_err(|cause| {
            Error::file(
                "write",
                self.out.name.clone(),
                io::Error::other(format!("its rows cannot be kept in {}: {cause}", env::temp_dir().display())),
            )
        })?;
        outcome.map_err(|cause| {
            Error::Input(message!("cannot write {name} at {}: {cause} Use CSV or JSON Lines", place()))
        })
    }
}

impl TableWriter for Sheet {
    fn row(&mut self, row: &Fields) -> Result<()> {
        let number = self.next_row;
        for (column, cell) in &row.0 {
            let Some(index) = self.columns.iter().position(|name| name == column) else { continue };
            let may_be_date = self.dates.contains(column);
            self.step(
                || format!("row {}, column {column:?}", number + 1),
                |sheet| {
                    write_cell(
                        sheet.book.worksheet_from_index(0)?,
                        number,
                        index.try_into().unwrap_or(u16::MAX),
                        cell,
                        may_be_date,
                    )
                },
            )?;
        }
        self.next_row += 1;
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        let bytes = self.step(|| "its end".into(), |sheet| sheet.book.save_to_buffer())?;
        self.out.put(bytes)?;
        self.out.finish()
    }
}

fn write_cell(sheet: &mut Worksheet, row: u32, column: u16, cell: &Cell, may_be_date: bool) -> Result<(), XlsxError> {
    let (json, text) = (cell.json(), cell.text());
    let too_long = !json.contains(['.', 'e', 'E']) && json.trim_start_matches('-').len() > EXACT_DIGITS;
    let number = json.parse::<f64>().ok().filter(|number| number.is_finite() && !too_long);
    let pattern = match (text.len(), text.as_bytes()) {
        (8, [_, _, b':', ..]) => Some("hh:mm:ss"),
        (12, [_, _, b':', ..]) => Some("hh:mm:ss.000"),
        (23, [_, _, _, _, b'-', ..]) => Some("yyyy-mm-dd hh:mm:ss.000"),
        (10, [_, _, _, _, b'-', ..]) => Some("yyyy-mm-dd"),
        (19, [_, _, _, _, b'-', ..]) => Some("yyyy-mm-dd hh:mm:ss"),
        _ => None,
    };
    let date =
        pattern.filter(|_| may_be_date).and_then(|pattern| Some((ExcelDateTime::parse_from_str(&text).ok()?, pattern)));
    match (json, number, date) {
        ("true" | "false", ..) => sheet.write_boolean(row, column, json == "true"),
        (_, Some(number), _) => sheet.write_number(row, column, number),
        (.., Some((date, pattern))) => {
            sheet.write_datetime_with_format(row, column, date, &Format::new().set_num_format(pattern))
        }
        _ => sheet.write_string(row, column, text),
    }
    .map(drop)
}
