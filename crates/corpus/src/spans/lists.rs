//! A list of tokens or of tags, in the forms that a cell can hold one.

use serde_json::Value;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    List,
    /// As a string, as in a CSV file.
    Json,
    /// One string, with spaces between the items.
    Spaced,
}

impl Form {
    pub fn read(cell: &Value) -> Option<(Self, Vec<Value>)> {
        match cell {
            Value::Array(items) => Some((Self::List, items.clone())),
            Value::String(text) if let Ok(items) = serde_json::from_str(text) => Some((Self::Json, items)),
            Value::String(text) => Some((Self::Spaced, text.split_whitespace().map(Value::from).collect())),
            _ => None,
        }
    }

    /// `None` unless each item is a string.
    pub fn read_words(cell: &Value) -> Option<(Self, Vec<String>)> {
        let (form, items) = Self::read(cell)?;
        Some((form, items.iter().map(|item| item.as_str().map(String::from)).collect::<Option<_>>()?))
    }

    pub fn write(self, items: Vec<Value>) -> Value {
        match self {
            Self::List => items.into(),
            Self::Json => Value::from(items).to_string().into(),
            Self::Spaced => Vec::from_iter(items.iter().map(super::labels::as_text)).join(" ").into(),
        }
    }
}
