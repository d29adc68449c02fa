//! CoNLL's columns: a token and its tag on each line, and a blank line after each sentence.

mod copy;
mod sentences;

use std::io;

use serde_json::json;

use crate::formats::support::format::{Content, Format};
use crate::io::error::Result;
use crate::io::limits;
use crate::io::spool::Spool;
use crate::row::fields::Fields;
use crate::row::names::Columns;
use crate::row::store::{Row, RowStore};
use crate::schema::dialect::Dialect;
use crate::schema::options::ReadOptions;
use crate::schema::table::Table;
pub use sentences::resembles;
use sentences::{Sentence, Style};

/// Published files have all kinds of endings, such as `.txt` and `.train`. This many bytes show what they are.
pub const SHOWN_BY: usize = 1 << 16;

pub const CONLL: Format = Format {
    content: Content::Text,
    patch: Some(copy::open),
    copy_endings: Some(|_| &["conll", "txt", "tsv"]),
    is_extensible: false,
    ..Format::new("conll", &["conll", "bmes", "bio", "bioes", "iob", "iob2"], read)
};

/// A row has `tokens` and `tags`. Any columns between them are `tags_2` and so on.
fn read(text: &Spool, _: &ReadOptions) -> Result<Table> {
    let whole = io::read_to_string(text.reader())?;
    let (style, mut columns) = (Style::of(&whole), Columns::default());
    let row = |sentence: Sentence| -> Result<Row> {
        let (lists, fault) = match style.lists(&whole[sentence.bytes.clone()], sentence.line) {
            Ok(lists) => (lists, None),
            Err(cause) => (vec![Vec::new(); style.names.len()], Some(cause)),
        };
        let fields = Fields::of(style.names.iter().cloned().zip(lists.into_iter().map(|list| json!(list))));
        columns.add(&fields)?;
        let row = Row::new(sentence.line, &fields);
        Ok(if let Some(cause) = fault { row.faulty(&whole[sentence.bytes], cause) } else { row })
    };
    if style.names.len() > limits::MOST_COLUMNS {
        return Err(limits::too_wide().into());
    }
    let rows = RowStore::collect(sentences::all(&whole).into_iter().map(row))?;
    Ok(Table { copy: Some(text.clone()), ..Table::new(Dialect::Conll { copy: text.sha256()? }, columns.names, rows) })
}
