//! Slot values that quote their text and have no offset, such as those of CrossWOZ's dialogue acts.

use serde_json::Value;

use super::labels::{Labels, as_text, nearest};
use crate::row::edits::Edit;
use crate::row::location::Location;

const NAME_KEYS: [&str; 7] = ["intent", "act", "domain", "slot", "name", "type", "label"];
const VALUE_KEYS: [&str; 3] = ["value", "text", "entity"];

pub struct SlotValue {
    /// Its act, domain and slot, joined by `+`.
    pub name: String,
    pub value: String,
    at: Location,
    /// What goes if it is lost.
    whole: Location,
}

/// From a list of lists that end in the value, a list of objects with a `value`, or an object with a value or a list
/// of them for each slot. A slot that is only asked for has none.
pub fn list(labels: &Value) -> Option<Vec<SlotValue>> {
    let (root, mut all) = (Location::default(), Vec::new());
    let mut add = |name: String, value: &Value, at: Location, whole: Location| {
        let is_plain = !value.is_array() && !value.is_object();
        let value = Some(as_text(value)).filter(|text| !value.is_null() && !["", "none"].contains(&text.trim()));
        all.extend(value.map(|value| SlotValue { name, value, at, whole }));
        is_plain.then_some(())
    };
    let joined = |parts: &mut dyn Iterator<Item = &Value>| Vec::from_iter(parts.map(as_text)).join("+");
    for (slot, values) in labels.as_object().into_iter().flatten() {
        let places =
            values.as_array().map(|values| (0..values.len()).map(|index| root.key(slot).index(index)).collect());
        for at in places.unwrap_or_else(|| vec![root.key(slot)]) {
            add(slot.clone(), at.get(labels)?, at.clone(), at)?;
        }
    }
    for (index, item) in labels.as_array().into_iter().flatten().enumerate() {
        let whole = root.index(index);
        if let Some([names @ .., value]) = item.as_array().map(Vec::as_slice) {
            add(joined(&mut names.iter()), value, whole.index(names.len()), whole)?;
        } else {
            let key = VALUE_KEYS.into_iter().find(|key| item.get(key).is_some())?;
            add(joined(&mut NAME_KEYS.iter().filter_map(|key| item.get(key))), &item[key], whole.key(key), whole)?;
        }
    }
    (labels.is_array() || labels.is_object()).then_some(all)
}

pub fn read(text: &str, labels: &Value) -> Result<Labels, String> {
    let (mut spans, mut slots, mut unquoted) = (Vec::new(), Vec::new(), 0);
    for slot in list(labels).ok_or("there is no list of slots with their values")? {
        match nearest(text, &slot.value, 0).filter(|_| !is_a_class(&slot)) {
            Some(bytes) => {
                spans.push((bytes, slot.name.clone()));
                slots.push(slot);
            }
            None => unquoted += 1,
        }
    }
    let labels = Labels::new(text, spans, move |heard| {
        let edit = |(index, slot): (usize, &SlotValue)| match heard.span(index) {
            Some((now, _)) => (now != slot.value).then(|| Edit::set(slot.at.clone(), now)),
            None => Some(Edit(slot.whole.clone(), None)),
        };
        Vec::from_iter(slots.iter().enumerate().filter_map(edit)).into()
    });
    Ok(Labels { unquoted, ..labels })
}

/// Whether it is a yes, a no or the name of a domain, which the text has only by chance.
fn is_a_class(slot: &SlotValue) -> bool {
    ["是", "否", "有", "无", "無", "yes", "no"].contains(&&*slot.value) || slot.name.starts_with("Select+")
}
