//! Whether the values of a JSON column fit one Parquet type without a change.

use std::collections::HashMap;

use serde_json::value::RawValue;

/// What a column, or one place inside its cells, has held.
#[derive(Clone, Default)]
pub struct Seen {
    /// A list, an object, and any other value.
    shapes: [bool; 3],
    /// A whole number that a float would round.
    long_integer: bool,
    float: bool,
    items: Option<Box<Self>>,
    members: HashMap<String, Self>,
}

impl Seen {
    pub fn add(&mut self, json: &str) {
        match json.as_bytes().first() {
            None | Some(b'n') => {}
            Some(b'[') => {
                self.shapes[0] = true;
                let items: Vec<&RawValue> = serde_json::from_str(json).unwrap_or_default();
                items.into_iter().for_each(|item| self.items.get_or_insert_default().add(item.get()));
            }
            Some(b'{') => {
                self.shapes[1] = true;
                let members: HashMap<String, &RawValue> = serde_json::from_str(json).unwrap_or_default();
                members.into_iter().for_each(|(key, member)| self.members.entry(key).or_default().add(member.get()));
            }
            Some(_) => {
                let digits = json.trim_start_matches('-');
                self.shapes[2] = true;
                self.long_integer |= digits.len() > 15 && digits.bytes().all(|byte| byte.is_ascii_digit());
                self.float |= json.parse::<f64>().is_ok() && json.parse::<i64>().is_err();
            }
        }
    }

    pub fn fits_no_type(&self) -> bool {
        self.shapes.iter().filter(|seen| **seen).count() > 1
            || self.long_integer && self.float
            // Parquet has no empty group.
            || self.shapes[1] && self.members.is_empty()
            || self.items.as_deref().into_iter().chain(self.members.values()).any(Self::fits_no_type)
    }
}
