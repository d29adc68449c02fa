//! Finds elements in a part of a workbook, so that they can be replaced and every other byte kept.

use std::ops::Range;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub struct Element<'a> {
    tag: BytesStart<'a>,
    /// Its place, with its tags.
    pub bytes: Range<usize>,
    /// What stands between its tags.
    pub inner: &'a str,
}

/// The outermost elements of this name, whatever their namespace's prefix.
pub fn elements<'a>(xml: &'a str, name: &str) -> Result<Vec<Element<'a>>> {
    let (mut reader, mut found) = (Reader::from_str(xml), Vec::new());
    loop {
        let start = reader.buffer_position() as usize;
        let (tag, inner) = match reader.read_event()? {
            Event::Start(tag) if tag.local_name().as_ref() == name => {
                let inner = reader.read_to_end(tag.name())?;
                (tag, &xml[inner.start as usize..inner.end as usize])
            }
            Event::Empty(tag) if tag.local_name().as_ref() == name => (tag, ""),
            Event::Eof => return Ok(found),
            _ => continue,
        };
        found.push(Element { tag, bytes: start..reader.buffer_position() as usize, inner });
    }
}

impl Element<'_> {
    pub fn attribute(&self, name: &str) -> Option<String> {
        let found = self.tag.attributes().flatten().find(|attribute| attribute.key.local_name().as_ref() == name)?;
        Some(found.normalized_value(XmlVersion::Explicit1_0).ok()?.into())
    }

    /// With its colon, or empty.
    pub fn prefix(&self) -> String {
        self.tag.name().prefix().map_or_else(String::new, |prefix| format!("{}:", prefix.as_ref()))
    }

    /// A row or a cell, at another place and with other content.
    pub fn moved(&self, place: &str, inner: &str) -> String {
        self.with(&[("r", place)], inner)
    }

    /// With these attributes set, and other content.
    pub fn with(&self, set: &[(&str, &str)], inner: &str) -> String {
        let mut tag = BytesStart::new(self.tag.name().as_ref().to_owned());
        tag.extend_attributes(set.iter().copied());
        // A row's span of columns is only a hint, which a new cell would make wrong.
        let stays = |name: &str| name != "spans" && set.iter().all(|(other, _)| *other != name);
        tag.extend_attributes(self.tag.attributes().flatten().filter(|other| stays(other.key.as_ref())));
        format!("<{}>{inner}</{}>", &*tag, self.tag.name().as_ref())
    }
}

/// Replaces each element of this name for which `change` has a text.
pub fn replace(xml: &str, name: &str, mut change: impl FnMut(&Element) -> Result<Option<String>>) -> Result<String> {
    let (mut out, mut end) = (String::with_capacity(xml.len()), 0);
    for element in elements(xml, name)? {
        if let Some(new) = change(&element)? {
            out.extend([&xml[end..element.bytes.start], &new]);
            end = element.bytes.end;
        }
    }
    Ok(out + &xml[end..])
}

pub fn remove(xml: &str, name: &str, is_unwanted: impl Fn(&Element) -> bool) -> Result<String> {
    replace(xml, name, |element| Ok(is_unwanted(element).then(String::new)))
}

/// A workbook writes a control character as `_x000B_`, and so must escape the `_` of a text that looks like that.
pub fn escape(text: &str) -> String {
    let is_code = |rest: &[u8]| matches!(rest, [b'_', b'x', a, b, c, d, b'_', ..] if [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit()));
    let mut out = String::new();
    for (at, c) in text.char_indices() {
        if c < ' ' && !matches!(c, '\t' | '\n')
            || matches!(c, '\u{FFFE}' | '\u{FFFF}')
            || is_code(&text.as_bytes()[at..])
        {
            out += &format!("_x{:04X}_", c as u32);
        } else {
            out.push(c);
        }
    }
    quick_xml::escape::partial_escape(out).into()
}
