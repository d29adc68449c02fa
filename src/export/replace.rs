//! A noisy copy of the input: its own rows, columns and format, with transcripts in place of its texts.

use std::path::Path;

use super::destination::Destination;
use super::sink::{Export, Format, Sink};
use super::tables::{Shape, TableWriter};
use crate::corpus::{self, Charset, Fields, Layout};
use crate::store::Pair;
use crate::util::error::{Error, Result};

pub const REPLACE: Format = Format { by_row: true, ..Format::new("replace", open) };

struct Replace<'a> {
    layout: &'a Layout,
    table: Box<dyn TableWriter>,
    /// The row that is gathering its transcripts, and its position.
    row: Option<(u64, Fields)>,
}

fn open<'a>(export: &'a Export, destination: &'a Destination) -> Result<Box<dyn Sink + 'a>> {
    let layout = &export.run.corpus.layout;
    destination.path().into_iter().try_for_each(|out| require_fitting_name(layout, out))?;
    let charset = if export.options.utf8 { Charset::default() } else { layout.charset.clone() };
    let shape = Shape {
        format: layout.format.clone(),
        charset,
        columns: layout.columns.clone(),
        guard: export.options.spreadsheet,
    };
    Ok(Box::new(Replace { layout, table: shape.open(destination.stream()?)?, row: None }))
}

/// Refuses a name that promises another format than the input's.
fn require_fitting_name(layout: &Layout, out: &Path) -> Result<()> {
    let fitting: &[&str] = match layout.format {
        corpus::Format::Txt => &["txt"],
        corpus::Format::Csv { .. } => &["csv", "tsv", "txt"],
        corpus::Format::Jsonl => &["jsonl", "ndjson", "json"],
        corpus::Format::Json { .. } => &["json"],
        corpus::Format::Xlsx { .. } => &["xlsx"],
    };
    let extension = out.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if ["csv", "tsv", "json", "jsonl", "ndjson", "xlsx", "xls", "ods"].contains(&&*extension)
        && !fitting.contains(&&*extension)
    {
        let (out, fitting) = (out.display(), fitting[0]);
        return Err(Error::Input(format!(
            "`ExportOptions::replace` writes the input's own format, so {out} should end in .{fitting}"
        )));
    }
    Ok(())
}

impl Sink for Replace<'_> {
    fn write(&mut self, pair: &Pair) -> Result<()> {
        if let Some((_, finished)) = self.row.take_if(|(position, _)| *position != pair.position) {
            self.table.row(&finished)?;
        }
        let (_, row) = self.row.get_or_insert_with(|| (pair.position, Fields::from_json(&pair.fields)));
        let column = pair.text_column.as_ref().unwrap_or(&self.layout.text[0]);
        // The text may be only a part of its cell.
        row.set(column, row.text(column).replacen(&pair.text, &pair.asr_text, 1));
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        if let Some((_, last)) = self.row.take() {
            self.table.row(&last)?;
        }
        self.table.finish()
    }
}
