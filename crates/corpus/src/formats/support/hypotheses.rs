//! Joins references with transcripts that are in a file of their own, or on lines of their own.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use mishear_base::Remedy::{ReadFormat, ReadHypotheses};
use mishear_base::message;

use crate::io::error::Result;
use crate::row::fields::{Cell, Fields};
use crate::row::store::{Row, RowStore};
use crate::schema::dialect::Dialect;
use crate::schema::options::ReadOptions;
use crate::schema::table::Table;

pub const COLUMN: &str = "asr_text";

/// Rows are paired by their ids if both files have them, and otherwise in order. One that has no partner fails.
pub fn join(references: Table, heard: &Table, heard_path: &Path, options: &ReadOptions) -> Result<Table> {
    let other = heard_path.display();
    if references.columns.iter().any(|column| column == COLUMN) {
        return Err(message!("it has a column {COLUMN:?} of its own, so it needs no {ReadHypotheses}").into());
    }
    let (ours, theirs) = (options.id_column_among(&references.columns), options.id_column_among(&heard.columns));
    let column = options.transcript_column_among(&heard.columns).map_err(|cause| message!("in {other}, {cause}"))?;
    let are_lines = [&references, heard].iter().all(|table| table.format == Dialect::Txt);
    let ignores_case = references.format == Dialect::Trn && !has_twins(&references)? && !has_twins(heard)?;
    let key = |table: &Table, index: usize, id: Option<&String>| -> Result<(Row, String)> {
        let row = table.rows.get(index)?;
        let key = id.map_or_else(
            || if are_lines { row.line } else { index }.to_string(),
            |id| Fields::from_json(&row.json).text(id),
        );
        Ok((row, if ignores_case { key.to_lowercase() } else { key }))
    };
    if ours.is_some() != theirs.is_some() {
        return Err(message!("only one of it and {other} has ids; name the format of both with {ReadFormat}").into());
    } else if ours.is_none() {
        require_parallel(&references, heard, are_lines)
            .map_err(|counts| format!("{counts} in {other}; without ids, they must be as many"))?;
    }
    let mut unpaired = HashMap::new();
    for index in 0..heard.rows.len() {
        let (row, key) = key(heard, index, theirs.as_ref())?;
        if let Some(fault) = row.fault {
            return Err(format!("{other}, line {}: {}", row.line, fault.cause).into());
        } else if let Some(first) = unpaired.insert(key.clone(), index) {
            return Err(
                format!("{other} has the id {key:?} on lines {} and {}", heard.rows.line(first), row.line).into()
            );
        }
    }
    let partners = unpaired.clone();
    let transcript = |index| -> Result<Option<Cell>> {
        let row = heard.rows.get(index)?;
        let is_lacking = heard.columns.iter().rev().take(row.lacking).any(|name| *name == column);
        Ok(Fields::from_json(&row.json).get(&column).filter(|_| !is_lacking).cloned())
    };
    let mut pair = |index| -> Result<Row> {
        let (row, key) = key(&references, index, ours.as_ref())?;
        unpaired.remove(&key);
        Ok(match partners.get(&key) {
            Some(&partner) => with_transcript(row, transcript(partner)?),
            // A blank line: nothing was heard.
            None if are_lines => with_transcript(row, Some(Cell::new(""))),
            None => row.faulty("", format!("its id is not in {other}")),
        })
    };
    let paired = RowStore::collect((0..references.rows.len()).map(&mut pair))?;
    let mut unpaired = Vec::from_iter(unpaired);
    unpaired.sort_by_key(|(_, index)| *index);
    let alone = |(_, index): (String, usize)| -> Result<Row> {
        let (mut fields, own) = (Fields::default(), Fields::from_json(&heard.rows.get(index)?.json));
        ours.iter().zip(&theirs).for_each(|(ours, theirs)| fields.push(ours, own.text(theirs)));
        let cause = format!("line {} of {other} has no reference", heard.rows.line(index));
        Ok(with_transcript(Row::new(0, &fields), transcript(index)?).faulty("", cause))
    };
    let rows =
        RowStore::collect((0..paired.len()).map(|index| paired.get(index)).chain(unpaired.into_iter().map(alone)))?;
    Ok(with_column(Table { rows, ..references }))
}

