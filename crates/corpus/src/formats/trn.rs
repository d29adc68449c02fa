//! sclite's trn: a text, and then its id in parentheses. `{ a / b }` allows either word, and `@` is no word.

use mishear_text::score::Norm;

use crate::formats::support::format::Format;
use crate::formats::support::hypotheses;
use crate::formats::support::lines::{Lines, text_on_one_line};
use crate::io::error::Result;
use crate::io::spool::Spool;
use crate::io::text::lines;
use crate::row::fields::Fields;
use crate::row::store::{Row, RowStore};
use crate::schema::dialect::Dialect;
use crate::schema::faults::LONGEST_TEXT;
use crate::schema::table::Table;

pub const TRN: Format = Format {
    write: Some(|out, shape| Ok(Lines::new(out, &shape.charset, |_, row| Ok(line(row))))),
    is_extensible: false,
    ..Format::new("trn", &["trn"], |text, _| read(text))
};

/// Of one pair of braces, and of a whole transcript.
const MOST_SPELLINGS: usize = 64;

/// The stretches of a text, each with the ways in which it may be spelt.
type Choices = Vec<Vec<String>>;

fn line(row: &Fields) -> String {
    format!("{} ({})\n", text_on_one_line(row), row.text("id"))
}

fn read(text: &Spool) -> Result<Table> {
    let row = |(line, whole): (usize, String)| {
        let parts = whole.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
        let (text, id) = parts.unwrap_or((&whole, ""));
        let mut fields = Fields::default();
        fields.push("id", id.trim());
        fields.push("text", text.trim());
        let row = Row::new(line, &fields);
        if parts.is_some() { row } else { row.faulty(&whole, "it does not end in an id in parentheses") }
    };
    let rows = lines(text).filter(|line| !line.as_ref().is_ok_and(|(_, line)| line.starts_with(";;")));
    Ok(Table::new(Dialect::Trn, vec!["id".into(), "text".into()], RowStore::collect(rows.map(|line| line.map(row)))?))
}

/// Leaves each text in one spelling: that which is closest to its transcript, or with no transcript, the first.
pub fn settle(table: Table) -> Result<Table> {
    let settle = |index| -> Result<Row> {
        let row = table.rows.get(index)?;
        let mut fields = Fields::from_json(&row.json);
        let (text, heard) = (fields.text("text"), fields.get(hypotheses::COLUMN).map(|cell| cell.text()));
        let texts = || heard.iter().chain([&text]);
        if row.fault.is_some()
            || !texts().any(|text| has_syntax(text))
            || texts().any(|text| text.chars().count() > LONGEST_TEXT)
        {
            return Ok(row);
        }
        Ok(match closest_pair(&text, heard.as_deref()) {
            Ok((text, heard)) => {
                fields.set("text", text);
                heard.into_iter().for_each(|heard| fields.set(hypotheses::COLUMN, heard));
                Row { json: fields.to_json(), ..row }
            }
            Err(cause) => row.faulty("", cause),
        })
    };
    let rows = RowStore::collect((0..table.rows.len()).map(settle))?;
    Ok(Table { rows, ..table })
}

fn has_syntax(text: &str) -> bool {
    text.contains('{') && text.contains('/') || text.split_whitespace().any(|word| word == "@")
}

fn closest_pair(text: &str, heard: Option<&str>) -> Result<(String, Option<String>), String> {
    let said = parse(text)?;
    let Some(heard) = heard else { return Ok((spell(said.iter().map(|ways| &ways[0])), None)) };
    let units = |text: &String| Ok(Vec::from_iter(Norm::default().text(text).map_err(|e| e.to_string())?.chars()));
    let said_units = said.iter().map(|ways| ways.iter().map(units).collect()).collect::<Result<Vec<_>, String>>()?;
    let closest = |heard: String| Ok((closest(&said_units, &units(&heard)?), heard));
    let pairs = spellings(&parse(heard)?)?.into_iter().map(closest).collect::<Result<Vec<_>, String>>()?;
    let ((_, chosen), heard) = pairs.into_iter().min_by_key(|((errors, _), _)| *errors).unwrap_or_default();
    Ok((spell(said.iter().zip(chosen).map(|(ways, way)| &ways[way])), Some(heard)))
}

