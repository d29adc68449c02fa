//! Reading a file of predictions, in any of its layouts.

use std::path::Path;

use mishear_base::error::Result;
use mishear_base::{files, message};
use mishear_corpus::{Cell, Embedded, Fields, RawTable, extension};

use super::columns::{ReplyColumns, VARIANTS, declined, prediction, truncated};
use super::table::{PredictionTable, unusable};
use crate::eval::side::Side;

const ASR: &str = "asr_prediction";
const EXPECTED: &[Embedded] =
    &[whole("prediction"), whole(ASR), whole("clean_prediction"), whole("control_prediction")];

const fn whole(column: &'static str) -> Embedded {
    Embedded { column, span: |cell| Some(0..cell.len()) }
}

/// Its plain `prediction` is the answer on `side`.
pub fn read(path: &Path, bytes: Option<&[u8]>, side: Side) -> Result<PredictionTable> {
    let unmarked = |column: &str| ReplyColumns { text: column.into(), truncated: None, declined: None };
    let only = |column: &str| Side::ALL.map(|each| (each == side).then(|| unmarked(column)));
    if let Some(rows) = by_id(path, bytes) {
        let (id, columns) = (Some("id".into()), only(prediction(Side::Asr)));
        return Ok(PredictionTable { path: path.into(), rows, place: "entry", id, columns, variants: [None, None] });
    }
    let table = RawTable::read(path, bytes, EXPECTED)?;
    let marked = |column: &str, side: Side| {
        let [text, truncated, declined] =
            [column, truncated(side), declined(side)].map(|name| table.column(name).cloned());
        Some(ReplyColumns { text: text?, truncated, declined })
    };
    let named = |side: Side| marked(prediction(side), side);
    let plain = marked(ASR, Side::Asr).or_else(|| named(Side::Asr));
    let columns = match side {
        _ if table.is_conll => only("tags"),
        Side::Asr => [named(Side::Clean), plain, named(Side::Control)],
        _ => Side::ALL.map(|each| named(side).or(plain.clone()).filter(|_| each == side)),
    };
    if columns == [None, None, None] || table.id_column.is_none() && !table.is_conll {
        return Err(unusable(path, "it needs an \"id\" column, and \"prediction\" or \"clean_prediction\"".into()));
    }
    let variants = VARIANTS.map(|name| table.column(name).cloned());
    let row = |(line, row): (usize, Result<Fields, String>)| {
        Ok((line, row.map_err(|cause| unusable(path, message!("line {line}: {cause}")))?))
    };
    let rows = table.rows.into_iter().map(row).collect::<Result<_>>()?;
    Ok(PredictionTable { path: path.into(), rows, place: "line", id: table.id_column, columns, variants })
}

/// The rows of a file that is one object with an answer for each id, as SQuAD's scorer reads it.
fn by_id(path: &Path, bytes: Option<&[u8]>) -> Option<Vec<(usize, Fields)>> {
    let read = || bytes.map_or_else(|| files::read_text(path).ok(), |bytes| String::from_utf8(bytes.into()).ok());
    let Fields(answers) = serde_json::from_str(&(extension(path) == "json").then(read)??).ok()?;
    let is_a_row = answers.iter().any(|(key, _)| key.to_lowercase().ends_with("prediction"));
    let wraps_a_table = matches!(&answers[..], [(_, list)] if list.is_nested() && list.json().contains("prediction\""));
    let row = |(id, answer)| Fields(vec![("id".into(), Cell::new(id)), (prediction(Side::Asr).into(), answer)]);
    (!is_a_row && !wraps_a_table).then(|| (1..).zip(answers.into_iter().map(row)).collect())
}
