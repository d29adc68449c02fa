//! Nested JSON, whose texts are found by JSONPath. A file that is one value is cut into rows around them.

use std::collections::{BTreeMap, HashMap};
use std::io;

use mishear_base::Message;
use mishear_base::Remedy::ReadTextColumns;
use mishear_base::message;
use mishear_text::unicode::is_prose;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json_path::JsonPath;

use crate::io::error::Result;
use crate::io::limits;
use crate::io::spool::Spool;
use crate::row::edits::members;
use crate::row::fields::Fields;
use crate::row::location::{Location, Step};
use crate::row::names::Columns;
use crate::row::non_finite;
use crate::row::paths::parse_paths;
use crate::row::store::{Row, RowStore};
use crate::schema::dialect::Dialect;
use crate::schema::table::{DocumentRow, Table};

/// In an object with more texts than this, each is a row alone.
const MOST_TEXTS: usize = 256;
const PATHS_NAMED: usize = 12;

/// The text as one value, if it is one and is within the limit.
pub fn whole(text: &Spool) -> Option<Value> {
    let json = io::read_to_string(text.reader()).ok()?;
    limits::check_document(&json, text.origin()).ok().and_then(|()| serde_json::from_str(&json).ok())
}

/// `None` if the text is several values, as JSON Lines are.
pub fn read(text: &Spool, paths: &[String]) -> Result<Option<Table>> {
    let json = io::read_to_string(text.reader())?;
    let mut values = serde_json::Deserializer::from_str(&json).into_iter::<IgnoredAny>();
    if values.next().is_some_and(|first| first.is_ok()) && values.next().is_some() {
        return Ok(None);
    }
    limits::check_document(&json, text.origin())?;
    let value: Value = serde_json::from_str(&json).map_err(|cause| format!("it is not valid JSON: {cause}"))?;
    let parsed = parse_paths(paths)?;
    for (path, parsed) in paths.iter().zip(&parsed) {
        if !parsed.query(&value).iter().any(|node| node.is_string()) {
            return Err(no_match(path, std::iter::once(value)).into());
        }
    }
    let records = records(&value, &parsed);
    drop(value);
    let mut found = HashMap::from_iter(records.iter().map(|record| (record.at.0.clone(), "")));
    find_each(&json, &mut Vec::new(), records.iter().map(|record| record.at.0.len()).max().unwrap_or(0), &mut found)?;

    let mut columns = Columns::default();
    let rows = RowStore::collect(records.iter().map(|record| {
        let own = found[&record.at.0[..]];
        limits::check_row(own).map_err(|cause| format!("{}: {cause}", record.at))?;
        let own = if record.is_string { format!(r#"{{"text":{own}}}"#).into() } else { non_finite::set_aside(own) };
        let fields = serde_json::from_str::<Fields>(&own);
        let fields = fields.map_err(|cause| format!("{}: {cause}", record.at))?;
        columns.add(&fields)?;
        Ok::<_, String>(Row::new(0, &fields))
    }))?;
    let table = Table::new(Dialect::Document { copy: text.sha256()? }, columns.names, rows);
    Ok(Some(Table { paths: paths.into(), records, copy: Some(text.clone()), ..table }))
}

/// The rows of a document. A text's row is its item of the outermost array, where the document is one, and
/// otherwise the innermost object around it.
pub fn records(document: &Value, paths: &[JsonPath]) -> Vec<DocumentRow> {
    let mut texts = Location::of_strings(paths, document);
    texts.retain(|at| at.get(document).and_then(Value::as_str).and_then(non_finite::word_of).is_none());
    let depth_of_row = |Location(steps): &Location| {
        let mut objects = (1..steps.len()).filter(|&depth| matches!(steps[depth], Step::Key(_)));
        if document.is_array() { objects.next() } else { objects.next_back() }
    };
    let mut counts = HashMap::<&[Step], usize>::new();
    for (text, depth) in texts.iter().filter_map(|text| Some((text, depth_of_row(text)?))) {
        *counts.entry(&text.0[..depth]).or_default() += 1;
    }
    let (mut records, mut index_of) = (Vec::<DocumentRow>::new(), HashMap::new());
    for text in &texts {
        let depth = depth_of_row(text).filter(|&depth| counts[&text.0[..depth]] <= MOST_TEXTS);
        let (at, inside) = text.0.split_at(depth.unwrap_or(text.0.len()));
        let index = *index_of.entry(at).or_insert(records.len());
        if index == records.len() {
            records.push(DocumentRow { at: Location(at.into()), is_string: depth.is_none(), texts: Vec::new() });
        }
        records[index].texts.push(if depth.is_some() {
            Location(inside.into())
        } else {
            Location::default().key("text")
        });
    }
    records
}

/// Gives each of the places in `found` its own JSON, in which numbers are as they were written.
pub fn find_each<'a>(
    json: &'a str,
    at: &mut Vec<Step>,
    deepest: usize,
    found: &mut HashMap<Vec<Step>, &'a str>,
) -> Result<(), String> {
    if let Some(own) = found.get_mut(&at[..]) {
        *own = json;
    }
    if at.len() < deepest && json.trim_start().starts_with(['[', '{']) {
        let placed = |cause: serde_json::Error| format!("{}: {cause}", Location(at.clone()));
        if json.trim_start().starts_with('{') {
            // Of a key that is there twice, a path would find only the last.
            serde_json::from_str::<Fields>(json).map_err(placed)?;
        }
        for (step, member) in members(json).map_err(placed)? {
            at.push(step);
            find_each(member, at, deepest, found)?;
            at.pop();
        }
    }
    Ok(())
}

pub fn no_match(path: &str, values: impl Iterator<Item = Value>) -> String {
    let others = text_paths(values, 0).map_or("it holds no sentences".into(), |paths| format!("text is at:{paths}"));
    format!("the path {path} matches no string; {others}")
}

/// What to say of a file with no text column, if it has sentences deeper than `flat` steps.
pub fn advice(values: impl Iterator<Item = Value>, flat: usize) -> Option<Message> {
    let paths = text_paths(values, flat)?;
    Some(message!("it is nested, so name its texts by a path, with {ReadTextColumns}; text is at:{paths}"))
}

/// A line for each, with the one that holds most first.
fn text_paths(values: impl Iterator<Item = Value>, flat: usize) -> Option<String> {
    let (mut paths, mut is_nested) = (BTreeMap::<String, usize>::new(), false);
    for value in values {
        // A file may have a key for each of its items, as CrossWOZ has for each dialogue.
        let is_by_id =
            value.as_object().is_some_and(|all| all.len() > PATHS_NAMED && all.values().all(Value::is_object));
        Location::default().each_string(&value, &mut |at, text| {
            if is_prose(text) {
                is_nested |= at.0.len() > flat;
                let pattern =
                    if is_by_id { format!("$.*{}", &Location(at.0[1..].into()).pattern()[1..]) } else { at.pattern() };
                *paths.entry(pattern).or_default() += text.len();
            }
        });
    }
    let mut paths = Vec::from_iter(paths);
    paths.sort_by_key(|(_, bytes)| std::cmp::Reverse(*bytes));
    is_nested.then(|| paths.iter().take(PATHS_NAMED).map(|(path, _)| format!("\n  {path}")).collect())
}
