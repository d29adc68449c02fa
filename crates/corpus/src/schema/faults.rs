//! Why a row that is in the file cannot be spoken or scored.

use crate::row::fields::{Cell, Fields};
use crate::row::store::Row;
use crate::schema::dialect::Dialect;
use crate::schema::layout::Layout;
use crate::schema::options::Embedded;
use crate::schema::recording;
use crate::spans::Scheme;

/// The most characters in a text or a transcript. Aligning two costs the product of their lengths.
pub const LONGEST_TEXT: usize = 10_000;

/// What a formula leaves when it fails, as one does where a text that begins with `-` is taken for it.
const SPREADSHEET_ERRORS: [&str; 8] = ["#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"];

/// How R, Python and databases spell a missing value in a format that has none.
const NULL_WORDS: [&str; 14] =
    ["NA", "N/A", "n/a", "<NA>", "NaN", "nan", "-nan", "NaT", "None", "NULL", "null", "(null)", "undefined", "\\N"];

pub struct RowCheck<'a> {
    pub row: &'a Row,
    pub fields: &'a Fields,
    pub layout: &'a Layout,
    pub embedded: &'a [Embedded],
}

impl<'a> RowCheck<'a> {
    /// The cause, after its column unless it names that itself. `text` is what was read from `column`.
    pub fn fault(&self, column: &'a String, text: &str) -> Option<(Option<&'a str>, String)> {
        let Layout { transcript, spoken, .. } = self.layout;
        let is_long = |column: &'a String| {
            // A text has no more characters than its cell has bytes, so most need no counting.
            self.fields.get(column).filter(|cell| cell.json().len() > LONGEST_TEXT && !cell.is_nested())?;
            too_long(&self.extract(column)?).map(|cause| (Some(column.as_str()), cause))
        };
        let unusable = self.unusable(column, text).map(|cause| (None, cause));
        unusable.or_else(|| [column].into_iter().chain(transcript).chain(spoken).find_map(is_long))
    }

    /// The same for a string that a path has found.
    pub fn fault_at_path(&self, text: &str) -> Option<String> {
        let id = self.layout.id.as_ref().filter(|column| self.fields.text(column).trim().is_empty());
        let cause = self.row.fault.as_ref().map(|fault| fault.cause.clone());
        cause.or_else(|| id.map(|column| format!("{column:?} is empty"))).or_else(|| too_long(text))
    }

    fn unusable(&self, column: &String, text: &str) -> Option<String> {
        let (fields, Layout { id, audio, transcript, spoken, .. }) = (self.fields, self.layout);
        let roles = || [id, audio, transcript, spoken].into_iter().flatten().chain([column]);
        let has_tokens = |column: &String| {
            let is_list = fields.get(column).is_some_and(|cell| cell.json().starts_with('['));
            is_list && self.layout.text.contains(column) && self.layout.spans.as_ref().is_some_and(Scheme::takes_tokens)
        };
        let is_nested = |column: &String| {
            let is_audio = |cell| audio.as_ref() == Some(column) && recording::path_in(cell).is_some();
            fields.get(column).is_some_and(|cell| cell.is_nested() && !is_audio(cell) && !has_tokens(column))
        };
        let is_typed = matches!(self.layout.format, Dialect::Parquet { .. }) && !has_tokens(column);
        if let Some(fault) = &self.row.fault {
            Some(fault.cause.clone())
        } else if let Some(column) = roles().find(|column| is_nested(column)) {
            Some(format!("{column:?} is a list or an object, not text"))
        } else if is_typed && fields.get(column).is_some_and(|cell| !cell.is_null() && !cell.json().starts_with('"')) {
            Some(format!("{column:?} is not a column of strings"))
        } else if let Some(column) = roles().find(|column| fields.get(column).is_some_and(is_spreadsheet_error)) {
            Some(format!("{column:?} holds the spreadsheet error {}", fields.text(column)))
        } else if let Some(column) = id.as_ref().filter(|column| fields.text(column).trim().is_empty()) {
            Some(format!("{column:?} is empty"))
        } else if let Some(cause) = transcript.as_ref().and_then(|column| self.missing(column)) {
            Some(cause)
        } else if let Some((column, word)) = self.null_word(column, text) {
            Some(format!(
                "{column:?} is {word:?}, which stands for a missing value; leave it empty if it has no words, or end it with a full stop if it is meant"
            ))
        } else if let Some(column) =
            transcript.iter().chain([column]).find(|column| !self.embedded.is_empty() && self.extract(column).is_none())
        {
            Some(format!("no utterance can be found inside {column:?}"))
        } else {
            text.trim().is_empty().then(|| format!("{column:?} is empty"))
        }
    }

    /// Only an empty string says that nothing was heard. Anything less is a result that never came.
    fn missing(&self, column: &String) -> Option<String> {
        let is_workbook = matches!(self.layout.format, Dialect::Xlsx { .. });
        let is_lacking = self.layout.columns.iter().rev().take(self.row.lacking).any(|name| name == column);
        match self.fields.get(column).filter(|_| !is_lacking).map(Cell::is_null) {
            None => Some(format!("it has no {column:?}")),
            Some(false) => None,
            // A workbook stores an empty string as a blank, but our own export flags those that were one.
            Some(true) if is_workbook && self.fields.text("flags").contains("empty") => None,
            Some(true) if is_workbook => {
                Some(format!("{column:?} is blank; if blanks mean that nothing was heard, save the sheet as CSV"))
            }
            Some(true) => Some(format!("{column:?} is null; if nothing was heard, give an empty string")),
        }
    }

    /// The column that holds one in place of its words. Among several texts, such as choices, it may be an answer.
    fn null_word<'b>(&'b self, column: &'b String, text: &str) -> Option<(&'b String, String)> {
        let Layout { transcript, spoken, .. } = self.layout;
        let find = |column: &'b String, is_it: &dyn Fn(&str, &str) -> bool| {
            let cell = self.fields.get(column).filter(|cell| cell.json().len() < 20)?.as_text();
            NULL_WORDS.iter().any(|word| is_it(cell.trim(), word)).then(|| (column, cell.trim().to_owned()))
        };
        let is_said =
            |word: &str| text.split(|c: char| !c.is_ascii_alphabetic()).any(|said| said.eq_ignore_ascii_case(word));
        let mut written = [column].into_iter().filter(|_| !self.layout.has_parts()).chain(spoken);
        (written.find_map(|column| find(column, &|cell, word| cell == word)))
            .or_else(|| find(transcript.as_ref()?, &|cell, word| cell.eq_ignore_ascii_case(word) && !is_said(word)))
    }

    fn extract(&self, column: &str) -> Option<String> {
        Embedded::extract(self.embedded, column, self.fields.text(column))
    }
}

pub fn too_long(text: &str) -> Option<String> {
    let length = text.chars().count();
    (length > LONGEST_TEXT)
        .then(|| format!("it has {length} characters, and the limit is {LONGEST_TEXT}; split the row"))
}

fn is_spreadsheet_error(cell: &Cell) -> bool {
    SPREADSHEET_ERRORS.contains(&&*cell.as_text())
}
