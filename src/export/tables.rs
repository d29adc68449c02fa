//! The formats that are just a table of the takes' fields.

use mishear_base::error::Result;
use mishear_corpus::{Dialect, Fields, Shape, TableWriter, write_parquet};
use rayon::prelude::*;

use super::destination::Destination;
use super::record::Records;
use super::sink::{Export, Sink};
use crate::store::Pair;

struct RecordTable<'a> {
    records: Records<'a>,
    table: Box<dyn TableWriter>,
    has_arrays: bool,
}

fn open<'a>(
    export: &'a Export,
    destination: &Destination,
    format: impl FnOnce(&Records) -> Dialect,
) -> Result<Box<dyn Sink + 'a>> {
    let records = Records::new(export, &[]);
    let format = format(&records);
    let has_arrays = matches!(format, Dialect::Jsonl | Dialect::Json { .. });
    let table = Shape::new(format, records.columns(), export.options.formulas()).open(destination.stream()?)?;
    Ok(Box::new(RecordTable { records, table, has_arrays }))
}

pub fn jsonl<'a>(export: &'a Export, destination: &'a Destination) -> Result<Box<dyn Sink + 'a>> {
    open(export, destination, |_| Dialect::Jsonl)
}

pub fn json<'a>(export: &'a Export, destination: &'a Destination) -> Result<Box<dyn Sink + 'a>> {
    open(export, destination, |_| Dialect::Json { key: None })
}

pub fn csv<'a>(export: &'a Export, destination: &'a Destination) -> Result<Box<dyn Sink + 'a>> {
    open(export, destination, |_| Dialect::csv(','))
}

pub fn tsv<'a>(export: &'a Export, destination: &'a Destination) -> Result<Box<dyn Sink + 'a>> {
    open(export, destination, |_| Dialect::csv('\t'))
}

pub fn parquet<'a>(export: &'a Export, destination: &'a Destination) -> Result<Box<dyn Sink + 'a>> {
    let records = Records::new(export, &[]);
    let (out, layout) = (destination.stream()?, &export.run.corpus.layout);
    let table = write_parquet(out, records.columns(), layout, &export.copies, &records.own)?;
    Ok(Box::new(RecordTable { records, table, has_arrays: true }))
}

pub fn xlsx<'a>(export: &'a Export, destination: &'a Destination) -> Result<Box<dyn Sink + 'a>> {
    let is_date = |column: &String| export.run.corpus.layout.format.dates().contains(column);
    open(export, destination, |records| {
        Dialect::xlsx(records.own.iter().filter(|own| is_date(own.0)).map(|own| own.1.clone()).collect())
    })
}

impl RecordTable<'_> {
    fn row(&mut self, mut record: Fields, pair: &Pair) -> Result<()> {
        if !self.has_arrays {
            record.set("flags", pair.flags.join("|"));
        }
        self.table.row(&record)
    }
}

impl Sink for RecordTable<'_> {
    fn write(&mut self, pair: &Pair) -> Result<()> {
        let by_error = self.records.export.options.errors;
        let records = if by_error { self.records.of_errors(pair)? } else { vec![self.records.of(pair)?] };
        records.into_iter().try_for_each(|record| self.row(record, pair))
    }

    fn write_all(&mut self, pairs: &[Pair]) -> Result<()> {
        let records = &self.records;
        // The rows of one passage's errors can fill megabytes.
        if records.export.options.errors {
            return pairs.iter().try_for_each(|pair| self.write(pair));
        }
        let made = pairs.par_iter().map(|pair| records.of(pair)).collect::<Result<Vec<_>>>()?;
        made.into_iter().zip(pairs).try_for_each(|(record, pair)| self.row(record, pair))
    }

    fn write_unmade(&mut self, take: &Pair) -> Result<()> {
        self.row(self.records.of_unmade(take), take)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.table.finish()
    }
}
