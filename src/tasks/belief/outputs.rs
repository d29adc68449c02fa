//! What a stage made of each clip, or why it made nothing.

use mishear_base::Message;
use serde_json::{Value, json};

use super::clips::Clip;
use crate::llm::{Reply, without_thinking};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FaultKind {
    /// The row cannot be used.
    Input,
    /// The server sent no reply.
    Server,
    /// The method had the clip, and gave no answer. Only this counts against it.
    Unanswered,
}

impl FaultKind {
    const ALL: [Self; 3] = [Self::Input, Self::Server, Self::Unanswered];

    fn name(self) -> &'static str {
        ["input", "server", "unanswered"][self as usize]
    }
}

#[derive(Debug, Clone)]
pub struct Fault(pub FaultKind, pub String);

impl From<String> for Fault {
    fn from(cause: String) -> Self {
        Self(FaultKind::Input, cause)
    }
}

impl Fault {
    /// The one that an earlier stage wrote into a row.
    pub fn of_row(row: &Value) -> Option<Self> {
        let kind = FaultKind::ALL.into_iter().find(|kind| row["error_kind"] == kind.name())?;
        Some(Self(kind, row["error"].as_str()?.into()))
    }
}

/// One row for each clip, in order.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Outputs {
    /// What made them, such as `geometry, no audio`.
    pub method: String,
    /// As the command line prints them. One that failed has an `error`, and an `error_kind`.
    pub rows: Vec<Value>,
    /// For each that failed, a message with its file, line and cause.
    pub errors: Vec<String>,
    /// Why the asking stopped early, if it did. The same call again goes on from there.
    pub stopped: Option<Message>,
}

impl Outputs {
    /// Each outcome's fields go over those that `start` gives its clip.
    pub(super) fn new(
        method: String,
        clips: &[Clip],
        start: impl Fn(&Clip) -> Value,
        outcomes: impl IntoIterator<Item = Result<Value, Fault>>,
    ) -> Self {
        let mut outputs = Self { method, rows: Vec::new(), errors: Vec::new(), stopped: None };
        for (clip, outcome) in clips.iter().zip(outcomes) {
            let fields = outcome.unwrap_or_else(|Fault(kind, cause)| {
                outputs.errors.push(clip.error(&cause));
                json!({ "error": cause, "error_kind": kind.name() })
            });
            outputs.rows.push(merged(start(clip), fields));
        }
        outputs
    }

    pub(super) fn of_beliefs(
        method: String,
        clips: &[Clip],
        outcomes: impl IntoIterator<Item = Result<Value, Fault>>,
    ) -> Self {
        Self::new(method, clips, |clip| json!({ "id": clip.id, "belief_direction": null }), outcomes)
    }
}

/// One object with another's fields over its own.
pub fn merged(mut under: Value, over: Value) -> Value {
    if let (Some(under), Value::Object(over)) = (under.as_object_mut(), over) {
        under.extend(over);
    }
    under
}

/// Reads the JSON object in a model's reply. It may stand in a code fence, or among words.
pub fn read_reply<T>(reply: Result<Reply, String>, read: impl FnOnce(&Value) -> Result<T, String>) -> Result<T, Fault> {
    let reply = reply.map_err(|cause| Fault(FaultKind::Server, format!("there is no reply: {cause}")))?;
    let text = without_thinking(&reply.text);
    let object = text.find('{').zip(text.rfind('}')).and_then(|(start, end)| text.get(start..=end));
    let json = object.ok_or_else(|| "it has no JSON object".to_owned());
    let json = json.and_then(|json| serde_json::from_str(json).map_err(|cause| format!("it is not JSON: {cause}")));
    json.and_then(|json| read(&json)).map_err(|cause| {
        let start = String::from_iter(reply.text.trim().chars().take(60));
        let cause = match reply {
            Reply { declined: true, .. } => "the model refused".into(),
            Reply { truncated: true, .. } => "the reply was cut off at the token limit".into(),
            _ => format!("the reply is malformed: {cause}; it begins {start:?}"),
        };
        Fault(FaultKind::Unanswered, cause)
    })
}
