//! Chooses a file's reader, by its name or by its content.

use std::path::Path;

use mishear_base::Remedy::{ReadColumns, ReadFormat};
use mishear_base::message;

use super::compression::{extension, plain_name};
use super::error::Advice;
use super::error::{ReadError, Result};
use super::fields::Fields;
use super::limits::{self, MOST_TEXTS};
use super::options::ReadOptions;
use super::roles::NAME_THE_COLUMNS;
use super::spans::Scheme;
use super::spool::Spool;
use super::table::Table;
use super::text::{first_chars, has_more_lines};
use super::{delimited, document, encoding, json, kaldi, non_finite, parquet, plain, trn, xlsx};

const NAME_IT: Advice =
    Advice("name its format with ", ReadFormat, ": txt, csv, tsv, json, jsonl, xlsx, parquet, kaldi, trn or lines");

pub fn read(bytes: Spool, path: &Path, options: &ReadOptions) -> Result<Table> {
    let (format, magic) =
        (options.format.as_ref().map_or_else(|| extension(path), |format| format.to_lowercase()), bytes.head(4)?);
    if matches!(format.as_str(), "xlsx" | "xlsm" | "xls" | "ods") || magic == b"PK\x03\x04" {
        return xlsx::read(&bytes, options);
    }
    let read: fn(&Spool, &ReadOptions) -> Result<Table> = match format.as_str() {
        "json" | "jsonl" | "ndjson" | "kaldi" | "trn" | "lines" | "parquet" if !options.columns.is_empty() => {
            return Err(message!("{ReadColumns} is for a table with no header, not for {format}").into());
        }
        "parquet" => return parquet::read(&bytes, options),
        _ if magic == b"PAR1" && bytes.after(bytes.len() - 4).head(4)? == magic => {
            return parquet::read(&bytes, options);
        }
        "txt" | "lines" if options.format.is_some() && options.columns.is_empty() => |text, _| plain::whole_lines(text),
        "txt" => plain::read,
        "kaldi" => |text, _| plain::kaldi(text),
        "trn" => |text, _| trn::read(text),
        "csv" => |text, options| delimited::read(text, b',', options),
        "tsv" => |text, options| delimited::read(text, b'\t', options),
        "json" => any_json,
        "jsonl" | "ndjson" => |text, options| json::read(&non_finite::mark(text)?, options),
        "" if plain_name(path) == kaldi::TEXT && options.columns.is_empty() => {
            |text, options| if plain::has_kaldi_ids(text)? { plain::kaldi(text) } else { by_content(text, options) }
        }
        "" => by_content,
        _ => return Err(message!("{format:?} is no format that can be read; {NAME_IT}").into()),
    };
    let decoded = encoding::decode(bytes, options.encoding.as_deref(), path)?;
    // Indented JSON has many lines to a row. One more is allowed for a header.
    if format != "json" && has_more_lines(&decoded.text, MOST_TEXTS + 1)? {
        return Err(limits::too_many("lines").into());
    }
    let mut table = read(&decoded.text, options)?;
    if decoded.damaged_lines > 0 && table.copy.is_some() {
        return Err("it has bytes that are not valid in its encoding".to_owned().into());
    }
    (table.charset, table.rows.damaged) = (decoded.charset, decoded.damaged_lines > 0);
    Ok(table)
}

/// One nested value if its texts are named by paths, and otherwise a table.
fn any_json(text: &Spool, options: &ReadOptions) -> Result<Table> {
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
    json::read(text, options).map_err(|error| match error {
        ReadError::Refused(cause) => {
            let object = whole().filter(|_| serde_json::from_reader::<_, Fields>(text.reader()).is_ok());
            document::advice(object.into_iter(), 1).unwrap_or(cause).into()
        }
        error => error,
    })
}

/// For stdin, and a name with no extension.
fn by_content(text: &Spool, options: &ReadOptions) -> Result<Table> {
    if !options.columns.is_empty() {
        return delimited::read(text, if text.contains(b"\t")? { b'\t' } else { b',' }, options);
    }
    if let ['{' | '['] = first_chars(text, 1, |c| !c.is_whitespace())?[..] {
        return any_json(text, options).map_err(|error| match error {
            ReadError::Refused(cause) => message!("{cause}; if it is not JSON, {NAME_IT}").into(),
            error => error,
        });
    }
    if delimited::has_header(text, options)? {
        return delimited::read(text, b',', options);
    }
    match delimited::read(text, b',', &ReadOptions { quoted: options.quoted.or(Some(true)), ..options.clone() }) {
        Ok(table) if table.columns.len() < 2 => plain::without_ids(text),
        Err(error @ ReadError::Spool(_)) => Err(error),
        _ => plain::with_ids(text)?.ok_or_else(|| {
            ReadError::Refused(message!(
                "it could be plain lines, or a table with no column called \"text\"; {NAME_IT}; or {NAME_THE_COLUMNS}"
            ))
        }),
    }
}
