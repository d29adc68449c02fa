//! Writes CSV. Its cells are exact by default, because programs read them.

use mishear_base::error::{Error, Result};

use crate::formats::support::formulas::Formulas;
use crate::formats::support::lines::Lines;
use crate::formats::support::writer::{Shape, TableWriter};
use crate::io::encoding::Charset;
use crate::io::stream::Stream;
use crate::schema::dialect::Dialect;

pub fn open(mut out: Stream, Shape { format, mut charset, columns, formulas }: Shape) -> Result<Box<dyn TableWriter>> {
    let Dialect::Csv { delimiter, above, quoting, headerless, unnamed } = format else {
        return Err(Error::input("the table is not CSV"));
    };
    if formulas == Formulas::Refuse {
        out.hold();
    }
    // Without the mark, Excel reads UTF-8 as the system's legacy encoding.
    charset.bom |= formulas == Formulas::Escape && charset.name == Charset::default().name;
    let line = move |columns: &[String], number: u64, mut cells: Vec<String>| -> Result<String> {
        for (cell, column) in cells.iter_mut().zip(columns) {
            formulas.apply(cell, || match number {
                0 => "a column's name".into(),
                row => format!("row {row}, column {column:?}"),
            })?;
        }
        Ok(if quoting.writes_quotes() { csv_line(&cells, delimiter) } else { unquoted_line(&cells, delimiter) })
    };
    let name = |(place, name): (usize, &String)| if unnamed.contains(&place) { String::new() } else { name.clone() };
    let header = columns.iter().enumerate().map(name).collect();
    let opening = if headerless { above } else { above + &line(&columns, 0, header)? };
    let lines = Lines::new(out, &charset, move |number, row| {
        line(&columns, number, columns.iter().map(|column| row.text(column)).collect())
    });
    Ok(lines.between(opening, ""))
}

pub fn csv_line(cells: &[String], delimiter: char) -> String {
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter as u8).buffer_capacity(256).from_writer(Vec::new());
    // One record, written to memory, cannot fail.
    let _ = writer.write_record(cells);
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

/// Without quoting, a cell cannot hold the separator or a line break. Each becomes a space.
fn unquoted_line(cells: &[String], delimiter: char) -> String {
    let cells: Vec<_> = cells.iter().map(|cell| cell.replace([delimiter, '\r', '\n'], " ")).collect();
    cells.join(&delimiter.to_string()) + "\n"
}
