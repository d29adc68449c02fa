//! The lines of a lexicon, whatever its language: a word, a tab or `=`, and its reading.

use std::path::Path;

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::{files, message};

use super::lexicon_header::{self, Header};

pub fn read<T>(path: &Path, parse: impl Fn(&str) -> Result<T, String>) -> Result<T> {
    parse(&files::read_text(path).cannot("read the lexicon", path)?)
        .map_err(|cause| Error::Input(message!("the lexicon {}: {cause}", path.display())))
}

/// Those that are not blank or comments, each with its number.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = (1..).zip(text.split(if text.contains('\n') { '\n' } else { '\r' }).map(str::trim));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

/// A spreadsheet may put quotes around a cell.
fn unquoted(cell: &str) -> &str {
    cell.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell).trim()
}

pub fn cells(line: &str) -> Result<(&str, &str), String> {
    let cells = line.split_once('\t').or_else(|| line.split_once(['=', '＝']));
    let cells = cells.map(|(written, said)| (unquoted(written), unquoted(said)));
    cells
        .filter(|(written, said)| !written.is_empty() && !said.is_empty() && !said.contains('\t'))
        .ok_or_else(|| no_entry(line))
}

pub fn no_entry(line: &str) -> String {
    format!("{line:?} is not a word and its reading with one tab or = between them")
}

/// `plain` is the line with its letters in their usual width.
pub fn is_header(number: usize, line: &str, plain: &str) -> bool {
    let cells = plain.split_once('\t').or_else(|| plain.split_once(['=', '＝']));
    let header = cells.and_then(|(first, second)| lexicon_header::recognise(unquoted(first), unquoted(second)));
    if header == Some(Header::Likely) {
        tracing::warn!(
            "the lexicon's line {number}, {line:?}, is taken for a header; if it is an entry, put \"word = reading\" above it"
        );
    }
    header.is_some()
}