/// How many lines of a trn file have each id.
fn id_counts(table: &Table) -> Result<HashMap<String, usize>> {
    let mut counts = HashMap::new();
    for index in 0..table.rows.len() {
        *counts.entry(Fields::from_json(&table.rows.get(index)?.json).text("id")).or_default() += 1;
    }
    Ok(counts)
}

/// Whether two of its ids differ only in case, which sclite otherwise ignores.
fn has_twins(table: &Table) -> Result<bool> {
    let mut seen = HashSet::new();
    Ok(id_counts(table)?.keys().any(|id| !seen.insert(id.to_lowercase())))
}

fn require_parallel(references: &Table, heard: &Table, are_lines: bool) -> Result<(), String> {
    let [ours, theirs] = [references, heard].map(|table| if are_lines { table.lines } else { table.rows.len() });
    // Blank lines at the end of a file do not count.
    let last = |table: &Table| table.rows.len().checked_sub(1).map_or(0, |last| table.rows.line(last));
    if ours == theirs || are_lines && ours.min(theirs) >= last(references).max(last(heard)) {
        return Ok(());
    }
    Err(format!("there are {ours} {} in it, and {theirs}", if are_lines { "lines" } else { "rows" }))
}

/// For one Kaldi or trn file in which each id has two lines: the reference, and then the transcript.
pub fn pair_lines(table: Table) -> Result<Table> {
    let (mut first_of, mut second_of, mut references) = (HashMap::new(), HashMap::new(), Vec::new());
    // Kaldi's `per_utt` names each line, fills gaps with stars, and has two more lines for each id.
    let kind = |row: &Row| Fields::from_json(&row.json).text("text").split(' ').next().unwrap_or_default().to_owned();
    let top: HashSet<_> =
        (0..table.rows.len().min(2)).map(|index| Ok(kind(&table.rows.get(index)?))).collect::<Result<_>>()?;
    let is_per_utt = top.contains("ref") && top.contains("hyp");
    let counts = if table.format == Dialect::Trn { id_counts(&table)? } else { HashMap::new() };
    let read = |index| -> Result<(Row, String, String)> {
        let row = table.rows.get(index)?;
        let fields = Fields::from_json(&row.json);
        let (id, text) = (fields.text("id"), fields.text("text"));
        // An id that is alone may have its partner in another case.
        let id = if counts.get(&id) == Some(&1) { id.to_lowercase() } else { id };
        let words = || Vec::from_iter(text.split_whitespace().skip(1).filter(|word| *word != "***")).join(" ");
        Ok((row, id, if is_per_utt { words() } else { text.clone() }))
    };
    for index in 0..table.rows.len() {
        let (row, id, _) = read(index)?;
        if is_per_utt && ["op", "#csid"].contains(&&*kind(&row)) {
            continue;
        }
        let first = *first_of.entry(id.clone()).or_insert(index);
        if first == index || row.fault.is_some() {
            references.push(index);
        } else if second_of.insert(first, index).is_some() {
            return Err(format!("line {}: the id {id:?} has a third line", row.line).into());
        }
    }
    if second_of.is_empty() {
        return Err(message!(
            "no id has a second line with its transcript; name a file of transcripts with {ReadHypotheses}"
        )
        .to_owned()
        .into());
    }
    let pair = |index| -> Result<Row> {
        let (row, _, text) = read(index)?;
        let mut fields = Fields::from_json(&row.json);
        fields.set("text", text);
        let row = Row { json: fields.to_json(), ..row };
        Ok(match second_of.get(&index) {
            Some(&second) => with_transcript(row, Some(Cell::new(read(second)?.2))),
            None if row.fault.is_some() => row,
            None => row.faulty("", "its id has no second line, with the transcript"),
        })
    };
    let rows = RowStore::collect(references.into_iter().map(pair))?;
    Ok(with_column(Table { rows, ..table }))
}

fn with_transcript(row: Row, transcript: Option<Cell>) -> Row {
    let mut fields = Fields::from_json(&row.json);
    fields.0.extend(transcript.map(|cell| (COLUMN.into(), cell)));
    Row { json: fields.to_json(), lacking: 0, ..row }
}

fn with_column(mut table: Table) -> Table {
    table.columns.push(COLUMN.into());
    Table { joined: 1, ..table }
}
