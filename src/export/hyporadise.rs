//! N-best lists with their references, as HyPoradise has them for training a model to correct transcripts.

use mishear_base::Remedy::{ExportControl, JobAlternatives};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_corpus::{self as corpus, Dialect, Fields, Shape, TableWriter};

use super::destination::Destination;
use super::names;
use super::sink::{Export, Sink};
use crate::store::Pair;

/// Its data has the first two. Its training and test scripts read the best hypothesis and the others as two texts.
const COLUMNS: [&str; 4] = ["input", "output", "input1", "input2"];

struct Hyporadise(Box<dyn TableWriter>);

pub fn open<'a>(export: &'a Export, destination: &'a Destination) -> Result<Box<dyn Sink + 'a>> {
    if export.run.settings.alternatives == 0 {
        let run = &export.run.name;
        return Err(Error::Input(message!(
            "this format needs N-best lists, and the run {run:?} was made without {JobAlternatives}"
        )));
    } else if export.options.control {
        return Err(Error::Input(message!("{ExportControl} has no alternatives, and cannot go with this format")));
    }
    let out = export.options.out.as_deref();
    out.iter().try_for_each(|out| names::require_ending(out, &["json", "jsonl"], &"this format is JSON".into()))?;
    let is_lines = out.is_some_and(|out| corpus::extension(out) == "jsonl");
    let dialect = if is_lines { Dialect::Jsonl } else { Dialect::Json { key: None } };
    let shape = Shape::new(dialect, COLUMNS.map(String::from).into(), export.options.formulas());
    Ok(Box::new(Hyporadise(shape.open(destination.stream()?)?)))
}

impl Sink for Hyporadise {
    fn write(&mut self, pair: &Pair) -> Result<()> {
        let (mut row, texts) = (Fields::default(), Vec::from_iter(pair.alternatives.iter().map(|each| &*each.text)));
        let (best, others) = texts.split_first().unwrap_or((&"", &[]));
        row.push(COLUMNS[0], &texts);
        row.push(COLUMNS[1], &pair.text);
        row.push(COLUMNS[2], best);
        row.push(COLUMNS[3], others.join("\n"));
        self.0.row(&row)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.0.finish()
    }
}
