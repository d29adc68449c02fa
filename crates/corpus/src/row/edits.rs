//! Changes to a JSON text that leave the rest of its bytes as they are.

use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::row::location::{Location, Step};

/// A new value for a place, which may be a new key; or `None`, to remove what is there.
///
/// Indices are those before any edit. Of two edits at one place the later counts, and a removal counts over any.
#[derive(Debug, Clone)]
pub struct Edit(pub Location, pub Option<Value>);

impl Edit {
    pub fn set(at: Location, value: impl Into<Value>) -> Self {
        Self(at, Some(value.into()))
    }

    /// The same edit, for the value that has this one at `outer`.
    pub fn within(self, outer: &Location) -> Self {
        Self(outer.join(&self.0.0), self.1)
    }

    /// The same edit, for the value at `inner`, if it is of that.
    pub fn inside(&self, inner: &Location) -> Option<Self> {
        Some(Self(Location(self.0.0.strip_prefix(&inner.0[..])?.into()), self.1.clone()))
    }

    pub fn apply(edits: &[Self], json: &str) -> serde_json::Result<String> {
        let mut out = String::with_capacity(json.len());
        write(json, &Vec::from_iter(edits.iter().map(|Self(at, value)| (&at.0[..], value.as_ref()))), &mut out)?;
        Ok(out)
    }
}

/// The steps that are left, and the new value.
type Pending<'a> = (&'a [Step], Option<&'a Value>);

fn write(json: &str, edits: &[Pending], out: &mut String) -> serde_json::Result<()> {
    let mut inner = BTreeMap::<&Step, Vec<Pending>>::new();
    for &(steps, value) in edits {
        if let [step, rest @ ..] = steps {
            inner.entry(step).or_default().push((rest, value));
        }
    }
    let whole = edits.iter().rev().find_map(|(steps, value)| value.filter(|_| steps.is_empty()));
    if whole.is_some() || inner.is_empty() {
        out.push_str(whole.map(Value::to_string).as_deref().unwrap_or(json));
        return Ok(());
    }
    let (mut end, mut is_first) = (json.len() - json.trim_start().len() + 1, true);
    let members = members(json)?;
    out.push_str(&json[..end]);
    for (index, (step, member)) in members.into_iter().enumerate() {
        // What leads up to a member is a comma, white space and its key.
        let start = member.as_ptr().addr() - json.as_ptr().addr();
        let (lead, edits) = (&json[end..start], inner.remove(&step).unwrap_or_default());
        end = start + member.len();
        if !edits.iter().any(|edit| matches!(edit, ([], None))) {
            out.push_str(lead.split_once(',').filter(|_| is_first && index > 0).map_or(lead, |(_, rest)| rest));
            write(member, &edits, out)?;
            is_first = false;
        }
    }
    for (step, edits) in inner {
        if let (Step::Key(key), Some(([], Some(value)))) = (step, edits.last()) {
            let comma = if std::mem::take(&mut is_first) { "" } else { "," };
            out.push_str(&format!("{comma}{}:{value}", Value::from(&**key)));
        }
    }
    out.push_str(&json[end..]);
    Ok(())
}

/// The value at this place, as it is written in `json`.
pub fn json_at<'a>(json: &'a str, at: &Location) -> Option<&'a str> {
    at.0.iter().try_fold(json, |json, step| Some(members(json).ok()?.into_iter().find(|(own, _)| own == step)?.1))
}

/// The members of an array or an object, as parts of `json`, in their order.
pub fn members(json: &str) -> serde_json::Result<Vec<(Step, &str)>> {
    if json.trim_start().starts_with('[') {
        let items: Vec<&RawValue> = serde_json::from_str(json)?;
        return Ok(items.into_iter().enumerate().map(|(index, item)| (Step::Index(index), item.get())).collect());
    }
    let members: BTreeMap<String, &RawValue> = serde_json::from_str(json)?;
    let mut members = Vec::from_iter(members.into_iter().map(|(key, member)| (Step::Key(key), member.get())));
    members.sort_by_key(|(_, member)| member.as_ptr());
    Ok(members)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_edited_changes() {
        let json = " {\"b\": [ 1.50, \"\\u4e00\",\n {\"a,\": 1e2} ], \"a\": {}}\n";
        let edited = |edits: &[(&str, Option<&str>)]| {
            let edit = |&(at, value): &(_, Option<&str>)| Edit(Location::parse(at).unwrap(), value.map(Value::from));
            Edit::apply(&Vec::from_iter(edits.iter().map(edit)), json).unwrap()
        };
        assert_eq!(edited(&[]), json);
        assert_eq!(edited(&[("$.b[1]", Some("x")), ("$.b[1]", Some("二"))]), json.replace("\\u4e00", "二"));
        assert_eq!(
            edited(&[("$.b[0]", None), ("$.b[2][\"a,\"]", Some("x"))]),
            json.replace(" 1.50,", "").replace("1e2", "\"x\"")
        );
        assert_eq!(edited(&[("$.b", None), ("$.b[1]", Some("x")), ("$.a.c", Some("y"))]), " { \"a\": {\"c\":\"y\"}}\n");
        assert_eq!(edited(&[("$.b", None), ("$.a", None), ("$.c", Some("y"))]), " {\"c\":\"y\"}\n");
    }
}
