//! The fields that an export gives for each take, and the formats that are just a table of them.

use super::destination::Destination;
use super::sink::{Export, Sink};
use super::tables::{self, Shape, TableWriter};
use crate::corpus::{Cell, Fields, Format};
use crate::store::Pair;
use crate::util::error::Result;

const OURS: [&str; 13] = [
    "id",
    "position",
    "text_column",
    "text",
    "asr_text",
    "cer",
    "errors",
    "ref_chars",
    "severity",
    "voice",
    "condition",
    "flags",
    "norm",
];

pub struct Records<'a> {
    export: &'a Export<'a>,
    several_texts: bool,
    /// Each of the corpus's own columns, and its name in the export.
    own: Vec<(&'a String, String)>,
}

impl<'a> Records<'a> {
    /// `reserved` are the names that the format gives a meaning of its own.
    pub fn new(export: &'a Export, reserved: &[&str]) -> Self {
        let layout = &export.run.corpus.layout;
        let mut own: Vec<(&String, String)> = Vec::new();
        for column in layout.own_columns() {
            let taken = |name: &String| {
                let by_corpus =
                    name != column && (layout.columns.contains(name) || own.iter().any(|own| own.1 == *name));
                by_corpus || OURS.iter().chain(reserved).any(|ours| ours == name)
            };
            let mut name = column.clone();
            while taken(&name) {
                name.insert_str(0, "corpus_");
            }
            own.push((column, name));
        }
        Self { export, several_texts: layout.text.len() > 1, own }
    }

    fn gives(&self, name: &str) -> bool {
        self.several_texts || name != "text_column"
    }

    fn columns(&self) -> Vec<String> {
        let ours = OURS.into_iter().filter(|name| self.gives(name)).map(str::to_owned);
        ours.chain(self.own.iter().map(|(_, name)| name.clone())).collect()
    }

    /// A column that this row lacked is left out.
    pub fn of(&self, pair: &Pair) -> Fields {
        let ours = [
            Cell::new(&pair.id),
            Cell::new(pair.position),
            Cell::new(&pair.text_column),
            Cell::new(&pair.text),
            Cell::new(&pair.asr_text),
            Cell::new(pair.score.cer()),
            Cell::new(pair.score.errors),
            Cell::new(pair.score.ref_chars),
            Cell::new(self.export.thresholds.bucket(pair.score).name()),
            Cell::new(&pair.voice),
            Cell::new(&pair.condition),
            Cell::new(&pair.flags),
            Cell::new(self.export.norm.to_string()),
        ];
        let ours =
            OURS.into_iter().zip(ours).filter(|(name, _)| self.gives(name)).map(|(name, cell)| (name.to_owned(), cell));
        let row = Fields::from_json(&pair.fields);
        let own = self.own.iter().filter_map(|(column, name)| Some((name.clone(), row.get(column)?.clone())));
        Fields(ours.chain(own).collect())
    }
}

struct RecordTable<'a> {
    records: Records<'a>,
    table: Box<dyn TableWriter>,
    has_arrays: bool,
}

fn open<'a>(
    export: &'a Export,
    destination: &Destination,
    format: impl FnOnce(&Records) -> Format,
) -> Result<Box<dyn Sink + 'a>> {
    let records = Records::new(export, &[]);
    let format = format(&records);
    let has_arrays = matches!(format, Format::Jsonl | Format::Json { .. });
    let table = Shape::new(format, records.columns(), export.options.spreadsheet).open(destination.stream()?)?;
    Ok(Box::new(RecordTable { records, table, has_arrays }))
}

pub fn jsonl<'a>(export: &'a Export, destination: &'a Destination) -> Result<Box<dyn Sink + 'a>> {
    open(export, destination, |_| Format::Jsonl)
}

pub fn json<'a>(export: &'a Export, destination: &'a Destination) -> Result<Box<dyn Sink + 'a>> {
    open(export, destination, |_| Format::Json { key: None })
}

pub fn csv<'a>(export: &'a Export, destination: &'a Destination) -> Result<Box<dyn Sink + 'a>> {
    open(export, destination, |_| tables::csv(','))
}

pub fn tsv<'a>(export: &'a Export, destination: &'a Destination) -> Result<Box<dyn Sink + 'a>> {
    open(export, destination, |_| tables::csv('\t'))
}

pub fn xlsx<'a>(export: &'a Export, destination: &'a Destination) -> Result<Box<dyn Sink + 'a>> {
    let is_date = |column: &String| matches!(&export.run.corpus.layout.format, Format::Xlsx { dates, .. } if dates.contains(column));
    open(export, destination, |records| {
        tables::xlsx(records.own.iter().filter(|own| is_date(own.0)).map(|own| own.1.clone()).collect())
    })
}

impl Sink for RecordTable<'_> {
    fn write(&mut self, pair: &Pair) -> Result<()> {
        let mut record = self.records.of(pair);
        if !self.has_arrays {
            record.set("flags", pair.flags.join("|"));
        }
        self.table.row(&record)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.table.finish()
    }
}
