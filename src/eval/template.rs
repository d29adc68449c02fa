//! A prompt with places for a row's cells.

use std::path::Path;

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::files;
use mishear_base::message;
use mishear_corpus::Layout;
use serde_json::Value;

use super::question::{Question, as_text, cell};
use super::side::Side;

/// A prompt in which `{text}` is the clean text or the transcript, and `{name}` any other cell of the row.
///
/// `{{` and `}}` are braces, as in Python. What a cell holds is never expanded.
#[derive(Debug, Clone)]
pub struct Template {
    /// Each stretch of text, and the name that follows it.
    pieces: Vec<(String, String)>,
    end: String,
}

impl Template {
    /// Reads it from a file, without the file's last line break.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = files::read_text(path).cannot("read", path)?.replace("\r\n", "\n");
        Self::new(text.strip_suffix('\n').unwrap_or(&text))
            .map_err(|cause| Error::Input(message!("cannot use {}: {cause}", path.display())))
    }

    /// Reads it from its text.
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
        if pieces.is_empty() {
            return Err(Error::Input("the prompt has no place for the text; write {text}, in single braces".into()));
        }
        Ok(Self { pieces, end: literal + rest })
    }

    /// Refuses a prompt that gives the label away, or that has the transcript on both sides.
    pub(super) fn check(&self, layout: &Layout, label_column: &str) -> Result<()> {
        let column = |name| layout.column(name).map_or(name, String::as_str);
        for name in self.pieces.iter().map(|(_, name)| name.as_str()) {
            if column(name) == column(label_column) && !layout.text.iter().any(|text| text == column(name)) {
                return Err(Error::Input(message!("the prompt has {{{name}}}, which is the right answer")));
            } else if layout.transcript.as_deref() == Some(column(name)) {
                return Err(Error::Input(message!(
                    "the prompt has {{{name}}}; write {{text}}, which is first the clean text and then the transcript"
                )));
            }
        }
        Ok(())
    }

    pub(super) fn fill(&self, question: &Question, layout: &Layout, side: Side) -> Result<String> {
        let (cells, mut prompt) = (question.cells(layout, side)?, String::new());
        for (literal, name) in &self.pieces {
            prompt += literal;
            prompt += &match (cell(&cells, name, layout), &question.takes[..]) {
                (Some(cell), _) => as_text(cell),
                (None, [take]) if name == "text" => [&take.text, &take.asr_text][side as usize].clone(),
                _ => return Err(lacks(question, name, &cells)),
            };
        }
        Ok(prompt + &self.end)
    }
}

fn lacks(question: &Question, name: &str, cells: &Value) -> Error {
    let names = Vec::from_iter(cells.as_object().into_iter().flat_map(|cells| cells.keys()));
    Error::Input(message!("the prompt has {{{name}}}, but the row {:?} has only {names:?}", question.id))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_are_read_as_python_reads_them() {
        let template = Template::new(r#"{{"a": {{"b": "{ text }"}}}} {{{c[0]}}}"#).unwrap();
        assert_eq!(template.pieces, [(r#"{"a": {"b": ""#.into(), "text".into()), (r#""}} {"#.into(), "c[0]".into())]);
        assert_eq!(template.end, "}");
        for (text, cause) in
            [("{text}\n{\"a\": 1}", "line 2"), ("{text} }", "write }}"), ("{text", "write {{"), ("{{text}}", "single")]
        {
            assert!(Template::new(text).unwrap_err().to_string().contains(cause), "{text}");
        }
    }
}