fn parse(text: &str) -> Result<Choices, String> {
    // Where slashes stand apart, one inside a word is part of it.
    let are_apart = text.contains(" / ");
    let has_braces = text.contains('{') && text.contains('/');
    // The stretches so far, and for each brace that is open, those before it and its finished alternatives.
    let (mut stretches, mut open, mut words) = (Choices::new(), Vec::<(Choices, Vec<String>)>::new(), String::new());
    for (at, c) in text.char_indices() {
        let is_apart = || text[..at].ends_with([' ', '{', '}']) || text[at + 1..].starts_with([' ', '{', '}']);
        let parts = c == '/' && !open.is_empty() && (!are_apart || is_apart());
        if !(parts || has_braces && matches!(c, '{' | '}')) {
            words.push(c);
            continue;
        }
        stretches.push(vec![std::mem::take(&mut words)]);
        if c == '{' {
            open.push((std::mem::take(&mut stretches), Vec::new()));
            continue;
        }
        let (mut before, mut ways) = open.pop().ok_or("a brace closes that was never opened")?;
        ways.extend(spellings(&std::mem::take(&mut stretches))?);
        if c == '}' {
            before.push(ways);
            stretches = before;
        } else {
            open.push((before, ways));
        }
    }
    stretches.push(vec![words]);
    if open.is_empty() { Ok(stretches) } else { Err("a brace is not closed".into()) }
}

fn spellings(choices: &Choices) -> Result<Vec<String>, String> {
    choices.iter().try_fold(vec![String::new()], |starts, ways| {
        if starts.len() * ways.len() > MOST_SPELLINGS {
            return Err(format!("its alternatives give more than {MOST_SPELLINGS} spellings, which is the limit"));
        }
        Ok(starts.iter().flat_map(|start| ways.iter().map(move |way| spell([start, way].into_iter()))).collect())
    })
}

fn spell<'a>(stretches: impl Iterator<Item = &'a String>) -> String {
    Vec::from_iter(stretches.flat_map(|words| words.split_whitespace()).filter(|word| *word != "@")).join(" ")
}

/// The least edit distance from `heard`, and the first way of each stretch that reaches it.
fn closest(said: &[Vec<Vec<char>>], heard: &[char]) -> (u32, Vec<usize>) {
    let (start, backwards) = (Vec::from_iter(0..=heard.len() as u32), Vec::from_iter(heard.iter().rev().copied()));
    // For each stretch, the least cost of all that follows it, against each end of `heard`.
    let mut ahead = vec![start.clone()];
    for ways in said.iter().skip(1).rev() {
        let costs = ways.iter().map(|way| advance(&ahead[ahead.len() - 1], way.iter().rev(), &backwards));
        let least = costs.reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| a.min(b)).collect());
        ahead.extend(least);
    }
    let (mut costs, mut chosen) = (start, Vec::new());
    for (ways, rest) in said.iter().zip(ahead.iter().rev()) {
        let total = |costs: &Vec<u32>| costs.iter().zip(rest.iter().rev()).map(|(a, b)| a + b).min();
        let each = ways.iter().map(|way| advance(&costs, way.iter(), heard)).enumerate();
        let (way, next) = each.min_by_key(|(_, costs)| total(costs)).unwrap_or_default();
        chosen.push(way);
        costs = next;
    }
    (costs[heard.len()], chosen)
}

/// From the edit distances to each start of `heard`, those after `said` as well.
fn advance<'a>(costs: &[u32], said: impl Iterator<Item = &'a char>, heard: &[char]) -> Vec<u32> {
    said.fold(costs.to_vec(), |above, c| {
        let mut row = vec![above[0] + 1];
        for (index, other) in heard.iter().enumerate() {
            row.push((above[index] + u32::from(c != other)).min(above[index + 1] + 1).min(row[index] + 1));
        }
        row
    })
}
