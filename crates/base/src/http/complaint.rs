//! What a service says in place of a result. No two spell it alike.

use reqwest::Url;
use serde_json::Value;

use crate::retry::Retry;

/// It is not redacted: never print it.
pub struct Complaint {
    /// The error's message where the reply has one, and otherwise all of it.
    pub message: String,
    codes: Vec<String>,
}

impl Complaint {
    pub fn read(reply: &[u8]) -> Self {
        let json = serde_json::from_slice::<Value>(reply);
        // Gemini puts its error in a list, and some services have no `error` round theirs.
        let outer = json.as_ref().map_or(&Value::Null, |json| json.get(0).unwrap_or(json));
        let error = outer.get("error").filter(|error| error.is_object()).unwrap_or(outer);
        let whole = || json.as_ref().map_or_else(|_| String::from_utf8_lossy(reply).into(), Value::to_string);
        let codes = [&error["code"], &error["type"], &error["innererror"]["code"]];
        Self {
            message: error["message"].as_str().or(error["detail"].as_str()).map_or_else(whole, Into::into),
            codes: codes.map(|code| code.as_str().map_or_else(|| code.to_string(), Into::into)).into(),
        }
    }

    pub fn has_code(&self, wanted: &str) -> bool {
        self.codes.iter().any(|code| code.eq_ignore_ascii_case(wanted))
    }

    /// In any letter case. `words` are in lower case.
    pub fn says(&self, words: &str) -> bool {
        self.message.to_lowercase().contains(words)
    }

    /// For a 429. OpenAI's code for a spent balance is DashScope's for a limit on tokens a minute.
    pub(super) fn patience(&self, service: &Url) -> Retry {
        let is_dashscope = service.host_str().is_some_and(|host| host.ends_with(".aliyuncs.com"))
            || ["token-limit", "allocated quota", "aliyun", "alibabacloud"].iter().any(|words| self.says(words));
        if self.says("free allocated quota") {
            Retry::Never
        } else if is_dashscope || !self.has_code("insufficient_quota") && !self.says("insufficient_quota") {
            Retry::Patiently
        } else if self.says("exceeded your current quota") && !self.says("openai.com") {
            // Both use these words, and nothing else tells which this is.
            Retry::Briefly
        } else {
            Retry::Never
        }
    }
}

/// Whether a reply that came as a success carries an error, as those of gateways can.
pub fn reports_error(reply: &Value) -> bool {
    match &reply["error"] {
        Value::String(message) => !message.is_empty(),
        Value::Object(error) => !error.is_empty(),
        other => *other == true,
    }
}
