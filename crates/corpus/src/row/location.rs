//! Places inside a JSON value.

use std::collections::HashSet;
use std::fmt;

use serde_json::Value;
use serde_json_path::{JsonPath, PathElement};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    Key(String),
    Index(usize),
}

/// The steps from a value to one inside it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Location(pub Vec<Step>);

impl Location {
    /// The strings that any of `paths` matches, each once, in the order of the value's text.
    pub fn of_strings(paths: &[JsonPath], value: &Value) -> Vec<Self> {
        let step = |element: &PathElement| match element {
            PathElement::Name(key) => Step::Key((*key).into()),
            PathElement::Index(index) => Step::Index(*index),
        };
        let nodes = paths.iter().flat_map(|path| path.query_located(value)).filter(|node| node.node().is_string());
        let matched = HashSet::<_>::from_iter(nodes.map(|node| Self(node.location().iter().map(step).collect())));
        let mut found = Vec::new();
        Self::default().each_string(value, &mut |at, _| found.extend(matched.contains(at).then(|| at.clone())));
        found
    }

    /// Visits each string in `value`, which is here.
    pub fn each_string(&mut self, value: &Value, visit: &mut impl FnMut(&Self, &str)) {
        let mut enter = |step, inner| {
            self.0.push(step);
            self.each_string(inner, visit);
            self.0.pop();
        };
        match value {
            Value::Array(items) => items.iter().enumerate().for_each(|(index, item)| enter(Step::Index(index), item)),
            Value::Object(members) => members.iter().for_each(|(key, member)| enter(Step::Key(key.clone()), member)),
            Value::String(text) => visit(self, text),
            _ => {}
        }
    }

    /// Reads what [`Display`](fmt::Display) wrote.
    pub fn parse(text: &str) -> Option<Self> {
        let (mut rest, mut steps) = (text.strip_prefix('$')?, Vec::new());
        while !rest.is_empty() {
            if let Some(after) = rest.strip_prefix('.') {
                let key;
                (key, rest) = after.split_at(after.find(['.', '[']).unwrap_or(after.len()));
                steps.push(Step::Key(key.into()));
            } else {
                let after = rest.strip_prefix('[')?;
                let mut values = serde_json::Deserializer::from_str(after).into_iter();
                steps.push(match values.next()?.ok()? {
                    Value::String(key) => Step::Key(key),
                    index => Step::Index(index.as_u64()? as usize),
                });
                rest = after[values.byte_offset()..].strip_prefix(']')?;
            }
        }
        Some(Self(steps))
    }

    pub fn key(&self, key: &str) -> Self {
        self.join(&[Step::Key(key.into())])
    }

    pub fn index(&self, index: usize) -> Self {
        self.join(&[Step::Index(index)])
    }

    pub fn join(&self, steps: &[Step]) -> Self {
        Self([&self.0, steps].concat())
    }

    pub fn get<'a>(&self, value: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(value, |value, step| match step {
            Step::Key(key) => value.get(key),
            Step::Index(index) => value.get(index),
        })
    }

    pub fn get_mut<'a>(&self, value: &'a mut Value) -> Option<&'a mut Value> {
        self.0.iter().try_fold(value, |value, step| match step {
            Step::Key(key) => value.get_mut(key),
            Step::Index(index) => value.get_mut(index),
        })
    }

    /// The JSONPath of all places like it: each index is `*`.
    pub fn pattern(&self) -> String {
        let step = |step: &Step| if let Step::Index(_) = step { "[*]".into() } else { step.to_string() };
        format!("${}", self.0.iter().map(step).collect::<String>())
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_name = |key: &str| {
            key.starts_with(|c: char| !c.is_ascii_digit()) && key.chars().all(|c| c.is_alphanumeric() || c == '_')
        };
        match self {
            Self::Key(key) if is_name(key) => write!(f, ".{key}"),
            Self::Key(key) => write!(f, "[{}]", Value::from(&**key)),
            Self::Index(index) => write!(f, "[{index}]"),
        }
    }
}

/// As a JSONPath, such as `$.messages[0].content`.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("$")?;
        self.0.iter().try_for_each(|step| step.fmt(f))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use mishear_base::testing::seeded;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn a_location_is_written_as_a_path_that_finds_it(key in "[a1_ .'\"\\\\\\[\\]$文\n]{0,5}") {
            let value = json!({ &key: ["x", { &key: "y" }] });
            let location = Location::default().key(&key).index(1).key(&key);
            prop_assert_eq!(Location::parse(&location.to_string()), Some(location.clone()));
            let path = JsonPath::parse(&location.to_string()).unwrap();
            prop_assert_eq!(Location::of_strings(&[path], &value), [location]);
        }
    }
}
