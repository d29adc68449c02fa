//! A prompt with places for a row's cells.

use std::path::Path;

use mishear_base::Remedy::JobAlternatives;
use mishear_base::error::{Error, FileContext, Result};
use mishear_base::files;
use mishear_base::message;
use mishear_corpus::{Cell, Layout};
use serde::Deserialize;
use serde_json::{Value, json};

use super::format_string::FormatString;
use super::question::Question;
use super::side::Side;
use crate::llm::ChatMessage;

const ALTERNATIVES: &str = "alternatives";

/// A prompt in which `{text}` is the clean text or the transcript, and `{name}` any other cell of the row.
/// `{alternatives}` is the take's N-best list, one on each line. In its place the clean side has only its text.
///
/// `{{` and `}}` are braces, as in Python. What a cell holds is never expanded.
#[derive(Debug, Clone)]
pub struct Template {
    turns: Vec<Turn>,
    /// As it was given: a text, or a list of messages.
    pub(super) source: Value,
}

#[derive(Debug, Clone)]
enum Turn {
    Message(String, FormatString),
    /// The messages that are in this cell.
    Conversation(String),
}

/// As chat endpoints and ShareGPT files write one.
#[derive(Deserialize)]
struct Message {
    #[serde(alias = "from")]
    role: String,
    #[serde(alias = "value")]
    content: String,
}

impl Message {
    /// CrossWOZ calls the two sides `usr` and `sys`.
    fn role(&self) -> Result<String, String> {
        match &*self.role {
            "user" | "usr" | "human" => Ok("user".into()),
            "assistant" | "sys" | "gpt" => Ok("assistant".into()),
            "system" | "developer" => Ok(self.role.clone()),
            role => Err(format!("{role:?} is no role; use system, user or assistant")),
        }
    }
}

impl Template {
    /// Reads it from a file, without the file's last line break. A `.json` file holds [messages](Self::from_messages).
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = Self::read_text(path)?;
        let is_json = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        let template = match serde_json::from_str(&text) {
            _ if !is_json || !text.trim_start().starts_with('[') => Self::new(&text),
            Ok::<Vec<Value>, _>(messages) => Self::from_messages(&messages),
            Err(cause) => Err(Error::Input(message!("it is not valid JSON: {cause}"))),
        };
        template.map_err(|cause| Error::Input(message!("cannot use {}: {cause}", path.display())))
    }

    /// A file's text as a prompt has it: with plain line breaks, and without the last.
    pub fn read_text(path: impl AsRef<Path>) -> Result<String> {
        let text = files::read_text(path.as_ref()).cannot("read", path.as_ref())?.replace("\r\n", "\n");
        Ok(text.strip_suffix('\n').unwrap_or(&text).into())
    }

    /// Reads it from its text, which is one message of the user's.
    pub fn new(text: &str) -> Result<Self> {
        Ok(Self { source: text.into(), ..Self::from_messages(&[json!({ "role": "user", "content": text })])? })
    }

    /// Several messages, each with a `role` and a `content`. The last is the user's. In place of a message, `"{name}"`
    /// stands for those that the row has in that cell.
    pub fn from_messages(messages: &[Value]) -> Result<Self> {
        let turn = |(index, message): (usize, &Value)| {
            let bad = |cause| Error::Input(message!("message {} of the prompt: {cause}", index + 1));
            match message.as_str().map(|text| text.strip_prefix('{')?.strip_suffix('}')) {
                Some(name) => name.map(|name| Turn::Conversation(name.trim().into())).ok_or_else(|| {
                    bad(r#"give an object with a role and a content, or a cell such as "{messages}""#.into())
                }),
                None => {
                    let message = Message::deserialize(message).map_err(|cause| bad(cause.to_string()))?;
                    Ok(Turn::Message(message.role().map_err(bad)?, FormatString::new(&message.content)?))
                }
            }
        };
        let template =
            Self { turns: messages.iter().enumerate().map(turn).collect::<Result<_>>()?, source: messages.into() };
        if template.names().next().is_none() {
            return Err(Error::Input("the prompt has no place for the text; write {text}, in single braces".into()));
        }
        Ok(template)
    }

    /// Puts a system message before it, which may have places for cells too.
    pub fn system(mut self, text: &str) -> Result<Self> {
        self.turns.insert(0, Turn::Message("system".into(), FormatString::new(text)?));
        let own =
            self.source.as_array().cloned().unwrap_or_else(|| vec![json!({ "role": "user", "content": self.source })]);
        Ok(Self { source: [json!({ "role": "system", "content": text })].into_iter().chain(own).collect(), ..self })
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.turns.iter().flat_map(|turn| match turn {
            Turn::Message(_, content) => Vec::from_iter(content.names()),
            Turn::Conversation(name) => vec![name.as_str()],
        })
    }

    /// Refuses a prompt that gives the label away, or that has the transcript on both sides.
    pub(super) fn check(&self, layout: &Layout, label_column: &str) -> Result<()> {
        let column = |name| layout.column(name).map_or(name, String::as_str);
        for name in self.names() {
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

    pub(super) fn fill(&self, question: &Question, layout: &Layout, side: Side) -> Result<ChatMessage> {
        let (cells, id, mut earlier) = (question.shown_cells(layout, side)?, &question.id, Vec::new());
        let cell = |name: &str| match cells.get(name) {
            Some(cell) => Ok(cell),
            None if matches!(name, "text" | ALTERNATIVES)
                && let Some(take) = question.only_take() =>
            {
                match name {
                    ALTERNATIVES if take.alternatives.is_empty() => Err(Error::Input(message!(
                        "the prompt has {{{name}}}, but the run was made without {JobAlternatives}"
                    ))),
                    ALTERNATIVES if side == Side::Asr => {
                        Ok(Cell::new(Vec::from_iter(take.alternatives.iter().map(|each| &*each.text)).join("\n")))
                    }
                    _ => Ok(Cell::new(question.texts(layout, side)?.join("\n"))),
                }
            }
            None if name == ALTERNATIVES => Err(Error::Input(message!(
                "the prompt has {{{name}}}, but the row {id:?} has several spoken texts, each with its own"
            ))),
            None => Err(Error::Input(message!(
                "the prompt has {{{name}}}, but the row {id:?} has only {:?}",
                cells.names()
            ))),
        };
        for turn in &self.turns {
            match turn {
                Turn::Message(role, content) => {
                    earlier.push((role.clone(), content.fill(|name| Ok(cell(name)?.text()))?))
                }
                Turn::Conversation(name) => {
                    let bad =
                        |cause| Error::Input(message!("{name:?} is no list of messages in the row {id:?}: {cause}"));
                    let messages = serde_json::from_str::<Vec<Message>>(&cell(name)?.text());
                    for message in messages.map_err(|cause| bad(cause.to_string()))? {
                        earlier.push((message.role().map_err(bad)?, message.content));
                    }
                }
            }
        }
        match earlier.pop() {
            Some((role, text)) if role == "user" => Ok(ChatMessage { earlier, ..text.into() }),
            _ => Err(Error::Input(message!("the prompt for the row {id:?} does not end with a message of the user's"))),
        }
    }
}
