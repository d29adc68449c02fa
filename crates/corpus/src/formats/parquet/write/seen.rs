//! Whether the values of a JSON column fit one Parquet type without a change.

use std::collections::HashMap;

use serde_json::value::RawValue;

/// What a column, or one place inside its cells, has held.
#[derive(Clone, Default)]
pub struct Seen {
    /// A bit for each kind of value.
    kinds: u8,
    items: Option<Box<Self>>,
    members: HashMap<String, Self>,
}

const LIST: u8 = 1;
const OBJECT: u8 = 2;
const TEXT: u8 = 4;
const BOOLEAN: u8 = 8;
const INTEGER: u8 = 16;
const FLOAT: u8 = 32;
/// A whole number that a float would round.
const LONG_INTEGER: u8 = 64;
const NULL: u8 = 128;

impl Seen {
    /// Says whether it held anything of a new kind, or in a new place.
    pub fn add(&mut self, json: &str) -> bool {
        let mut is_new = false;
        let kind = match json.as_bytes().first() {
            None | Some(b'n') => NULL,
            Some(b'[') => {
                let items: Vec<&RawValue> = serde_json::from_str(json).unwrap_or_default();
                items.into_iter().for_each(|item| is_new |= self.items.get_or_insert_default().add(item.get()));
                LIST
            }
            Some(b'{') => {
                let members: HashMap<String, &RawValue> = serde_json::from_str(json).unwrap_or_default();
                for (key, member) in members {
                    is_new |= self.members.entry(key).or_default().add(member.get());
                }
                OBJECT
            }
            Some(b'"') => TEXT,
            Some(b't' | b'f') => BOOLEAN,
            Some(_) => {
                let digits = json.trim_start_matches('-');
                let is_long = digits.len() > 15 && digits.bytes().all(|byte| byte.is_ascii_digit());
                (u8::from(is_long) * LONG_INTEGER) | if json.parse::<i64>().is_ok() { INTEGER } else { FLOAT }
            }
        };
        is_new |= !self.has(kind);
        self.kinds |= kind;
        is_new
    }

    fn has(&self, kinds: u8) -> bool {
        self.kinds & kinds == kinds
    }

    pub fn fits_no_type(&self) -> bool {
        let shapes = [LIST, OBJECT, TEXT | BOOLEAN | INTEGER | FLOAT];
        shapes.iter().filter(|&shape| self.kinds & shape != 0).count() > 1
            || self.has(LONG_INTEGER | FLOAT)
            // Parquet has no empty group.
            || self.has(OBJECT) && self.members.is_empty()
            || self.items.as_deref().into_iter().chain(self.members.values()).any(Self::fits_no_type)
    }
}
