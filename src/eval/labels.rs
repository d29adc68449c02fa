//! A cell's right answers.

use mishear_corpus::{Cell, Step, members};

/// `None` if it holds no label. An empty list says that the question has no answer.
pub fn read(cell: &Cell) -> Option<Vec<String>> {
    let text = cell.as_text();
    if !cell.json().starts_with('"') {
        return listed(cell);
    } else if text.trim().is_empty() {
        return None;
    }
    // A CSV file holds a list as JSON.
    if let Some(nested) = Cell::from_json(text.trim()).filter(Cell::is_nested) {
        return listed(&nested).or_else(|| listed(cell));
    }
    let parts = Vec::from_iter(text.split('|').filter(|each| !each.trim().is_empty()).map(String::from));
    if parts.is_empty() { listed(cell) } else { Some(parts) }
}

/// SQuAD has a list of objects with a `text`. On the Hugging Face Hub that is an object with a list of them.
fn listed(cell: &Cell) -> Option<Vec<String>> {
    if !cell.is_nested() {
        return (!cell.is_null()).then(|| vec![cell.text()]);
    }
    let is_wanted = |step: &Step| !matches!(step, Step::Key(key) if key != "text");
    let inner = Vec::from_iter(members(cell.json()).ok()?.into_iter().filter(|(step, _)| is_wanted(step)));
    let lists = inner.iter().map(|(_, json)| listed(&Cell::from_json(json)?)).collect::<Option<Vec<_>>>()?;
    (!lists.is_empty() || cell.json().starts_with('[')).then(|| lists.concat())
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
            assert_eq!(read(&Cell::new(&cell)).map(|labels| labels.join(";")).as_deref(), expected, "{cell}");
        }
    }
}
