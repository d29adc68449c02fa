//! Tables in JSON.

use serde_json::value::RawValue;

use super::fields::Fields;
use super::table::{Format, Row, Table, lines};

/// An array of objects, an object that holds only such an array, or one object a line.
pub fn read(text: &str) -> Result<Table, String> {
    let first_line = lines(text).next().map_or("", |(_, line)| line);
    let wrapped = serde_json::from_str::<std::collections::HashMap<String, Vec<&RawValue>>>(text).ok();
    let (key, items) = match wrapped.filter(|object| object.len() == 1).and_then(|object| object.into_iter().next()) {
        Some((key, items)) => (Some(key), items),
        None if first_line.starts_with('[') => {
            (None, serde_json::from_str(text).map_err(|cause| format!("it is not valid JSON: {cause}"))?)
        }
        None if first_line == "{" => return Err("it is not an array of objects, nor one object a line".into()),
        None => return read_lines(text),
    };
    let (mut table, mut line, mut counted) = (Table::new(Format::Json { key }), 1, 0);
    for item in items {
        let start = item.get().as_ptr().addr() - text.as_ptr().addr();
        line += text[counted..start].matches('\n').count();
        counted = start;
        add(&mut table, line, item.get());
    }
    require_an_object(table)
}

fn read_lines(text: &str) -> Result<Table, String> {
    let mut table = Table::new(Format::Jsonl);
    for (line, json) in lines(text) {
        add(&mut table, line, json);
    }
    require_an_object(table)
}

fn require_an_object(table: Table) -> Result<Table, String> {
    match table.rows.first().and_then(|row| Some((row.line, row.fault.as_ref()?))) {
        Some((line, fault)) if table.columns.is_empty() => Err(format!("line {line}: {}", fault.cause)),
        _ => Ok(table),
    }
}

fn add(table: &mut Table, line: usize, json: &str) {
    let row = match serde_json::from_str::<Fields>(json) {
        Ok(fields) => {
            for (name, _) in &fields.0 {
                if !table.columns.contains(name) {
                    table.columns.push(name.clone());
                }
            }
            Row::new(line, &fields)
        }
        Err(cause) => {
            let cause = cause.to_string().replace("at line 1 column", "at byte");
            Row::new(line, &Fields::default()).faulty(json, format!("it is not a valid JSON object: {cause}"))
        }
    };
    table.rows.push(row);
}
