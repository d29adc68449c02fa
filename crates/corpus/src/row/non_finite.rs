//! `NaN` and `Infinity`, which Python writes into JSON and no JSON parser reads.
//!
//! While a file is parsed, each is a *mark*: a string that no text is. In a row it is null, and the row's [`KEY`] says
//! what it was, so that a noisy copy can have it back.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, BufRead, Write};

use serde_json::Value;

use crate::io::limits::Strings;
use crate::io::spool::Spool;
use crate::row::edits::Edit;
use crate::row::fields::Fields;
use crate::row::location::{Location, Step};

/// Holds an object from each place in the row to its word. It is no column.
pub const KEY: &str = "$non_finite";

const WORDS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
/// How each mark begins, as JSON spells it.
const OPENING: &str = "\"\\u0000";

/// The word that a string stands for, if it is a mark.
pub(crate) fn word_of(text: &str) -> Option<&str> {
    text.strip_prefix('\0').filter(|word| WORDS.contains(word))
}

/// Whether a place in a row is under [`KEY`].
pub(crate) fn is_note(at: &Location) -> bool {
    matches!(at.0.first(), Some(Step::Key(key)) if key == KEY)
}

/// JSON, with a mark for each of the words.
pub(crate) fn mark(text: &Spool) -> io::Result<Spool> {
    if !text.contains(b"NaN")? && !text.contains(b"Infinity")? {
        return Ok(text.clone());
    }
    let (mut reader, mut strings, mut word) = (text.reader(), Strings::default(), Vec::new());
    text.rewrite(|out| {
        while let piece @ [_, ..] = reader.fill_buf()? {
            for &byte in piece {
                if !strings.hold(byte) && (byte.is_ascii_alphabetic() || byte == b'-') && word.len() < 16 {
                    word.push(byte);
                    continue;
                }
                match WORDS.iter().find(|known| known.as_bytes() == word) {
                    Some(known) => write!(out, "{OPENING}{known}\"")?,
                    None => out.write_all(&word)?,
                }
                word.clear();
                out.write_all(&[byte])?;
            }
            reader.consume(reader.buffer().len());
        }
        out.write_all(&word)
    })
}

/// A row's JSON, with null for each mark.
pub(crate) fn set_aside(json: &str) -> Cow<'_, str> {
    let nulled = || {
        let (value, mut edits, mut words) = (serde_json::from_str(json).ok()?, Vec::new(), serde_json::Map::new());
        Location::default().each_string(&value, &mut |at, text| {
            if let Some(word) = word_of(text) {
                edits.push(Edit::set(at.clone(), Value::Null));
                words.insert(at.to_string(), word.into());
            }
        });
        let is_row = value.is_object() && !words.is_empty();
        edits.push(Edit::set(Location::default().key(KEY), words));
        Edit::apply(&edits, json).ok().filter(|_| is_row)
    };
    let has_marks = memchr::memchr(b'\\', json.as_bytes()).is_some() && json.contains(OPENING);
    has_marks.then(nulled).flatten().map_or(json.into(), Cow::Owned)
}

/// The edits that put a stored row's marks back. They go before any others.
pub fn edits(row: &str) -> Vec<Edit> {
    let words = || serde_json::from_str::<BTreeMap<String, String>>(Fields::from_json(row).get(KEY)?.json()).ok();
    let words = row.contains(KEY).then(words).flatten().unwrap_or_default();
    words.iter().filter_map(|(at, word)| Some(Edit::set(Location::parse(at)?, format!("\0{word}")))).collect()
}

/// JSON as Python wrote it, with its word for each mark.
pub fn restore(json: &str) -> Cow<'_, str> {
    if !json.contains(OPENING) {
        return json.into();
    }
    WORDS.iter().fold(json.to_owned(), |json, word| json.replace(&format!("{OPENING}{word}\""), word)).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_stored_as_json_and_comes_back_as_python_wrote_it() {
        let row = r#"{"text":"NaN \" NaN","a":NaN,"b":[1.50,-Infinity,null,{"c d":Infinity}],"e":-1e-5}"#;
        let marked = mark(&Spool::write(|out| out.write_all(row.as_bytes())).unwrap()).unwrap();
        let stored = set_aside(&io::read_to_string(marked).unwrap()).into_owned();
        let value: Value = serde_json::from_str(&stored).unwrap();
        assert_eq!([&value["text"], &value["a"], &value["b"][1]], [&"NaN \" NaN".into(), &Value::Null, &Value::Null]);
        let edits = [edits(&stored), vec![Edit(Location::default().key(KEY), None)]].concat();
        assert_eq!(restore(&Edit::apply(&edits, &stored).unwrap()), row);
    }
}
