//! Text files: one utterance a line, perhaps after its id.

use super::delimited;
use super::error::{ReadError, Result};
use super::fields::Fields;
use super::options::ReadOptions;
use super::quoting::Quoting;
use super::roles::NAME_THE_COLUMNS;
use super::rows::{Row, Rows};
use super::spool::Spool;
use super::table::{Format, Table};
use super::text::{count_lines, lines};
use crate::mandarin::is_han;

const AS_THEY_ARE: &str = "`ReadOptions::format = txt` speaks each line whole";

/// A table if the file has a header or its lines begin with an id and a tab, and otherwise plain lines.
pub fn read(text: &Spool, options: &ReadOptions) -> Result<Table> {
    // Excel saves a tab-separated table as .txt.
    let (_, first) = lines(text).next().transpose()?.unwrap_or_default();
    // 句子,是語言的單位 is a sentence.
    let is_header = |delimiter| {
        first.contains(delimiter)
            && (delimiter == '\t' || first.is_ascii())
            && options.is_header(&first.split(delimiter).map(str::to_owned).collect::<Vec<_>>())
    };
    if !options.columns.is_empty() || ['\t', ',', ';', '|'].into_iter().any(is_header) {
        return delimited::read(text, b'\t', options);
    }
    with_ids(text)?.map_or_else(|| whole_lines(text), Ok)
}

/// `None` unless at least half of the lines begin with an id and a tab.
pub fn with_ids(text: &Spool) -> Result<Option<Table>> {
    let has_digit = |id: &str| id.contains(|c: char| c.is_ascii_digit());
    let (mut all, mut keyed, mut wide, mut numbered, mut first, mut doubt) = (0, 0, 0, 0, None, None);
    for line in lines(text) {
        let (_, line) = line?;
        all += 1;
        let Some((id, rest)) = line.split_once('\t').filter(|(id, rest)| is_id(id.trim_end(), rest)) else { continue };
        keyed += 1;
        wide += usize::from(rest.trim_start().contains('\t'));
        numbered += usize::from(has_digit(id));
        first.get_or_insert_with(|| [id.to_owned(), rest.to_owned()]);
        if !id.is_ascii() && doubt.is_none() {
            doubt = Some(format!(
                "what stands before each tab, such as {id:?}, is read as an id; if it is not, {NAME_THE_COLUMNS}"
            ));
        }
    }
    let Some(first) = first.filter(|_| keyed * 2 >= all) else { return Ok(None) };
    let remedy = format!("name the text's column with `ReadOptions::text_columns`, or {NAME_THE_COLUMNS}");
    if wide * 2 > keyed {
        let cause = "its lines have more than two cells between tabs, and no header names a \"text\" column";
        return Err(ReadError::NoTextColumn(format!("{cause}; {remedy}; {AS_THEY_ARE}")));
    }
    if keyed > 1 && !has_digit(&first[0]) && numbered == keyed - 1 {
        return Err(ReadError::NoTextColumn(format!(
            "its first line, {first:?}, could be a header or a row; {remedy}"
        )));
    }
    Ok(Some(Table { doubts: doubt.into_iter().collect(), ..id_and_text(text, '\t')? }))
}

/// Kaldi's `text` file: an id, white space, and the rest of the line.
pub fn kaldi(text: &Spool) -> Result<Table> {
    id_and_text(text, ' ')
}

/// Whether each line begins with what may be an id, as in Kaldi's `text` file.
pub fn has_kaldi_ids(text: &Spool) -> Result<bool> {
    let is_no_word = |id: &str| id.is_ascii() && id.contains(|c: char| c.is_ascii_digit() || matches!(c, '_' | '-'));
    let has_id = |line: &str| line.split_whitespace().next().is_some_and(is_no_word);
    Ok(lines(text).try_fold(true, |all, line| line.map(|(_, line)| all && has_id(&line)))?)
}

/// sclite's trn: a text, and then its id in parentheses.
pub fn trn(text: &Spool) -> Result<Table> {
    let row = |(line, whole): (usize, String)| {
        let parts = whole.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
        let (text, id) = parts.unwrap_or((&whole, ""));
        let mut fields = Fields::default();
        fields.push("id", id.trim());
        fields.push("text", text.trim());
        let row = Row::new(line, &fields);
        match parts {
            None => row.faulty(&whole, "it does not end in an id in parentheses"),
            Some(_) if text.contains('{') && text.contains('/') => {
                row.faulty(&whole, "alternatives in braces cannot be read")
            }
            Some(_) => row,
        }
    };
    let rows = lines(text).filter(|line| !line.as_ref().is_ok_and(|(_, line)| line.starts_with(";;")));
    Ok(Table::new(Format::Trn, vec!["id".into(), "text".into()], Rows::collect(rows.map(|line| line.map(row)))?))
}

fn id_and_text(text: &Spool, delimiter: char) -> Result<Table> {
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
    let format = Format::Csv { delimiter, above: String::new(), quoting: Quoting::None, headerless: true };
    let rows = Rows::collect(lines(text).map(|line| line.map(|(number, whole)| row(number, &whole))))?;
    Ok(Table::new(format, vec!["id".into(), "text".into()], rows))
}

/// Every line is spoken whole, with a doubt where part of one may not be speech.
pub fn whole_lines(text: &Spool) -> Result<Table> {
    let is_numbered = |id: &str| id.is_ascii() && id.contains(|c: char| c.is_ascii_digit());
    // The separators that follow an id on every line so far, with the option that would read it.
    let mut ids =
        vec![(&[',', ';', '|'][..], "`ReadOptions::columns = id,text`"), (&[' '], "`ReadOptions::format = kaldi`")];
    let mut tab = None;
    let table = Table::of_lines(lines(text).inspect(|line| {
        let Ok((number, line)) = line else { return };
        tab = tab.or_else(|| line.contains('\t').then_some(*number));
        ids.retain(|(separators, _)| line.split_once(*separators).is_some_and(|(id, _)| is_numbered(id)));
    }))?;
    let tab = tab.map(|number| {
        format!("line {number} has a tab, and is spoken whole; if the file is a table, name its columns with `ReadOptions::columns`")
    });
    let ids = ids.first().filter(|_| table.rows.len() > 1);
    let ids = ids.map(|(_, option)| format!("each line's first word is spoken; if it is an id, pass {option}"));
    Ok(Table { doubts: tab.or(ids).into_iter().collect(), lines: count_lines(text)?, ..table })
}

/// One word with none of a sentence's punctuation. It is ASCII, or has a digit and less Chinese than the `rest` of its line.
fn is_id(cell: &str, rest: &str) -> bool {
    let chinese = |text: &str| text.chars().filter(|&c| is_han(c)).count();
    !cell.contains(|c: char| c.is_whitespace() || "，。！？、；".contains(c))
        && (cell.is_ascii() || cell.contains(char::is_numeric) && chinese(cell) < chinese(rest))
}
