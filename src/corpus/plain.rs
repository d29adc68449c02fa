//! Text files: one utterance a line, perhaps after its id.

use super::delimited;
use super::fields::Fields;
use super::quoting::Quoting;
use super::roles::{NAME_THE_COLUMNS, Wanted};
use super::table::{Format, Row, Table, lines};
use crate::mandarin::is_han;

const AS_THEY_ARE: &str = "--input-format txt speaks each line whole";

/// A table if the file has a header or its lines begin with an id and a tab, and otherwise plain lines.
pub fn read(text: &str, wanted: &Wanted) -> Result<Table, String> {
    // Excel saves a tab-separated table as .txt.
    let first = lines(text).next().map_or("", |(_, line)| line);
    // 句子,是語言的單位 is a sentence.
    let is_header = |delimiter| {
        first.contains(delimiter)
            && (delimiter == '\t' || first.is_ascii())
            && wanted.is_header(&first.split(delimiter).map(str::to_owned).collect::<Vec<_>>())
    };
    if !wanted.columns.is_empty() || ['\t', ',', ';', '|'].into_iter().any(is_header) {
        return delimited::read(text, b'\t', wanted);
    }
    with_ids(text).unwrap_or_else(|| Ok(whole_lines(text)))
}

/// `None` unless at least half of the lines begin with an id and a tab.
pub fn with_ids(text: &str) -> Option<Result<Table, String>> {
    let keyed =
        || lines(text).filter_map(|(_, line)| line.split_once('\t')).filter(|(id, rest)| is_id(id.trim_end(), rest));
    let count = keyed().count();
    if count == 0 || count * 2 < lines(text).count() {
        return None;
    }
    if keyed().filter(|(_, rest)| rest.trim_start().contains('\t')).count() * 2 > count {
        return Some(Err(format!(
            "its lines have more than two cells between tabs, and no header names a \"text\" column; name the \
             text's column with --text-column, or {NAME_THE_COLUMNS}; {AS_THEY_ARE}"
        )));
    }
    let has_digit = |(id, _): (&str, &str)| id.contains(|c: char| c.is_ascii_digit());
    if let Some((id, name)) =
        keyed().next().filter(|&first| count > 1 && !has_digit(first) && keyed().skip(1).all(has_digit))
    {
        return Some(Err(format!(
            "its first line, {:?}, could be a header or a row; name the text's column with --text-column, or {NAME_THE_COLUMNS}",
            [id, name]
        )));
    }
    let doubt = keyed().find(|(id, _)| !id.is_ascii()).map(|(id, _)| {
        format!("what stands before each tab, such as {id:?}, is read as an id; if it is not, {NAME_THE_COLUMNS}")
    });
    Some(Ok(Table { doubts: doubt.into_iter().collect(), ..id_and_text(text, '\t') }))
}

/// Kaldi's `text` file: an id, white space, and the rest of the line.
pub fn kaldi(text: &str) -> Table {
    id_and_text(text, ' ')
}

fn id_and_text(text: &str, delimiter: char) -> Table {
    let row = |(line, whole): (usize, &str)| {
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
    let format = Format::Csv { delimiter, above: String::new(), quoting: Quoting::None, headerless: true };
    Table { columns: vec!["id".into(), "text".into()], rows: lines(text).map(row).collect(), ..Table::new(format) }
}

/// Every line is spoken whole, with a doubt where part of one may not be speech.
pub fn whole_lines(text: &str) -> Table {
    let tab = lines(text).find(|(_, line)| line.contains('\t')).map(|(number, _)| {
        format!("line {number} has a tab, and is spoken whole; if the file is a table, name its columns with --columns")
    });
    let all_have_ids = |separators: &[char]| {
        let is_numbered = |id: &str| id.is_ascii() && id.contains(|c: char| c.is_ascii_digit());
        let has_id = |(_, line): (usize, &str)| line.split_once(separators).is_some_and(|(id, _)| is_numbered(id));
        lines(text).nth(1).is_some() && lines(text).all(has_id)
    };
    let ids = [(&[',', ';', '|'][..], "--columns id,text"), (&[' '], "--input-format kaldi")]
        .into_iter()
        .find(|(separators, _)| all_have_ids(separators))
        .map(|(_, option)| format!("each line's first word is spoken; if it is an id, pass {option}"));
    Table { doubts: tab.or(ids).into_iter().collect(), ..Table::of_lines(lines(text)) }
}

/// One word with none of a sentence's punctuation. It is ASCII, or has a digit and less Chinese than the `rest` of its line.
fn is_id(cell: &str, rest: &str) -> bool {
    let chinese = |text: &str| text.chars().filter(|&c| is_han(c)).count();
    !cell.contains(|c: char| c.is_whitespace() || "，。！？、；".contains(c))
        && (cell.is_ascii() || cell.contains(char::is_numeric) && chinese(cell) < chinese(rest))
}
