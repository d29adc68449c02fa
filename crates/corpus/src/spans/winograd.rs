//! The noun and the pronoun of a Winograd question, as in CLUEWSC: `span1_text` with `span1_index`, and so on.

use serde_json::Value;

use super::labels::{Carried, Labels, as_text, nearest, offset, offset_like};
use crate::row::edits::Edit;
use crate::row::location::Location;

const NAMES: [&str; 2] = ["span1", "span2"];

pub fn resembles(target: &Value) -> bool {
    NAMES.iter().all(|name| target[format!("{name}_text")].is_string() && !target[format!("{name}_index")].is_null())
}

pub fn read(text: &str, target: &Value) -> Labels {
    let (mut spans, mut faults, mut places) = (Vec::new(), Vec::new(), Vec::new());
    for name in NAMES {
        let [quote, start] = ["text", "index"].map(|part| format!("{name}_{part}"));
        let found = nearest(text, &as_text(&target[&quote]), offset(&target[&start]).unwrap_or(0));
        faults.extend(found.is_none().then(|| format!("the text does not have its {quote}, {}", target[&quote])));
        places.push((found.is_some().then_some(spans.len()), quote, target[&start].clone(), start));
        spans.extend(found.map(|bytes| (bytes, name.into())));
    }
    let labels = Labels::new(text, spans, move |heard| {
        let mut carried = Carried::default();
        for (span, quote, old, start) in &places {
            let now = span.and_then(|span| heard.span(span));
            carried.is_void |= now.is_none();
            let (text, index) = now.map_or(("", (-1).into()), |(text, span)| (text, offset_like(old, span.start)));
            let root = Location::default();
            carried.edits.extend([Edit::set(root.key(quote), text), Edit::set(root.key(start), index)]);
        }
        carried
    });
    Labels { faults, ..labels }
}
