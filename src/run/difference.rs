//! How two records of settings differ, key by key.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::Value;

/// One setting that differs, by its keys.
pub struct Difference {
    pub path: Vec<String>,
    pub was: Value,
    pub now: Value,
}

impl Difference {
    pub fn keys(&self) -> Vec<&str> {
        self.path.iter().map(String::as_str).collect()
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.path.join("."))?;
        match (&self.was, &self.now) {
            (Value::Null, Value::Object(_)) => f.write_str("not in the run"),
            (Value::Object(_), Value::Null) => f.write_str("in the run, but not asked for now"),
            (was, now) => write!(f, "was {was}, now {now}"),
        }
    }
}

pub fn differences(stored: &Value, asked: &Value) -> Vec<Difference> {
    let (mut found, mut left) = (Vec::new(), vec![(Vec::new(), stored, asked)]);
    while let Some((path, was, now)) = left.pop() {
        match (was, now) {
            _ if was == now => {}
            (Value::Object(one), Value::Object(other)) => {
                let keys: BTreeSet<_> = one.keys().chain(other.keys()).collect();
                let below = |key: &String| ([&path[..], std::slice::from_ref(key)].concat(), &was[key], &now[key]);
                left.extend(keys.into_iter().rev().map(below));
            }
            _ => found.push(Difference { path, was: was.clone(), now: now.clone() }),
        }
    }
    found
}
