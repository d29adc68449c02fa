//! Chooses a file's reader, by its name or by its content.

use std::path::Path;

use mishear_base::Remedy::{ReadColumns, ReadFormat};
use mishear_base::{Message, message};

use crate::formats::support::format::{Content, Format, Read};
use crate::formats::{conll, csv, json, kaldi, registry, txt};
use crate::io::compression::{extension, plain_name};
use crate::io::encoding;
use crate::io::error::{ReadError, Result};
use crate::io::limits::{self, MOST_TEXTS};
use crate::io::spool::Spool;
use crate::io::text::{first_chars, has_more_lines};
use crate::schema::options::ReadOptions;
use crate::schema::roles::NAME_THE_COLUMNS;
use crate::schema::table::Table;

pub fn read(bytes: Spool, path: &Path, options: &ReadOptions) -> Result<Table> {
    let mut format = choose(&bytes, path, options)?;
    if !format.takes_columns && !options.columns.is_empty() {
        return Err(message!("{ReadColumns} is for a table with no header, not for {}", format.name).into());
    } else if format.content == Content::Bytes {
        return (format.read)(&bytes, options);
    }
    let decoded = encoding::decode(bytes, options.encoding.as_deref(), path)?;
    let is_open = options.format.is_none() && options.columns.is_empty() && ["", "txt", "tsv"].contains(&format.name);
    if is_open && conll::resembles(&decoded.text.head(conll::SHOWN_BY)?) {
        format = conll::CONLL;
    }
    // One more is allowed for a header.
    if format.content == Content::Lines && has_more_lines(&decoded.text, MOST_TEXTS + 1)? {
        return Err(limits::too_many("lines").into());
    }
    let mut table = (format.read)(&decoded.text, options)?;
    // In CoNLL, such bytes cost only their sentence.
    if decoded.is_damaged && table.copy.is_some() && format.name != conll::CONLL.name {
        return Err("it has bytes that are not valid in its encoding".to_owned().into());
    }
    (table.charset, table.rows.damaged) = (decoded.charset, decoded.is_damaged);
    Ok(table)
}

fn choose(bytes: &Spool, path: &Path, options: &ReadOptions) -> Result<Format> {
    // The last first, since a program's own format may be a kind of one that is built in.
    for format in registry::all().into_iter().rev() {
        if (format.probe)(bytes)? {
            return Ok(format);
        }
    }
    let name = options.format.as_ref().map_or_else(|| extension(path), |format| format.to_lowercase());
    if !name.is_empty() {
        let unknown = || message!("{name:?} is no format that can be read; {}", name_it()).into();
        let by_content =
            (options.format.is_none() && conll::resembles(&bytes.head(conll::SHOWN_BY)?)).then_some(conll::CONLL);
        return registry::find(&name).or(by_content).ok_or_else(unknown);
    }
    let read: Read = match plain_name(path) == kaldi::TEXT && options.columns.is_empty() {
        true => |text, options| if kaldi::has_ids(text)? { kaldi::read(text) } else { by_content(text, options) },
        false => by_content,
    };
    Ok(Format { takes_columns: true, ..Format::new("", &[], read) })
}

fn name_it() -> Message {
    let mut names = registry::format_names();
    let last = names.pop().unwrap_or_default();
    message!("name its format with {ReadFormat}: {} or {last}", names.join(", "))
}

/// For stdin, and a name with no extension.
fn by_content(text: &Spool, options: &ReadOptions) -> Result<Table> {
    if !options.columns.is_empty() {
        return csv::read(text, if text.contains(b"\t")? { b'\t' } else { b',' }, options);
    }
    if let ['{' | '['] = first_chars(text, 1, |c| !c.is_whitespace())?[..] {
        return json::read_any(text, options).map_err(|error| match error {
            ReadError::Refused(cause) => message!("{cause}; if it is not JSON, {}", name_it()).into(),
            error => error,
        });
    }
    if csv::has_header(text, options)? {
        return csv::read(text, b',', options);
    }
    match csv::read(text, b',', &ReadOptions { quoted: options.quoted.or(Some(true)), ..options.clone() }) {
        Ok(table) if table.columns.len() < 2 => txt::without_ids(text),
        Err(error @ ReadError::Spool(_)) => Err(error),
        _ => txt::with_ids(text)?.ok_or_else(|| {
            ReadError::Refused(message!(
                "it could be plain lines, or a table with no column called \"text\"; {}; or {NAME_THE_COLUMNS}",
                name_it()
            ))
        }),
    }
}
