//! Text files: one utterance a line, perhaps after its id.

mod line_ids;

use std::collections::HashSet;

use mishear_base::Message;
use mishear_base::Remedy::{ReadColumns, ReadFormatTxt, ReadTextColumns};
use mishear_base::message;
use mishear_text::unicode::is_han;

use crate::formats::csv;
use crate::formats::support::format::Format;
use crate::formats::support::lines::{Lines, text_on_one_line};
use crate::io::error::Advice;
use crate::io::error::{ReadError, Result};
use crate::io::spool::Spool;
use crate::io::text::{count_lines, lines};
use crate::row::fields::Fields;
use crate::row::store::{Row, RowStore};
use crate::schema::dialect::Dialect;
use crate::schema::dialect::Quoting;
use crate::schema::options::ReadOptions;
use crate::schema::roles::NAME_THE_COLUMNS;
use crate::schema::table::Table;

pub const TXT: Format = Format {
    takes_columns: true,
    write: Some(|out, shape| Ok(Lines::new(out, &shape.charset, |_, row| Ok(text_on_one_line(row) + "\n")))),
    is_extensible: false,
    ..Format::new("txt", &["txt"], read)
};

/// As [`TXT`] where that is named. A file of pairs has a tab between each text and its transcript.
pub const LINES: Format =
    Format { name: "lines", endings: &[], takes_columns: false, read: |text, _| whole_lines(text), ..TXT };

const AS_THEY_ARE: Advice = Advice("", ReadFormatTxt, " speaks each line whole");

/// A table if the file has a header or its lines begin with an id and a tab, and otherwise plain lines. Where
/// this format was named, they are always plain.
fn read(text: &Spool, options: &ReadOptions) -> Result<Table> {
    if options.format.is_some() && options.columns.is_empty() {
        return whole_lines(text);
    }
    // Excel saves a tab-separated table as .txt.
    let (_, first) = lines(text).next().transpose()?.unwrap_or_default();
    // 句子,是語言的單位 is a sentence.
    let is_header = |delimiter| {
        first.contains(delimiter)
            && (delimiter == '\t' || first.is_ascii())
            && options.is_header(&first.split(delimiter).map(str::to_owned).collect::<Vec<_>>())
    };
    if !options.columns.is_empty() || ['\t', ',', ';', '|'].into_iter().any(is_header) {
        return csv::read(text, b'\t', options);
    }
    with_ids(text)?.map_or_else(|| without_ids(text), Ok)
}

/// `None` unless at least half of the lines begin with an id and a tab.
pub fn with_ids(text: &Spool) -> Result<Option<Table>> {
    let has_digit = |id: &str| id.contains(|c: char| c.is_ascii_digit());
    let (mut all, mut keyed, mut wide, mut numbered, mut first) = (0, 0, 0, 0, None);
    // The Chinese of the ids that have more than a word of it, as far as it differs.
    let (mut stems, mut wordy) = (HashSet::new(), Vec::new());
    for line in lines(text) {
        let (_, line) = line?;
        all += 1;
        let Some((id, rest)) = line.split_once('\t').filter(|(id, rest)| is_id(id.trim_end(), rest)) else { continue };
        keyed += 1;
        wide += usize::from(rest.trim_start().contains('\t'));
        numbered += usize::from(has_digit(id));
        first.get_or_insert_with(|| [id.to_owned(), rest.to_owned()]);
        let stem = String::from_iter(id.chars().filter(|&c| is_han(c)));
        if stem.chars().count() > 2 && stems.len() < 2 {
            stems.insert(stem);
            wordy.extend((wordy.len() < 2).then(|| id.to_owned()));
        }
    }
    let Some(first) = first.filter(|_| keyed * 2 >= all) else { return Ok(None) };
    let remedy = message!("name the text's column with {ReadTextColumns}, or {NAME_THE_COLUMNS}");
    if wide * 2 > keyed {
        let cause = "its lines have more than two cells between tabs, and no header names a \"text\" column";
        return Err(ReadError::NoTextColumn(message!("{cause}; {remedy}; {AS_THEY_ARE}")));
    }
    if keyed > 1 && !has_digit(&first[0]) && numbered == keyed - 1 {
        return Err(ReadError::NoTextColumn(message!(
            "its first line, {first:?}, could be a header or a row; {remedy}"
        )));
    }
    if stems.len() > 1 || wordy.len() == 1 {
        return Err(ReadError::NoTextColumn(message!(
            "what stands before a tab, such as {:?}, could be an id or a text; {NAME_THE_COLUMNS}; {AS_THEY_ARE}",
            wordy[0]
        )));
    }
    id_and_text(text, '\t').map(Some)
}

pub fn id_and_text(text: &Spool, delimiter: char) -> Result<Table> {
    let row = |line, whole: &str| {
        let (id, text) = whole.split_once([delimiter, '\t']).unwrap_or((whole, ""));
        let mut fields = Fields::default();
        fields.push("id", id.trim());
        fields.push("text", text.trim());
        let row = Row::new(line, &fields);
        match delimiter {
            '\t' if text.is_empty() => row.faulty(whole, "it needs an id, a tab and a text, as the other lines have"),
            '\t' if text.trim().contains('\t') => row.faulty(whole, "it has more cells than an id and a text"),
            _ => row,
        }
    };
    let format =
        Dialect::Csv { delimiter, above: String::new(), quoting: Quoting::None, headerless: true, unnamed: Vec::new() };
    let rows = RowStore::collect(lines(text).map(|line| line.map(|(number, whole)| row(number, &whole))))?;
    Ok(Table::new(format, vec!["id".into(), "text".into()], rows))
}

/// Every line is spoken whole.
pub fn whole_lines(text: &Spool) -> Result<Table> {
    Ok(Table { lines: count_lines(text)?, ..Table::of_lines(lines(text))? })
}

/// As [`whole_lines`], but refuses a file in which a part of each line may not be speech.
pub fn without_ids(text: &Spool) -> Result<Table> {
    let refuse = |cause: Message| Err(ReadError::NoTextColumn(message!("{cause}; otherwise {AS_THEY_ARE}")));
    let (mut all, mut keyed, mut amounts, mut first) = (0, 0, 0, None);
    for line in lines(text) {
        let (number, line) = line?;
        if line.contains('\t') {
            return refuse(message!(
                "line {number} has a tab; if the file is a table, name its columns with {ReadColumns}"
            ));
        }
        all += 1;
        if let Some((id, remedy)) = line_ids::find(&line) {
            keyed += 1;
            amounts += usize::from(line_ids::begins_with_an_amount(&line, all));
            first.get_or_insert_with(|| {
                message!("its lines have what may be ids, such as {id:?} on line {number}; if they are, {remedy}")
            });
        }
    }
    first
        .filter(|_| keyed > 1 && keyed * 3 >= all * 2 && amounts * 3 < keyed * 2)
        .map_or_else(|| whole_lines(text), refuse)
}

/// One word with none of a sentence's punctuation. It is ASCII, or has a digit and less Chinese than the `rest` of its line.
fn is_id(cell: &str, rest: &str) -> bool {
    let chinese = |text: &str| text.chars().filter(|&c| is_han(c)).count();
    !cell.contains(|c: char| c.is_whitespace() || "，。！？、；".contains(c))
        && (cell.is_ascii() || cell.contains(char::is_numeric) && chinese(cell) < chinese(rest))
}
