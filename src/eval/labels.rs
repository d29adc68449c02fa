//! A cell's right answers.

use serde_json::Value;

use super::question::as_text;

/// `None` if it holds no label. An empty list says that the question has no answer.
pub fn read(cell: &Value) -> Option<Vec<String>> {
    match cell {
        Value::String(text) if text.trim().is_empty() => None,
        // A CSV file holds a list as JSON.
        Value::String(text) => match serde_json::from_str(text) {
            Ok(nested @ (Value::Array(_) | Value::Object(_))) => listed(&nested).or_else(|| listed(cell)),
            _ => Some(text.split('|').filter(|each| !each.trim().is_empty()).map(Into::into).collect())
                .filter(|each: &Vec<_>| !each.is_empty())
                .or_else(|| listed(cell)),
        },
        _ => listed(cell),
    }
}

/// SQuAD has a list of objects with a `text`. On the Hugging Face Hub that is an object with a list of them.
fn listed(cell: &Value) -> Option<Vec<String>> {
    match cell {
        Value::Null => None,
        Value::Array(items) => items.iter().map(listed).collect::<Option<Vec<_>>>().map(|lists| lists.concat()),
        Value::Object(members) => listed(members.get("text")?),
        _ => Some(vec![as_text(cell)]),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_usual_form_of_several_answers_is_read() {
        let cases = [
            (json!("台北"), Some("台北")),
            (json!(0), Some("0")),
            (json!("North|East"), Some("North;East")),
            (json!("|"), Some("|")),
            (json!(["a|b", 2]), Some("a|b;2")),
            (json!(r#"["甲", "乙"]"#), Some("甲;乙")),
            (json!("[甲]"), Some("[甲]")),
            (json!([{ "text": "甲", "answer_start": 1 }, { "text": "乙" }]), Some("甲;乙")),
            (json!({ "text": ["甲", "乙"], "answer_start": [1, 5] }), Some("甲;乙")),
            (json!({ "text": [] }), Some("")),
            (json!({ "start": 1 }), None),
            (json!(["甲", null]), None),
            (json!(" "), None),
            (json!(null), None),
        ];
        for (cell, expected) in cases {
            assert_eq!(read(&cell).map(|labels| labels.join(";")).as_deref(), expected, "{cell}");
        }
    }
}
