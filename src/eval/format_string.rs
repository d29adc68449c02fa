//! A text with places for cells, written as in Python.

use mishear_base::error::{Error, Result};
use mishear_base::message;

#[derive(Debug, Clone)]
pub struct FormatString {
    /// Each stretch of text, and the name that follows it.
    pieces: Vec<(String, String)>,
    end: String,
}

impl FormatString {
    pub fn new(text: &str) -> Result<Self> {
        let (mut pieces, mut literal, mut rest) = (Vec::new(), String::new(), text);
        while let Some(at) = rest.find(['{', '}']) {
            let (brace, after) = rest[at..].split_at(1);
            literal += &rest[..at];
            rest = if let Some(after) = after.strip_prefix(brace) {
                literal += brace;
                after
            } else if let Some((name, after)) = after.split_once('}')
                && brace == "{"
                && !name.trim().is_empty()
                && !name.contains(['{', '"', '\n'])
            {
                pieces.push((std::mem::take(&mut literal), name.trim().into()));
                after
            } else {
                let line = text[..text.len() - after.len()].lines().count();
                return Err(Error::Input(message!(
                    "line {line} of the prompt has a {brace} that is no part of a {{column}}; for a brace, write {brace}{brace}"
                )));
            };
        }
        Ok(Self { pieces, end: literal + rest })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().map(|(_, name)| name.as_str())
    }

    pub fn fill(&self, cell: impl Fn(&str) -> Result<String>) -> Result<String> {
        let mut text = String::new();
        for (literal, name) in &self.pieces {
            text += literal;
            text += &cell(name)?;
        }
        Ok(text + &self.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_are_read_as_python_reads_them() {
        let template = FormatString::new(r#"{{"a": {{"b": "{ text }"}}}} {{{c[0]}}}"#).unwrap();
        assert_eq!(template.pieces, [(r#"{"a": {"b": ""#.into(), "text".into()), (r#""}} {"#.into(), "c[0]".into())]);
        assert_eq!(template.end, "}");
        for (text, cause) in [("{text}\n{\"a\": 1}", "line 2"), ("{text} }", "write }}"), ("{text", "write {{")] {
            assert!(FormatString::new(text).unwrap_err().to_string().contains(cause), "{text}");
        }
    }
}
