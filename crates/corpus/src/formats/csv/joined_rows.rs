//! Tells a quoted cell of several lines from rows that two stray marks have joined, by the columns that hold ids or
//! numbers: a row has its own there, and a line of prose has not.

use std::io;

use crate::formats::csv::parser::CsvRecord;

/// For each column, whether every row of one line has an id or a number in it.
pub struct Codes(Vec<bool>);

impl Codes {
    /// `None` if no column has.
    pub fn of(rows: impl Iterator<Item = io::Result<CsvRecord>>, width: usize) -> io::Result<Option<Self>> {
        let mut codes = None;
        for row in rows {
            let row = row?;
            if row.lines().count() == 1 && row.cells.len() == width {
                let columns = codes.get_or_insert_with(|| vec![true; width]).iter_mut();
                columns.zip(&row.cells).for_each(|(all, cell)| *all &= is_code(cell.trim()));
            }
        }
        Ok(codes.filter(|codes| codes.contains(&true)).map(Self))
    }

    pub fn show_rows_in(&self, record: &CsvRecord, delimiter: char) -> bool {
        let lines = Vec::from_iter(record.lines().map(|line| Vec::from_iter(line.split(delimiter).map(str::trim))));
        let width = self.0.len();
        // A separator in a row's text moves the cells after it, so those are also counted from the end.
        let fits = |cells: &[&str], column: usize| {
            let is_moved = || self.0[..column].contains(&false) && is_word(cells[cells.len() - width + column]);
            cells.len() >= width && (is_word(cells[column]) || is_moved())
        };
        let is_shown_by = |column| lines.iter().filter(|cells| fits(cells, column)).count() * 2 > lines.len();
        // Rows may leave off their last cells.
        let begin_with_ids = self.0[0] && lines.iter().all(|cells| cells.len() > 1 && is_code(cells[0]));
        begin_with_ids || (0..width).filter(|&column| self.0[column]).any(is_shown_by)
    }
}

fn is_word(cell: &str) -> bool {
    cell.bytes().all(|byte| byte.is_ascii_graphic())
}

fn is_code(cell: &str) -> bool {
    is_word(cell) && cell.contains(|c: char| c.is_ascii_digit())
}
