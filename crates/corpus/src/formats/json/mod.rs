//! JSON and JSON Lines: tables of objects, and nested documents.

mod document;
mod document_copy;
mod outline;
mod read;

use crate::formats::support::format::{Content, Format};
use crate::formats::support::lines::Lines;
use crate::formats::support::writer::{Shape, TableWriter};
use crate::io::error::{ReadError, Result};
use crate::io::spool::Spool;
use crate::io::stream::Stream;
use crate::io::text::first_chars;
use crate::row::fields::Fields;
use crate::row::non_finite;
use crate::schema::dialect::Dialect;
use crate::schema::options::ReadOptions;
use crate::schema::table::Table;
use crate::spans::Scheme;
pub use document::{advice, no_match};
pub use outline::Outline;

pub const JSON: Format = Format {
    content: Content::Text,
    write: Some(|out, shape| Ok(array(out, shape))),
    patch: Some(document_copy::open),
    ..Format::new("json", &["json"], read_any)
};

pub const JSONL: Format = Format {
    write: Some(|out, shape| Ok(Lines::new(out, &shape.charset, |_, row| Ok(row.to_json() + "\n")))),
    copy_endings: Some(|_| &["jsonl", "ndjson", "json"]),
    ..Format::new("jsonl", &["jsonl", "ndjson"], |text, options| read::read(&non_finite::mark(text)?, options))
};

/// One nested value if its texts are named by paths, and otherwise a table.
pub fn read_any(text: &Spool, options: &ReadOptions) -> Result<Table> {
    let text = &non_finite::mark(text)?;
    let whole = || document::whole(text);
    let is_squad = || {
        options.spans.as_deref() == Some("squad")
            && whole().is_some_and(|value| value.pointer("/data/0/paragraphs").is_some())
    };
    let paths = match &options.text_columns[..] {
        [] if is_squad() => &[Scheme::SQUAD_CONTEXTS.into()],
        names => names,
    };
    if !paths.is_empty()
        && paths.iter().all(|name| name.starts_with('$'))
        && first_chars(text, 3, |c| !c.is_whitespace())? != ['[', ']']
        && let Some(table) = document::read(text, paths)?
    {
        return Ok(table);
    }
    read::read(text, options).map_err(|error| match error {
        ReadError::Refused(cause) => {
            let object = whole().filter(|_| serde_json::from_reader::<_, Fields>(text.reader()).is_ok());
            document::advice(object.into_iter(), 1).unwrap_or(cause).into()
        }
        error => error,
    })
}

fn array(out: Stream, shape: Shape) -> Box<dyn TableWriter> {
    let (opening, closing) = match &shape.format {
        Dialect::Json { key: Some(key) } => (format!("{{{}: [", serde_json::json!(key)), "\n]}\n"),
        _ => ("[".into(), "\n]\n"),
    };
    let item = |number, row: &Fields| Ok(format!("{}\n{}", if number > 1 { "," } else { "" }, row.to_json()));
    Lines::new(out, &shape.charset, item).between(opening, closing)
}
