//! Chooses the reader for a file.

use std::path::Path;

use super::roles::{NAME_THE_COLUMNS, Wanted};
use super::table::{Charset, Fault, Table};
use super::{ReadOptions, delimited, encoding, json, plain, xlsx};

/// What standard input is called, in messages and as a run's name.
pub const STDIN: &str = "stdin";

pub fn table(bytes: &[u8], path: &Path, options: &ReadOptions, wanted: &Wanted) -> Result<Table, String> {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let format = options.format.as_deref().unwrap_or(&extension).to_lowercase();
    if matches!(format.as_str(), "xlsx" | "xlsm" | "xls" | "ods") || bytes.starts_with(b"PK\x03\x04") {
        return xlsx::read(bytes, options.sheet.as_deref(), wanted);
    }
    let read: fn(&str, &Wanted) -> Result<Table, String> = match format.as_str() {
        "json" | "jsonl" | "ndjson" | "kaldi" if !wanted.columns.is_empty() => {
            return Err(format!("--columns is for a table with no header, not for {format}"));
        }
        "txt" if options.format.is_some() && wanted.columns.is_empty() => |text, _| Ok(plain::whole_lines(text)),
        "txt" => plain::read,
        "kaldi" => |text, _| Ok(plain::kaldi(text)),
        "csv" => |text, wanted| delimited::read(text, b',', wanted),
        "tsv" => |text, wanted| delimited::read(text, b'\t', wanted),
        "json" | "jsonl" | "ndjson" => |text, _| json::read(text),
        "" => by_content,
        _ => return Err(format!("{format:?} is no format that can be read; {NAME_IT}")),
    };
    let decoded = encoding::decode(bytes, options.encoding.as_deref(), &path.display().to_string())?;
    let mut table = read(&decoded.text, wanted)?;
    table.charset = Charset { name: decoded.encoding.name().into(), bom: decoded.bom };
    for row in table.rows.iter_mut().filter(|row| decoded.damaged && row.json.contains('\u{FFFD}')) {
        let cause = "it has bytes that are not valid in the file's encoding".into();
        row.fault = Some(Box::new(Fault { cause, raw: row.json.to_string() }));
    }
    Ok(table)
}

const NAME_IT: &str = "name its format with --input-format: txt, csv, tsv, json, jsonl, xlsx or kaldi";

/// For stdin, and a name with no extension.
fn by_content(text: &str, wanted: &Wanted) -> Result<Table, String> {
    if !wanted.columns.is_empty() {
        return delimited::read(text, if text.contains('\t') { b'\t' } else { b',' }, wanted);
    }
    if text.trim_start().starts_with(['{', '[']) {
        return json::read(text).map_err(|cause| format!("{cause}; if it is not JSON, {NAME_IT}"));
    }
    match delimited::read(text, b',', wanted) {
        Ok(table) if wanted.is_header(&table.columns) => Ok(table),
        Ok(table) if table.columns.len() < 2 => Ok(plain::whole_lines(text)),
        Err(cause) if delimited::has_header(text, wanted) => Err(cause),
        _ => plain::with_ids(text).unwrap_or_else(|| {
            Err(format!(
                "it could be plain lines, or a table with no column called \"text\"; {NAME_IT}; or {NAME_THE_COLUMNS}"
            ))
        }),
    }
}
