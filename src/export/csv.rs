//! CSV. Cells are exact by default, because programs read them; `--spreadsheet` guards them instead.

use std::io::{self, Write};

use super::{Options, Sink};
use crate::corpus::Fields;

struct Csv<'a> {
    writer: csv::Writer<&'a mut dyn Write>,
    columns: Vec<String>,
    guard: bool,
    formulas: u64,
}

pub fn open<'a>(out: &'a mut dyn Write, columns: &[String], options: &Options) -> io::Result<Box<dyn Sink + 'a>> {
    if options.spreadsheet {
        // Without the mark, Excel reads UTF-8 as the system's legacy encoding.
        out.write_all("\u{FEFF}".as_bytes())?;
    }
    let mut csv = Csv {
        writer: csv::Writer::from_writer(out),
        columns: columns.to_vec(),
        guard: options.spreadsheet,
        formulas: 0,
    };
    csv.line(columns.to_vec())?;
    Ok(Box::new(csv))
}

impl Csv<'_> {
    fn line(&mut self, mut cells: Vec<String>) -> io::Result<()> {
        for cell in cells.iter_mut().filter(|cell| is_formula(cell)) {
            self.formulas += 1;
            if self.guard {
                cell.insert(0, '\'');
            }
        }
        self.writer.write_record(cells).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(cause) => cause,
            other => io::Error::other(format!("{other:?}")),
        })
    }
}

fn is_formula(cell: &str) -> bool {
    cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && cell.parse::<f64>().is_err()
}

impl Sink for Csv<'_> {
    fn write(&mut self, record: Fields) -> io::Result<()> {
        let cell = |column: &String| match record.get(column) {
            Some(flags) if column == "flags" => {
                serde_json::from_str::<Vec<String>>(flags.json()).unwrap_or_default().join("|")
            }
            _ => record.text(column),
        };
        self.line(self.columns.iter().map(cell).collect())
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        if self.formulas > 0 && !self.guard {
            tracing::warn!(
                "a spreadsheet would run {} of the cells as formulas; export with --spreadsheet to open it in one",
                self.formulas
            );
        }
        self.writer.flush()
    }
}
