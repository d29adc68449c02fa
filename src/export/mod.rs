//! A run's pairs, written for other tools.

mod csv;
mod jsonl;
mod record;

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::corpus::Fields;
use crate::error::{FileContext, Result};
use crate::score::{Norm, Thresholds};
use crate::store::{Counts, Database, Run, Slot};
use record::Records;

/// Takes records one by one.
trait Sink {
    fn write(&mut self, record: Fields) -> io::Result<()>;
    fn finish(self: Box<Self>) -> io::Result<()>;
}

type Open = for<'a> fn(&'a mut dyn Write, &[String], &Options) -> io::Result<Box<dyn Sink + 'a>>;

pub struct Format {
    pub name: &'static str,
    open: Open,
}

pub static FORMATS: [Format; 2] =
    [Format { name: "jsonl", open: jsonl::open }, Format { name: "csv", open: csv::open }];

pub struct Options {
    pub format: &'static Format,
    pub norm: Norm,
    pub thresholds: Thresholds,
    /// Make CSV safe to open in a spreadsheet, at the price of changing some cells.
    pub spreadsheet: bool,
}

/// Writes the run's takes to `out`, which errors call `name`. Returns what the run had.
pub async fn write(
    database: &Database,
    run: &Run,
    options: &Options,
    out: &mut dyn Write,
    name: &std::path::Path,
) -> Result<Counts> {
    let records = Records::new(run, options);
    let mut sink = (options.format.open)(out, &records.columns(), options).cannot("write", name)?;
    let mut counts = Counts::default();
    let visit = |slot| {
        match slot {
            Slot::Done(pair) => {
                sink.write(records.of(&pair)?).cannot("write", name)?;
                counts.takes += 1;
            }
            Slot::Failed(..) => counts.failed += 1,
            Slot::Pending => counts.pending += 1,
        }
        Ok(())
    };
    database.each_slot(run, visit).await?;
    sink.finish().cannot("write", name)?;
    Ok(counts)
}

/// The run's provenance, with how it was exported.
pub fn provenance(run: &Run, options: &Options, counts: Counts) -> Value {
    let mut provenance = run.provenance();
    provenance["export"] = json!({
        "mishear": env!("CARGO_PKG_VERSION"),
        "format": options.format.name,
        "norm": options.norm.to_string(),
        "thresholds": options.thresholds.edges(),
        "takes": counts.takes,
        "failed": counts.failed,
        "pending": counts.pending,
    });
    provenance
}
