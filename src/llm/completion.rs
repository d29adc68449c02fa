//! Reading a chat completion. An empty message is the model's failure, and is scored.
//! So is a content filter's refusal. Any other reply that is no finished completion is the server's failure, and is not.

use mishear_base::http::{Complaint, reports_error};
use serde_json::Value;

/// The values of `finish_reason` by which servers say that the model itself stopped.
const FINISHED: [&str; 10] = [
    "",
    "stop",
    "stop_sequence",
    "end_turn",
    "eos",
    "eos_token",
    "complete",
    "completed",
    "tool_calls",
    "function_call",
];
const TRUNCATED: [&str; 3] = ["length", "model_length", "max_tokens"];
/// Gemini's own reasons come alone, or after `content_filter: `.
const DECLINED: [&str; 9] = [
    "content_filter",
    "refusal",
    "sensitive",
    "safety",
    "image_safety",
    "prohibited_content",
    "blocklist",
    "recitation",
    "spii",
];
/// The errors by which Azure, OpenAI and DashScope say that a filter stopped a request.
const FILTER_CODES: [&str; 5] = [
    "content_filter",
    "ResponsibleAIPolicyViolation",
    "content_policy_violation",
    "data_inspection_failed",
    "DataInspectionFailed",
];
/// The same in words, for DeepSeek, which has no code, and for gateways, which drop it.
const FILTER_WORDS: [&str; 4] = [
    "content exists risk",
    "content management policy",
    "may contain inappropriate content",
    "potentially violating our usage policy",
];

#[derive(Debug, Clone, Default)]
pub struct Reply {
    pub text: String,
    /// Whether the model ran out of tokens.
    pub truncated: bool,
    /// Whether the server marked it as a refusal.
    pub declined: bool,
}

/// What follows a reasoning model's thinking. There is nothing if it has not finished thinking.
pub fn without_thinking(reply: &str) -> &str {
    reply.rsplit("</think>").next().filter(|rest| !rest.contains("<think>")).unwrap_or_default()
}

/// The reply that an error stands for, if it tells what became of the question: a filter stopped it, or the model
/// used up its tokens before it wrote anything.
pub fn meant_by(complaint: &Complaint) -> Option<Reply> {
    let declined = FILTER_CODES.iter().any(|code| complaint.has_code(code))
        || FILTER_WORDS.iter().any(|words| complaint.says(words));
    let truncated = complaint.says("could not finish the message") || complaint.says("output limit was reached");
    (declined || truncated).then(|| Reply { text: String::new(), truncated, declined })
}

/// The error says what the server did, and may repeat its words.
pub fn read(bytes: &[u8]) -> Result<Reply, String> {
    let completion: Value = serde_json::from_slice(bytes).unwrap_or_default();
    let choice = &completion["choices"][0];
    let reason = choice["finish_reason"].as_str().unwrap_or_default();
    let is_among = |reasons: &[&str]| reasons.iter().any(|each| each.eq_ignore_ascii_case(reason));
    if let Some(failed) = [choice, &completion].into_iter().find(|part| reports_error(part)) {
        return meant_by(&Complaint::read(failed.to_string().as_bytes()))
            .ok_or_else(|| format!("sent an error in place of an answer: {}", failed["error"]));
    }
    let refusal = choice["message"]["refusal"].as_str().unwrap_or_default();
    if DECLINED.iter().any(|start| reason.to_ascii_lowercase().starts_with(start)) || !refusal.is_empty() {
        return Ok(Reply { text: refusal.into(), truncated: false, declined: true });
    }
    if !is_among(&FINISHED) && !is_among(&TRUNCATED) {
        return Err(format!("did not let the model finish: finish_reason is {reason:?}"));
    }
    let text = match &choice["message"]["content"] {
        Value::String(text) => Some(text.clone()),
        Value::Array(parts) => parts.iter().map(text_of).collect(),
        Value::Null if choice["message"].is_object() || is_among(&TRUNCATED) => Some(String::new()),
        _ => None,
    };
    let text = text.ok_or_else(|| format!("did not send a chat completion: {}", String::from_utf8_lossy(bytes)))?;
    Ok(Reply { text, truncated: is_among(&TRUNCATED), declined: false })
}

/// A part of another type, such as the model's thinking, adds nothing to the answer.
fn text_of(part: &Value) -> Option<&str> {
    match part["type"].as_str() {
        Some("text" | "output_text") | None => part["text"].as_str().or(part.as_str()),
        Some(_) => Some(""),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_the_model_finished_or_ran_out_of_tokens_for_is_an_answer() {
        let thinking = json!({ "type": "thinking", "text": "南" });
        let cases = [
            (json!("北"), json!(null), Some(("北", false))),
            (json!("北"), json!("STOP"), Some(("北", false))),
            (json!(null), json!("length"), Some(("", true))),
            (json!([thinking, { "type": "text", "text": "北" }, "方"]), json!("stop"), Some(("北方", false))),
            (json!([{ "type": "text" }]), json!("stop"), None),
            (json!(7), json!("stop"), None),
            (json!("北"), json!("error"), None),
            (json!("北"), json!("abort"), None),
        ];
        for (content, reason, expected) in cases {
            let body = json!({ "choices": [{ "message": { "content": content }, "finish_reason": reason }] });
            let reply = read(body.to_string().as_bytes()).ok();
            assert_eq!(reply.as_ref().map(|reply| (&*reply.text, reply.truncated)), expected, "{body}");
        }
    }
}
