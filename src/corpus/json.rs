//! Tables in JSON.

use super::fields::Fields;
use super::table::{Format, Row, Table, lines};

pub fn read_lines(text: &str) -> Result<Table, String> {
    let mut table = Table::new(Format::Jsonl);
    for (line, json) in lines(text) {
        add(&mut table, line, json);
    }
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
